/* Makes a 32-bit sample's candidates an entry. This runs every period. */

#pragma pack(1)
struct cands_entry {
    smprec_u8 flags, kept, count, zero;
    smprec_u32 depth, frame_pointer;
};
#pragma pack()

typedef struct smprec_candidate *cands_pointer;

/* Prologues push EBP within this many words below their return address. */
#define CANDS_SAVED_WORDS 7

static void smprec_list_candidates(const struct smprec_scanned *scanned)
{
    const struct smprec_candidate *next = scanned->returns;
    const struct smprec_candidate *end = next + scanned->count;
    cands_pointer found = smprec_sample.found;
    unsigned room = SMPREC_MAX_CANDIDATES - smprec_sample.unchanged - scanned->count;
    unsigned depth = smprec_sample.depth, i = 0;

    for (; next < end + scanned->has_outer; next++) {
        unsigned position = (smprec_u16)(depth - next->height);
        unsigned stop = position < scanned->fresh_words ? position : scanned->fresh_words;

        if (position > i + CANDS_SAVED_WORDS)
            i = position - CANDS_SAVED_WORDS;
        for (; i < stop; i++) {
            unsigned bytes = scanned->top - scanned->words[i];

            if (bytes < (depth - i) * 4 && bytes > 0 && room > 0) {
                found->height = (smprec_u16)(depth - i);
                found->offset = bytes;
                found->segment = 0;
                found++;
                room--;
            }
        }
        if (next < end)
            *found++ = *next;
        i++;
    }
    smprec_sample.count = (unsigned)(found - smprec_sample.found);
}

/* Makes the sample's candidates the track's known ones. Returns how many are new. */
static unsigned cands_learn(struct smprec_track *track)
{
    cands_pointer end = track->known + SMPREC_MAX_CANDIDATES;
    cands_pointer known = end - smprec_sample.unchanged;
    cands_pointer found = smprec_sample.found + smprec_sample.count;
    unsigned fresh = smprec_sample.count;
    unsigned comparable = track->known_count - smprec_sample.unchanged;

    track->known_count = fresh + smprec_sample.unchanged;
    if (comparable > fresh)
        comparable = fresh;
    fresh -= comparable;
    for (; comparable > 0; comparable--) {
        known--;
        found--;
        if (known->offset != found->offset || known->height != found->height ||
            known->segment != found->segment)
            break;
    }
    fresh += comparable;
    if (fresh > 0)
        memcpy(end - track->known_count, smprec_sample.found, fresh * sizeof *found);
    return fresh;
}

static void smprec_add_sample(struct smprec_track *track)
{
    struct cands_entry *entry;
    unsigned fresh = cands_learn(track);
    unsigned size = fresh * (unsigned)sizeof track->known[0];

    if (!SAMPLES_CAN_JOIN(track) ||
        track->entry_bytes + size > SMPREC_BLOCK_BYTES - sizeof *entry) {
        /* Every block stands alone, so its first entry keeps nothing. */
        samples_start_block(track);
        fresh = track->known_count;
        size = fresh * (unsigned)sizeof track->known[0];
    }
    entry = (struct cands_entry *)(track->entries + track->entry_bytes);
    SAMPLES_ADD(track, (unsigned)sizeof *entry + size);
    entry->flags = (smprec_u8)smprec_sample.flags;
    entry->kept = (smprec_u8)(track->known_count - fresh);
    entry->count = (smprec_u8)fresh;
    entry->zero = 0;
    entry->depth = smprec_sample.depth;
    entry->frame_pointer = smprec_sample.frame_pointer;
    if (size > 0)
        memcpy(entry + 1, track->known + SMPREC_MAX_CANDIDATES - track->known_count,
               size);
}
