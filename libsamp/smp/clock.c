/* Finding the batches, and telling what kind of ticks they have. */
#include "smp/clock.h"

#include "base/error.h"
#include "base/input.h"
#include "base/limits.h"

enum {
    /* Lower thread numbers cannot be Win32's, and OS/2 counts from 1. */
    FIRST_WIN32_THREAD = 4
};

struct samp_clock_thread {
    uint32_t batch; /* the latest that it was seen in */
    uint32_t rank;
};

bool samp_ticks_are_times(const samp_block *info)
{
    return info->as.info.count && info->as.info.tallies[SAMP_INFO].blocks;
}

bool samp_ticks_may_be_shared(const samp_block *info)
{
    if (info->as.info.count <= SAMP_SAMPLES || samp_ticks_are_times(info))
        return false;

    samp_tally tally = info->as.info.tallies[SAMP_SAMPLES];
    int64_t samples = (tally.bytes - (int64_t)tally.blocks * SAMP_SAMPLES_FIXED_SIZE) /
                      SAMP_ADDRESS_SIZE;

    /* In a file with shared ticks, the last tick equals the number of samples. Version
     * 0.1.0 kept such ticks when merging, but rounded each block to a new rate, so one
     * tick of error is allowed for each block. */
    return llabs(samples - info->tick) <= tally.blocks;
}

void samp_clock_start(struct samp_clock *c, const samp_block *info)
{
    c->may_be_shared = samp_ticks_may_be_shared(info);
    samp_clock_next_run(c);
}

void samp_clock_next_run(struct samp_clock *c)
{
    c->ticking = c->may_be_shared ? SAMP_TICKS_UNDECIDED : SAMP_TICKS_ARE_TIMES;
    c->ranks_before_run = c->ranks;
    c->batch.last_rank = 0;
}

static bool add_block(struct samp_clock *c, struct samp_batch_block block)
{
    c->threads[block.thread].batch = c->batches;
    return SAMP_PUSH(&c->batch.blocks, block);
}

/* Adds the blocks that follow, until a thread comes again: *again is then its tick. */
static samp_status gather(struct samp_clock *c, samp_reader *reader, uint64_t *again,
                          samp_error *err)
{
    struct samp_block_start next;

    *again = UINT64_MAX;
    for (size_t at = 0; at < SAMP_MAX_BATCH; at += next.length) {
        SAMP_TRY(samp_reader_peek(reader, at, &next, err));
        if (next.length < SAMP_SAMPLES_FIXED_SIZE || next.length > SAMP_MAX_BLOCK ||
            (next.kind != SAMP_SAMPLES && next.kind != SAMP_CALLGRAPH))
            return SAMP_OK;

        struct samp_batch_block block = {
            .tick = next.tick,
            .offset = samp_input_offset(reader->input) + at,
            .count =
                (uint32_t)(next.length - SAMP_SAMPLES_FIXED_SIZE) / SAMP_ADDRESS_SIZE,
            .thread = next.thread};

        if (next.kind == SAMP_CALLGRAPH || !block.count)
            continue;
        if (c->threads[block.thread].batch == c->batches) {
            *again = block.tick;
            return SAMP_OK;
        }
        SAMP_TRY(samp_allocated(add_block(c, block), err));
    }
    return samp_fail_at(err, SAMP_E_LIMIT, samp_input_offset(reader->input),
                        "the threads' blocks that were written together are larger than "
                        "the limit of %u MiB",
                        SAMP_MAX_BATCH >> 20);
}

/* Shortens the batch to the most blocks whose ticks are all used up by the time that the
 * remaining blocks start. If there is no such number, returns false and keeps all. */
static bool cut_batch(struct samp_batch *b, uint64_t again)
{
    struct samp_batch_block *blocks = b->blocks.at;
    uint64_t samples = 0;
    uint64_t first = UINT64_MAX;

    for (size_t i = 0; i < b->blocks.count; i++) {
        samples += blocks[i].count;
        first = SAMP_MIN(first, blocks[i].tick);
    }
    for (size_t count = b->blocks.count; count > 0; count--) {
        /* The slack is for rounding, as in samp_ticks_may_be_shared(). */
        if (first + samples - (count - 1) <= again) {
            b->blocks.count = count;
            return true;
        }
        again = SAMP_MIN(again, blocks[count - 1].tick);
        samples -= blocks[count - 1].count;
    }
    return false;
}

static int by_tick(const void *left, const void *right)
{
    const struct samp_batch_block *a = left;
    const struct samp_batch_block *b = right;

    return a->tick != b->tick ? SAMP_ORDER(a->tick, b->tick)
                              : SAMP_ORDER(a->offset, b->offset);
}

static int by_offset(const void *left, const void *right)
{
    return SAMP_ORDER(((const struct samp_batch_block *)left)->offset,
                      ((const struct samp_batch_block *)right)->offset);
}

static bool samples_all_threads(const struct samp_batch *b,
                                const struct samp_space *space)
{
    enum samp_sampler sampler = samp_space_sampler(space);
    bool counts_from_one = false;

    for (size_t i = 0; i < b->blocks.count; i++)
        counts_from_one |= b->blocks.at[i].thread < FIRST_WIN32_THREAD;
    return sampler == SAMP_WIN32_SAMPLER ||
           (sampler != SAMP_OS2_OR_WIN16_SAMPLER && !counts_from_one);
}

/* Decides from a batch what the file's ticks count. Nothing is decided until blocks
 * overlap, since until then every interpretation gives the same times. */
static enum samp_ticking judge(const struct samp_batch *b, bool fits,
                               const struct samp_space *space)
{
    const struct samp_batch_block *blocks = b->blocks.at;
    uint64_t used = blocks[0].tick;
    bool overlap = false;

    for (size_t i = 1; i < b->blocks.count; i++) {
        used += blocks[i - 1].count;
        overlap |= blocks[i].tick < blocks[i - 1].tick + blocks[i - 1].count;
        fits &= blocks[i].tick > blocks[i - 1].tick && blocks[i].tick <= used;
    }
    if (!overlap)
        return SAMP_TICKS_UNDECIDED;
    if (!fits)
        return SAMP_TICKS_ARE_TIMES;
    return samples_all_threads(b, space) ? SAMP_TICKS_OF_ALL_THREADS
                                         : SAMP_TICKS_OF_RUNNING_THREAD;
}

static bool replay(struct samp_clock *c, bool fits, const struct samp_space *space)
{
    struct samp_batch *b = &c->batch;
    bool good = true;

    SAMP_SORT(&b->blocks, by_tick);
    for (size_t i = 0; i < b->blocks.count; i++) {
        struct samp_clock_thread *thread = &c->threads[b->blocks.at[i].thread];

        if (thread->rank <= c->ranks_before_run)
            thread->rank = ++c->ranks;
        b->blocks.at[i].rank = thread->rank;
    }
    if (c->ticking == SAMP_TICKS_UNDECIDED)
        c->ticking = judge(b, fits, space);
    if (c->ticking == SAMP_TICKS_OF_ALL_THREADS)
        good = samp_batch_take_in_turns(b);
    else if (c->ticking == SAMP_TICKS_OF_RUNNING_THREAD)
        good = samp_batch_spread_evenly(b);
    else
        samp_batch_take_plainly(b);
    SAMP_SORT(&b->blocks, by_offset);
    return good;
}

static samp_status next_batch(struct samp_clock *c, samp_reader *reader,
                              const struct samp_space *space, samp_error *err)
{
    const samp_block *block = &reader->samples;
    struct samp_batch_block first = {.tick = block->tick,
                                     .offset = block->offset,
                                     .count = (uint32_t)block->as.samples.count,
                                     .thread = block->as.samples.thread};
    uint64_t again;

    if (!c->threads && !(c->threads = calloc(UINT16_MAX + 1, sizeof *c->threads)))
        return samp_no_memory(err);
    c->batches++;
    c->next_block = c->batch.blocks.count = 0;
    SAMP_TRY(samp_allocated(add_block(c, first), err));
    SAMP_TRY(gather(c, reader, &again, err));
    return samp_allocated(replay(c, cut_batch(&c->batch, again), space), err);
}

samp_status samp_clock_time_block(struct samp_clock *c, samp_reader *reader,
                                  const struct samp_space *space,
                                  struct samp_timing *timing, samp_error *err)
{
    const samp_block *block = &reader->samples;
    const struct samp_batch *b = &c->batch;

    if (c->ticking == SAMP_TICKS_ARE_TIMES) {
        *timing = (struct samp_timing){samp_clock_time(c, block->tick), NULL};
        return SAMP_OK;
    }
    /* A new batch is started when the old one is used up, and also when salvaging has
     * skipped a block that was seen while looking ahead. */
    if (c->next_block == b->blocks.count ||
        b->blocks.at[c->next_block].offset != block->offset)
        SAMP_TRY(next_batch(c, reader, space, err));

    const struct samp_batch_block *timed = &b->blocks.at[c->next_block++];

    *timing = (struct samp_timing){
        timed->time, b->spread.count ? b->spread.at + timed->spread_at : NULL};
    return SAMP_OK;
}

void samp_clock_free(struct samp_clock *c)
{
    samp_batch_free(&c->batch);
    free(c->threads);
}
