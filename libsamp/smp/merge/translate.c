/* Translating addresses. Neighbours move alike, so few have to be worked out. */
#include "smp/merge/translate.h"
#include "smp/writer.h"

void samp_translator_start(struct samp_translator *t, const struct samp_merge_input *in,
                           const struct samp_space *own)
{
    t->in = in;
    t->own = own;
    memset(t->latest, 0, sizeof t->latest);
}

/* Stores where `address` goes. False if it would mean something else there. */
static bool move(const struct samp_translator *t, samp_address address,
                 samp_address *moved)
{
    struct samp_mapped_address was = samp_space_locate(t->own, address);
    const struct samp_merged_section *section =
        was.image ? samp_merged_section(t->merge, t->in, &was) : NULL;

    *moved = section
                 ? samp_pair_to_actual(&section->pair, was.image->addressing, was.link)
                 : address;
    struct samp_mapped_address is = samp_space_locate(&t->merged, *moved);
    bool keeps_meaning =
        section ? is.image && is.image->index == t->in->images.at[was.image->index] &&
                      samp_pack_address(is.link) == samp_pack_address(was.link)
                : !is.image;

    if (!keeps_meaning)
        *moved = samp_stand_in(was.zone, t->merged.by_linear.count, address);
    return keeps_meaning;
}

static struct samp_translation work_out(const struct samp_translator *t,
                                        samp_address address)
{
    samp_address moved;
    bool displaced = !move(t, address, &moved);
    struct samp_extent own = samp_space_extent(t->own, address);
    struct samp_extent merged = samp_space_extent(&t->merged, moved);
    uint32_t below =
        displaced ? 0 : SAMP_MIN(address.offset - own.first, moved.offset - merged.first);
    uint32_t above =
        displaced ? 0 : SAMP_MIN(own.last - address.offset, merged.last - moved.offset);

    return (struct samp_translation){.start = samp_pack_address(address) - below,
                                     .size = 1ULL + below + above,
                                     .shift = moved.offset - address.offset,
                                     .segment = moved.segment,
                                     .displaced = displaced};
}

static bool covers(const struct samp_translation *translation, uint64_t key)
{
    return key - translation->start < translation->size;
}

static struct samp_translation translation_of(struct samp_translator *t, uint64_t key)
{
    struct samp_translation *latest = &t->latest[(key >> 32) % SAMP_COUNT(t->latest)];

    if (!covers(latest, key))
        *latest = work_out(t, samp_unpack_address(key));
    return *latest;
}

samp_address samp_translate(struct samp_translator *t, samp_address address)
{
    if (!t->in->differs)
        return address;

    struct samp_translation translation = translation_of(t, samp_pack_address(address));

    return (samp_address){address.offset + translation.shift, translation.segment};
}

static void move_candidates(struct samp_translator *t, samp_scan *scan)
{
    samp_candidate *moved = t->candidates + SAMP_MAX_CANDIDATES - scan->count;

    for (size_t i = 0; i < scan->count - scan->kept; i++) {
        moved[i] = scan->candidates[i];
        if (!samp_is_saved_frame_pointer(scan, &moved[i]))
            moved[i].address = samp_translate(t, moved[i].address);
    }
    scan->candidates = moved;
}

/* Adjusts a 16-bit scan for a program that has moved. Which of its words are segments is
 * known only on unwinding, so they are left as they are, and the scan records the
 * distance instead. */
static void shift_words(struct samp_translator *t, samp_scan *scan)
{
    samp_address start = samp_scanned_program(t->own, scan);
    uint16_t moved = samp_translate(t, start).segment;
    const struct samp_loaded *image =
        samp_space_locate(&t->merged, (samp_address){0, moved}).image;

    scan->segment_shift = (uint16_t)(scan->segment_shift + moved - start.segment);
    scan->program_segment = image && image->index != t->merge->main_image ? moved : 0;
}

void samp_translate_scan(struct samp_translator *t, samp_scan *scan)
{
    (scan->words ? shift_words : move_candidates)(t, scan);
}

void samp_translate_packed_scans(struct samp_translator *t,
                                 struct samp_packed_scans *scans)
{
    if (scans->form.word_size == 2)
        shift_words(t, &scans->form);

    size_t count = t->in->differs ? samp_scans_find_addresses(scans, t->addresses) : 0;
    struct samp_translation same = {0};

    for (size_t i = 0; i < count; i++) {
        uint64_t key = samp_packed_at(t->addresses[i], 0);

        if (!covers(&same, key))
            same = translation_of(t, key);
        samp_store_address(t->addresses[i],
                           (samp_address){(uint32_t)key + same.shift, same.segment},
                           false);
    }
}

size_t samp_translate_packed(struct samp_translator *t, const uint8_t *from, size_t count,
                             uint8_t *to)
{
    size_t displaced = 0;

    for (size_t i = 0; i < count;) {
        const struct samp_translation same = translation_of(t, samp_packed_at(from, i));
        size_t first = i;

        for (; i < count && covers(&same, samp_packed_at(from, i)); i++)
            samp_store_address(
                to + i * SAMP_ADDRESS_SIZE,
                (samp_address){(uint32_t)samp_packed_at(from, i) + same.shift,
                               same.segment},
                false);
        displaced += same.displaced ? i - first : 0;
    }
    return displaced;
}

void samp_translator_free(struct samp_translator *t)
{
    samp_space_free(&t->merged);
}
