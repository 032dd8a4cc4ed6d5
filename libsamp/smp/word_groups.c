/* A record replaces a whole group. Its mask says which words follow; the others are 0. */
#include "smp/word_groups.h"

#include "base/array.h"
#include "smp/scans.h"

enum {
    HEAD_SIZE = 6,
    RECORD_HEAD_SIZE = 4,
    GROUP_WORDS = 16,
    FLAGS_SHIFT = 12,
    COUNT_SHIFT = 10
};

_Static_assert(SAMP_MAX_WORDS % GROUP_WORDS == 0, "the deepest group is whole");

static size_t groups_in(size_t words)
{
    return (words + GROUP_WORDS - 1) / GROUP_WORDS;
}

static bool record_is_sound(struct samp_cursor *c, size_t depth)
{
    size_t head = samp_take_u16(c);
    size_t count = 0;

    for (unsigned mask = samp_take_u16(c); mask; mask &= mask - 1)
        count++;
    samp_take(c, 2 * count);
    return !c->overrun && count == head >> COUNT_SHIFT &&
           head % (1U << COUNT_SHIFT) < groups_in(depth);
}

bool samp_word_groups_are_sound(struct samp_cursor c, size_t count)
{
    for (; count > 0; count--) {
        size_t records = samp_take_u16(&c) % (1U << FLAGS_SHIFT);
        size_t depth = samp_take_u16(&c);

        samp_take_u16(&c);
        if (c.overrun || depth > SAMP_MAX_WORDS)
            return false;
        for (; records > 0; records--)
            if (!record_is_sound(&c, depth))
                return false;
    }
    return !samp_left(&c);
}

static void take_record(struct samp_scans *s)
{
    size_t group = samp_take_u16(&s->rest) % (1U << COUNT_SHIFT);
    unsigned mask = samp_take_u16(&s->rest);

    for (size_t i = 0; i < GROUP_WORDS; i++) {
        size_t height = (group + 1) * GROUP_WORDS - i;
        uint16_t word = mask >> i & 1 ? samp_take_u16(&s->rest) : 0;

        if (word == *samp_word_at(&s->words, height))
            continue;
        *samp_word_at(&s->words, height) = word;
        if (height > s->scan.count)
            continue;
        s->scan.kept = SAMP_MIN(s->scan.kept, height - 1);
        /* Only an entry that gives its groups over and over can fill the list. The scan
         * is then treated as a first one, in which every word is new. */
        if (s->changed_count == SAMP_MAX_WORDS)
            s->is_first = true;
        else
            s->changed[s->changed_count++] = (uint16_t)height;
    }
}

void samp_word_groups_take(struct samp_scans *s)
{
    unsigned head = samp_take_u16(&s->rest);
    size_t depth = samp_take_u16(&s->rest);

    samp_words_take_head(s, head >> FLAGS_SHIFT, depth, samp_take_u16(&s->rest));
    samp_words_deepen(&s->words, s->is_first, groups_in(depth) * GROUP_WORDS);
    s->changed_count = 0;
    for (size_t records = head % (1U << FLAGS_SHIFT); records > 0; records--)
        take_record(s);
}

/* Returns whether the group differed from what the block had, and so has got a record. */
static bool put_record(struct samp_buffer *body, struct samp_words *words,
                       const samp_scan *scan, size_t group)
{
    size_t height = (group + 1) * GROUP_WORDS;
    uint16_t fresh[GROUP_WORDS] = {0};
    size_t mask = 0;
    size_t count = 0;

    for (size_t i = 0; i < GROUP_WORDS; i++)
        if (height - i <= scan->count &&
            (fresh[i] = scan->words[scan->count - (height - i)])) {
            mask |= (size_t)1 << i;
            count++;
        }
    if (memcmp(fresh, samp_word_at(words, height), sizeof fresh) == 0)
        return false;
    memcpy(samp_word_at(words, height), fresh, sizeof fresh);
    samp_buffer_uint(body, count << COUNT_SHIFT | group, 2);
    samp_buffer_uint(body, mask, 2);
    for (size_t i = 0; i < GROUP_WORDS; i++)
        if (fresh[i])
            samp_buffer_uint(body, fresh[i], 2);
    return true;
}

void samp_word_groups_put(struct samp_buffer *body, bool is_first,
                          struct samp_words *words, const samp_scan *scan)
{
    size_t start = body->count;
    size_t records = 0;

    samp_buffer_uint(body, 0, 2);
    samp_buffer_uint(body, scan->count, 2);
    samp_buffer_uint(body, scan->frame_pointer, 2);
    samp_words_deepen(words, is_first, groups_in(scan->count) * GROUP_WORDS);
    for (size_t group = is_first ? 0 : scan->kept / GROUP_WORDS;
         group < groups_in(scan->count); group++)
        records += put_record(body, words, scan, group);
    if (!body->failed)
        samp_store_uint((uint8_t *)body->at + start,
                        (size_t)scan->flags << FLAGS_SHIFT | records, 2, false);
}

size_t samp_word_groups_most_bytes(const samp_scan *scan)
{
    return HEAD_SIZE + (groups_in(scan->count) - scan->kept / GROUP_WORDS) *
                           (RECORD_HEAD_SIZE + 2 * GROUP_WORDS);
}
