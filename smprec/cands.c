/* Turns a 32-bit sample's candidates into an entry of a CANDIDATES block. This runs every
 * period. */

#pragma pack(1)
struct cands_entry {
    smprec_u8 flags, kept, count, zero;
    smprec_u32 depth, frame_pointer;
};
#pragma pack()

typedef struct smprec_candidate *cands_pointer;

/* These run every period, so they take arguments in registers and save none. */
#ifdef __WATCOMC__
/* clang-format off */
#pragma aux cands_add_saved parm [eax] modify [eax ecx edx];
#pragma aux cands_update_known parm [eax] modify [eax ebx ecx edx esi edi];
/* clang-format on */
#endif

/* Prologues push EBP within this many words below their return address. */
#define CANDS_SAVED_WORDS 7

/* The next free candidate, and how many more frame pointers fit. These are static to
 * leave the processor's few registers to the loops. */
static cands_pointer cands_found;
static unsigned cands_room;

/* Adds a word that points into the stack as a saved frame pointer, if there is room. A
 * saved frame pointer always points higher up than its own slot. */
static void cands_add_saved(const unsigned *word)
{
    unsigned height = smprec_sample.depth - (unsigned)(word - smprec_scanned.words);
    unsigned bytes = smprec_scanned.top - *word;

    if (bytes < height * 4 && cands_room > 0) {
        cands_found->height = (smprec_u16)height;
        cands_found->offset = bytes;
        cands_found->segment = 0;
        cands_found++;
        cands_room--;
    }
}

static void smprec_list_candidates(void)
{
    const struct smprec_candidate *next = smprec_scanned.returns;
    const struct smprec_candidate *end = next + smprec_scanned.count;
    unsigned low = smprec_scanned.top - smprec_sample.depth * 4;
    const unsigned *word = smprec_scanned.words;

    cands_found = smprec_sample.found;
    cands_room = SMPREC_MAX_CANDIDATES - smprec_sample.unchanged - smprec_scanned.count;
    while (next != end || smprec_scanned.has_outer) {
        unsigned position = (smprec_u16)(smprec_sample.depth - next->height);
        const unsigned *stop = smprec_scanned.words + position;

        if (word + CANDS_SAVED_WORDS < stop)
            word = stop - CANDS_SAVED_WORDS;
        if (position > smprec_scanned.fresh_words)
            stop = smprec_scanned.words + smprec_scanned.fresh_words;
        if (word < stop) {
            do {
                if (*word >= low && *word < smprec_scanned.top)
                    cands_add_saved(word);
            } while (++word < stop);
        }
        if (next == end)
            break;
        *cands_found++ = *next++;
        word++;
    }
    smprec_sample.count = (unsigned)(cands_found - smprec_sample.found);
}

/* Makes the sample's candidates the track's known ones. Returns how many are new. */
static unsigned cands_update_known(struct smprec_track *track)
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
    unsigned fresh = cands_update_known(track);
    unsigned size = fresh * (unsigned)sizeof track->known[0];

    if (!SMPREC_CAN_JOIN(track) ||
        track->entry_bytes + size > SMPREC_BLOCK_BYTES - sizeof *entry) {
        /* Every block stands alone, so its first entry keeps nothing. */
        smprec_start_block(track);
        fresh = track->known_count;
        size = fresh * (unsigned)sizeof track->known[0];
    }
    entry = (struct cands_entry *)(track->entries + track->entry_bytes);
    SMPREC_ADD_ENTRY(track, (unsigned)sizeof *entry + size);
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
