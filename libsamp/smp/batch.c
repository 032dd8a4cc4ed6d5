/* Giving the samples of a batch their times. */
#include "smp/batch.h"

uint64_t samp_batch_time(const struct samp_batch *b, uint64_t tick)
{
    if (!b->stretches.count)
        return tick;

    size_t rank = SAMP_RANK(&b->stretches, tick);
    const struct samp_stretch *stretch = &b->stretches.at[rank ? rank - 1 : 0];

    if (!rank)
        return stretch->time - SAMP_MIN(stretch->time, stretch->tick - tick);

    uint64_t time = stretch->time + (tick - stretch->tick) / stretch->width;

    /* The last period of a stretch has more ticks if a thread joined in it. Those ticks
     * must not spill into the next stretch's time. */
    if (rank < b->stretches.count && time >= stretch[1].time)
        return SAMP_MAX(stretch[1].time, stretch->time + 1) - 1;
    return time;
}

/* The rank of the batch's last sample. */
static uint32_t find_last_rank(const struct samp_batch *b)
{
    const struct samp_batch_block *last = b->blocks.at;

    for (const struct samp_batch_block *k = last; k < b->blocks.at + b->blocks.count; k++)
        if (k->time + k->count > last->time + last->count ||
            (k->time + k->count == last->time + last->count && k->rank > last->rank))
            last = k;
    return last->rank;
}

void samp_batch_take_plainly(struct samp_batch *b)
{
    b->spread.count = 0;
    for (size_t i = 0; i < b->blocks.count; i++)
        b->blocks.at[i].time = samp_batch_time(b, b->blocks.at[i].tick);
    b->last_rank = find_last_rank(b);
}

/* The periods so far. Whole rounds of threads are passed at once, so the cost follows
 * the number of blocks rather than of samples. */
struct turns {
    struct samp_batch *batch;
    uint64_t periods;          /* that have begun */
    uint64_t tick;             /* after the last of them */
    SAMP_ARRAY(uint64_t) ends; /* for each block under way, the period after its last */
};

static bool pass_ticks_below(struct turns *t, uint64_t tick)
{
    while (t->tick < tick) {
        uint64_t rounds = UINT64_MAX;
        size_t live = 0;

        for (size_t i = 0; i < t->ends.count; i++) {
            if (t->ends.at[i] > t->periods) {
                rounds = SAMP_MIN(rounds, t->ends.at[i] - t->periods);
                t->ends.at[live++] = t->ends.at[i];
            }
        }
        t->ends.count = live;

        struct samp_stretch stretch = {t->tick, t->periods, SAMP_MAX(live, (size_t)1)};

        if (!SAMP_PUSH(&t->batch->stretches, stretch))
            return false;
        rounds = SAMP_MIN(rounds, (tick - t->tick - 1) / stretch.width + 1);
        t->periods += rounds;
        t->tick += rounds * stretch.width;
    }
    return true;
}

/* A new period begins whenever the rank does not rise. */
static bool start_turn(struct turns *t, struct samp_batch_block *block, bool rises)
{
    if (!pass_ticks_below(t, block->tick))
        return false;
    block->time = t->periods - rises;
    t->tick = rises ? t->tick + 1 : block->tick;
    return SAMP_PUSH(&t->ends, block->time + block->count) &&
           pass_ticks_below(t, block->tick + 1);
}

static bool take_turns(struct turns *t)
{
    struct samp_batch *b = t->batch;
    struct samp_stretch end = {t->tick, 0, 1};
    bool goes_on = b->last_rank && b->blocks.at[0].rank > b->last_rank && t->periods;

    b->stretches.count = b->spread.count = 0;
    if (goes_on &&
        !SAMP_PUSH(&b->stretches, ((struct samp_stretch){t->tick, t->periods - 1, 1})))
        return false;
    for (size_t i = 0; i < b->blocks.count; i++) {
        struct samp_batch_block *block = &b->blocks.at[i];
        /* A block that starts in the midst of other threads' samples is a new thread's. A
         * new thread is sampled last in its period, so its rank counts as rising. */
        bool rises =
            i == 0 ? goes_on
                   : block->tick > block[-1].tick + 1 || block->rank > block[-1].rank;

        if (!start_turn(t, block, rises))
            return false;
        end.tick = SAMP_MAX(end.tick, block->tick) + block->count;
        end.time = SAMP_MAX(end.time, block->time + block->count);
    }
    if (!pass_ticks_below(t, end.tick))
        return false;
    end.time = SAMP_MAX(end.time, t->periods);
    b->last_rank = find_last_rank(b);
    return SAMP_PUSH(&b->stretches, end);
}

bool samp_batch_take_in_turns(struct samp_batch *b)
{
    uint64_t first = b->blocks.at[0].tick;
    uint64_t end = b->stretches.count ? b->stretches.at[b->stretches.count - 1].tick : 0;
    struct turns t = {b, samp_batch_time(b, SAMP_MAX(first, end)), first, {0}};
    bool good = take_turns(&t);

    free(t.ends.at);
    return good;
}

/* A block's samples stand at equal steps on a scale that falls to 0 at the batch's end.
 * Each tick goes to the block whose next sample stands highest. */
struct runner {
    double level, step;
    const struct samp_batch_block *block;
    uint32_t taken;
};

static void raise_last(struct runner *heap, size_t count)
{
    for (size_t i = count - 1; i && heap[i].level > heap[(i - 1) / 2].level;
         i = (i - 1) / 2) {
        struct runner above = heap[(i - 1) / 2];

        heap[(i - 1) / 2] = heap[i];
        heap[i] = above;
    }
}

static void sink_first(struct runner *heap, size_t count)
{
    for (size_t i = 0, child; (child = 2 * i + 1) < count; i = child) {
        if (child + 1 < count && heap[child + 1].level > heap[child].level)
            child++;
        if (heap[child].level <= heap[i].level)
            return;

        struct runner below = heap[child];

        heap[child] = heap[i];
        heap[i] = below;
    }
}

static void share_ticks(struct samp_batch *b, struct runner *heap)
{
    const struct samp_batch_block *next = b->blocks.at;
    const struct samp_batch_block *end = next + b->blocks.count;
    size_t running = 0;

    for (uint64_t tick = 0; next < end || running; tick++) {
        if (next < end && (next->tick <= tick || !running)) {
            double level = running ? heap[0].level : 1;
            double step = level / next->count;

            tick = SAMP_MAX(tick, next->tick);
            b->spread.at[next->spread_at] = (uint32_t)(tick - next->tick);
            heap[running] = (struct runner){level - step, step, next, 1};
            if (next++->count > 1)
                raise_last(heap, ++running);
            continue;
        }
        b->spread.at[heap->block->spread_at + heap->taken] =
            (uint32_t)(tick - heap->block->tick);
        heap->level -= heap->step;
        if (++heap->taken == heap->block->count)
            heap[0] = heap[--running];
        sink_first(heap, running);
    }
}

bool samp_batch_spread_evenly(struct samp_batch *b)
{
    struct runner *heap = samp_zeroed(b->blocks.count, sizeof *heap);
    size_t samples = 0;

    samp_batch_take_plainly(b);
    for (size_t i = 0; i < b->blocks.count; i++) {
        b->blocks.at[i].spread_at = samples;
        samples += b->blocks.at[i].count;
    }

    bool good = heap && SAMP_EXTEND(&b->spread, samples);

    if (good)
        share_ticks(b, heap);
    free(heap);
    return good;
}

void samp_batch_free(struct samp_batch *b)
{
    free(b->blocks.at);
    free(b->stretches.at);
    free(b->spread.at);
}
