/* Telling blocks from garbage. */
#include "smp/resync.h"

#include "smp/header.h"

enum {
    LONGEST_UNKNOWN_CHAIN = 8,
    PROVING_CHAIN = 8,
    /* How far the tick may jump over a stretch of garbage. */
    TICK_REACH = 1 << 16,
    LONGEST_EVENT = 512
};

static bool is_whole_and_known(const struct samp_raw_block *raw)
{
    if (raw->body.overrun || !samp_kind_is_known(raw->kind))
        return false;
    /* A block of stacks is judged by its length alone, since its prefix may be sound even
     * if the entries are garbled. */
    return samp_kind_has_stacks(raw->kind)
               ? raw->length >= 12 && raw->length <= SAMP_MAX_BLOCK
               : !samp_block_fault(raw);
}

bool samp_blocks_follow(const struct samp_cursor *ahead, size_t offset)
{
    bool sees_end = ahead->size < SAMP_LOOK_AHEAD;

    for (int unknown = 0; unknown < LONGEST_UNKNOWN_CHAIN; unknown++) {
        if (offset + SAMP_PREFIX_SIZE > ahead->size)
            return !sees_end || unknown == 0 || offset == ahead->size;
        struct samp_raw_block raw = samp_block_at(ahead, offset);
        if (raw.length < SAMP_PREFIX_SIZE || raw.length > SAMP_MAX_BLOCK)
            return false;
        if (raw.body.overrun)
            return !sees_end || (raw.kind != SAMP_INFO && samp_kind_is_known(raw.kind));
        if (samp_kind_is_known(raw.kind))
            return is_whole_and_known(&raw);
        offset += raw.length;
    }
    return true;
}

static bool tick_fits(uint32_t tick, const struct samp_history *history)
{
    if (history->total_ticks)
        return tick <= history->total_ticks;
    return tick <= history->next_tick + TICK_REACH;
}

static bool is_end_of_file(const struct samp_cursor *ahead, size_t offset)
{
    samp_header header;

    return samp_header_decode(samp_slice_from(ahead, offset + SAMP_PREFIX_SIZE), &header);
}

static bool makes_sense(const struct samp_raw_block *raw,
                        const struct samp_history *history)
{
    /* INFO is never accepted here. A file has only one, at its start, and its kind is 0,
     * the commonest value in garbage. */
    if (raw->kind == SAMP_INFO || !tick_fits(raw->tick, history) ||
        !is_whole_and_known(raw))
        return false;
    if (raw->kind == SAMP_SAMPLES)
        return raw->body.size > 2 && (samp_u16_at(&raw->body, 0) || !history->thread);
    if (raw->kind >= SAMP_CODE_LOAD && raw->kind <= SAMP_LAST)
        return raw->tick == 0 && (raw->kind != SAMP_ADDR_MAP || raw->body.size);
    return true;
}

/* Whether the block at `offset` makes sense, and so does a second one right behind it. */
static bool is_confirmed(const struct samp_cursor *ahead, size_t offset,
                         const struct samp_history *history)
{
    struct samp_raw_block raw = samp_block_at(ahead, offset);

    if (!makes_sense(&raw, history))
        return false;
    if (raw.kind == SAMP_LAST)
        return is_end_of_file(ahead, offset);
    struct samp_raw_block next = samp_block_at(ahead, offset + raw.length);
    return makes_sense(&next, history);
}

/* Whether the block's tick and thread are what the history leads one to expect. This is
 * the only evidence for a block with garbage on both sides. */
static bool is_expected(const struct samp_raw_block *raw,
                        const struct samp_history *history)
{
    if (raw->tick < history->next_tick || raw->tick > history->next_tick + TICK_REACH)
        return false;
    switch (raw->kind) {
    case SAMP_SAMPLES:
        return samp_u16_at(&raw->body, 0) == history->thread;
    case SAMP_MARK:
        return raw->length <= LONGEST_EVENT &&
               samp_u16_at(&raw->body, 6) == history->thread;
    case SAMP_OVL_LOAD:
        return raw->length <= LONGEST_EVENT;
    default:
        return false;
    }
}

/* A stricter test for files with stack scans, whose words easily look like a block or
 * two. Sensible blocks must follow each other up to samples with their own candidates, up
 * to the end of the file, or for a long way. */
static bool leads_to_proof(const struct samp_cursor *ahead, size_t offset,
                           const struct samp_history *history)
{
    for (size_t count = 0, first = offset; count < PROVING_CHAIN; count++) {
        struct samp_raw_block raw = samp_block_at(ahead, offset);
        struct samp_raw_block next = samp_block_at(ahead, offset + raw.length);

        if (count > 1 && offset - first > SAMP_MAX_BLOCK / 2)
            return true;
        if (!makes_sense(&raw, history))
            return false;
        if (raw.kind == SAMP_LAST)
            return is_end_of_file(ahead, offset);
        if (raw.kind == SAMP_SAMPLES && next.kind == SAMP_CANDIDATES &&
            next.tick == raw.tick)
            return true;
        offset += raw.length;
    }
    return true;
}

bool samp_block_resumes(const struct samp_cursor *ahead, size_t offset,
                        const struct samp_history *history)
{
    struct samp_raw_block raw = samp_block_at(ahead, offset);

    if (!makes_sense(&raw, history))
        return false;
    if (history->has_scans)
        return leads_to_proof(ahead, offset, history);
    return is_expected(&raw, history) || is_confirmed(ahead, offset, history) ||
           (raw.kind != SAMP_LAST && offset + raw.length == ahead->size);
}

size_t samp_true_length(const struct samp_cursor *ahead, size_t size,
                        const struct samp_history *history)
{
    for (size_t offset = SAMP_PREFIX_SIZE; offset < size; offset++)
        if (is_confirmed(ahead, offset, history))
            return offset;
    return size;
}
