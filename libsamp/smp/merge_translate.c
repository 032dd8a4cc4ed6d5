/* Translating addresses. Neighbours move alike, so few have to be worked out. */
#include "smp/merge_translate.h"

static void forget(struct samp_translator *t)
{
    memset(t->latest, 0, sizeof t->latest);
}

void samp_translator_start_run(struct samp_translator *t, const struct samp_run *run)
{
    t->run = run;
    samp_space_free(&t->own);
    forget(t);
}

samp_status samp_translator_feed(struct samp_translator *t, const samp_block *block,
                                 samp_error *err)
{
    forget(t);
    return samp_space_feed(&t->own, block, err);
}

/* Stores where `address` goes. False if it would mean something else there. */
static bool move(const struct samp_translator *t, samp_address address,
                 samp_address *moved)
{
    struct samp_spot was = samp_space_locate(&t->own, address);
    const struct samp_merged_section *section =
        was.image ? samp_merged_section(t->merge, t->run, &was) : NULL;

    *moved = section
                 ? samp_pair_to_actual(&section->pair, was.image->addressing, was.link)
                 : address;
    struct samp_spot is = samp_space_locate(&t->merged, *moved);
    bool keeps_meaning =
        section ? is.image && is.image->index == t->run->images.at[was.image->index] &&
                      samp_address_key(is.link) == samp_address_key(was.link)
                : !is.image;

    if (!keeps_meaning)
        *moved = samp_stand_in(was.zone, t->merged.by_linear.count, address);
    return keeps_meaning;
}

static struct samp_translation work_out(const struct samp_translator *t,
                                        samp_address address)
{
    struct samp_margins margins = {0, 0};
    samp_address moved;
    bool displaced = !move(t, address, &moved);

    if (!displaced)
        margins = samp_narrower(samp_space_margins(&t->own, address),
                                samp_space_margins(&t->merged, moved));
    return (struct samp_translation){.start = samp_address_key(address) - margins.below,
                                     .size = 1ULL + margins.below + margins.above,
                                     .shift = moved.offset - address.offset,
                                     .segment = moved.segment,
                                     .displaced = displaced};
}

static bool covers(const struct samp_translation *translation, samp_address address)
{
    return samp_address_key(address) - translation->start < translation->size;
}

size_t samp_translate(struct samp_translator *t, const samp_address *from, size_t count,
                      samp_address *to)
{
    size_t displaced = 0;

    if (!t->run->differs) {
        memmove(to, from, count * sizeof *to);
        return 0;
    }
    for (size_t i = 0; i < count;) {
        struct samp_translation *latest =
            &t->latest[from[i].segment % SAMP_COUNT(t->latest)];

        if (!covers(latest, from[i]))
            *latest = work_out(t, from[i]);
        const struct samp_translation same = *latest;
        size_t first = i;

        for (; i < count && covers(&same, from[i]); i++)
            to[i] = (samp_address){from[i].offset + same.shift, same.segment};
        displaced += same.displaced ? i - first : 0;
    }
    return displaced;
}

void samp_translator_free(struct samp_translator *t)
{
    samp_space_free(&t->merged);
    samp_space_free(&t->own);
}
