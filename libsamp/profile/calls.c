/* Estimating calls by following each thread's stack from sample to sample. */
#include "profile/calls.h"

#include "base/number.h"

struct open_call {
    uint32_t function;
    uint64_t start; /* by the thread's clock */
    uint64_t self;  /* in the outermost call of a function, that of the inner ones too */
};

struct call_thread {
    SAMP_ARRAY(struct open_call) open;
    uint64_t clock;
};

struct samp_call_tracker {
    samp_profile *profile;
    struct samp_walk walk;
    SAMP_ARRAY(struct call_thread) threads;
    uint32_t current;
    samp_indexes outermost; /* by function: its level + 1 in the current thread, or 0 */
};

bool samp_calls_cover(samp_profile *p)
{
    while (p->measured.calls.count < p->shared.functions.count)
        if (!SAMP_PUSH(&p->measured.calls, SAMP_NO_CALLS))
            return false;
    return true;
}

static void combine_times(samp_kprf_times *sum, const samp_kprf_times *more)
{
    sum->min = SAMP_MIN(sum->min, more->min);
    sum->max = SAMP_MAX(sum->max, more->max);
    sum->sum = samp_add_capped(sum->sum, more->sum);
}

void samp_calls_combine(struct samp_call_figures *sum,
                        const struct samp_call_figures *more)
{
    sum->calls = samp_add_capped(sum->calls, more->calls);
    sum->calls_made = samp_add_capped(sum->calls_made, more->calls_made);
    combine_times(&sum->total, &more->total);
    combine_times(&sum->self, &more->self);
}

samp_status samp_calls_add_measured(samp_profile *p, uint32_t location,
                                    const struct samp_call_figures *figures,
                                    samp_error *err)
{
    uint32_t node;

    SAMP_TRY(samp_allocated(samp_calls_cover(p), err));
    samp_calls_combine(&p->measured.calls.at[p->shared.function_of.at[location]],
                       figures);
    SAMP_TRY(samp_profile_root(p, 1, &node, err));
    SAMP_TRY(samp_tree_descend(&p->stacks, &node, location, err));
    return samp_profile_weigh(p, node, figures->self.sum, err);
}

static inline void count_call(struct samp_call_figures *figures, uint64_t total,
                              uint64_t self)
{
    figures->calls++;
    figures->total.min = SAMP_MIN(figures->total.min, total);
    figures->total.max = SAMP_MAX(figures->total.max, total);
    figures->total.sum += total;
    figures->self.min = SAMP_MIN(figures->self.min, self);
    figures->self.max = SAMP_MAX(figures->self.max, self);
    figures->self.sum += self;
}

samp_status samp_calls_start(samp_profile *profile, struct samp_call_tracker **out,
                             samp_error *err)
{
    struct samp_call_tracker *t = calloc(1, sizeof *t);

    *out = NULL;
    if (!t || !samp_walk_start(&t->walk, &profile->stacks)) {
        free(t);
        return samp_no_memory(err);
    }
    t->profile = profile;
    *out = t;
    return SAMP_OK;
}

void samp_calls_free(struct samp_call_tracker *t)
{
    if (!t)
        return;
    for (size_t i = 0; i < t->threads.count; i++)
        free(t->threads.at[i].open.at);
    free(t->threads.at);
    free(t->outermost.at);
    samp_walk_free(&t->walk);
    free(t);
}

static bool make_room(struct samp_call_tracker *t)
{
    return samp_calls_cover(t->profile) &&
           SAMP_EXTEND(&t->outermost, t->profile->shared.functions.count) &&
           SAMP_EXTEND(&t->threads, t->profile->threads.count);
}

static struct call_thread *switch_to(struct samp_call_tracker *t, uint32_t index)
{
    const struct call_thread *old = &t->threads.at[t->current];
    struct call_thread *thread = &t->threads.at[index];

    if (old == thread)
        return thread;
    for (size_t i = 0; i < old->open.count; i++)
        t->outermost.at[old->open.at[i].function] = 0;
    for (size_t i = thread->open.count; i > 0; i--)
        t->outermost.at[thread->open.at[i - 1].function] = (uint32_t)i;
    t->current = index;
    return thread;
}

static void close_down_to(struct samp_call_tracker *t, struct call_thread *thread,
                          size_t count)
{
    for (; thread->open.count > count; thread->open.count--) {
        const struct open_call *call = &thread->open.at[thread->open.count - 1];

        if (t->outermost.at[call->function] != thread->open.count)
            continue;
        t->outermost.at[call->function] = 0;
        count_call(&t->profile->measured.calls.at[call->function],
                   thread->clock - call->start, call->self);
    }
}

static bool open_call(struct samp_call_tracker *t, struct call_thread *thread,
                      uint32_t function)
{
    size_t level = thread->open.count;

    if (!SAMP_PUSH(&thread->open, ((struct open_call){function, thread->clock, 0})))
        return false;
    if (t->outermost.at[function])
        return true;
    t->outermost.at[function] = (uint32_t)level + 1;
    t->profile->threads.at[t->current].calls++;
    if (level)
        t->profile->measured.calls.at[thread->open.at[level - 1].function].calls_made++;
    return true;
}

static uint32_t function_at(const struct samp_call_tracker *t, size_t level)
{
    return t->profile->shared.locations.at[samp_walk_item(&t->walk, level + 1)].function;
}

samp_status samp_calls_add(struct samp_call_tracker *t, uint32_t node, uint64_t weight,
                           samp_error *err)
{
    SAMP_TRY(samp_allocated(make_room(t), err));
    samp_walk_to(&t->walk, node);
    struct call_thread *thread = switch_to(t, samp_walk_item(&t->walk, 0));
    size_t frames = t->walk.depth - 1;
    size_t same = t->walk.kept ? t->walk.kept - 1 : 0;

    /* Another location in the same function is still the same call. */
    while (same < frames && same < thread->open.count &&
           thread->open.at[same].function == function_at(t, same))
        same++;
    close_down_to(t, thread, same);
    for (; same < frames; same++)
        SAMP_TRY(samp_allocated(open_call(t, thread, function_at(t, same)), err));
    thread->clock += weight;
    if (frames)
        thread->open.at[t->outermost.at[function_at(t, frames - 1)] - 1].self += weight;
    return SAMP_OK;
}

/* The end of the run of samples in `function` that goes on from `index`. */
static size_t end_of_run(const uint32_t *function_of, const uint32_t *locations,
                         size_t index, size_t count, uint32_t function)
{
    while (index < count && function_of[locations[index]] == function)
        index++;
    return index;
}

/* The first sample from `index` on that has the next in its own function, or the last. */
static size_t start_of_run(const uint32_t *function_of, const uint32_t *locations,
                           size_t index, size_t count)
{
    uint32_t function = function_of[locations[index]];

    while (++index < count && function_of[locations[index]] != function)
        function = function_of[locations[index]];
    return index - 1;
}

/* Continues the thread's one open call. Most calls last for one sample, and are left to
 * add_single_samples(). */
static void follow_flat(struct samp_call_tracker *t, const uint32_t *locations,
                        size_t count)
{
    struct call_thread *thread = &t->threads.at[t->current];
    const uint32_t *function_of = t->profile->shared.function_of.at;
    size_t next =
        end_of_run(function_of, locations, 0, count, thread->open.at[0].function);

    thread->open.at[0].self += next;
    thread->clock += next;
    if (next == count)
        return;
    close_down_to(t, thread, 0);
    thread->clock += count - next;
    while (next < count) {
        size_t start = start_of_run(function_of, locations, next, count);
        uint32_t function = function_of[locations[start]];

        t->profile->threads.at[t->current].calls += start - next + 1;
        next = end_of_run(function_of, locations, start, count, function);
        uint64_t length = next - start;

        if (next < count) {
            count_call(&t->profile->measured.calls.at[function], length, length);
        } else {
            thread->open.at[thread->open.count++] =
                (struct open_call){function, thread->clock - length, length};
            t->outermost.at[function] = 1;
        }
    }
}

samp_status samp_calls_add_flat(struct samp_call_tracker *t, uint32_t first,
                                const uint32_t *locations, size_t count, samp_error *err)
{
    /* The general way leaves exactly one call open. */
    SAMP_TRY(samp_calls_add(t, first, 1, err));
    follow_flat(t, locations + 1, count - 1);
    samp_walk_to(&t->walk, t->walk.path[0]);
    return SAMP_OK;
}

/* Counts the calls that follow_flat() has skipped: whatever a function weighs beyond its
 * counted calls was calls of one sample each. */
static bool add_single_samples(samp_profile *p)
{
    uint64_t *weights = samp_zeroed(p->shared.functions.count, sizeof *weights);

    if (!weights)
        return false;
    for (size_t i = 0; i < p->stacks.nodes.count; i++)
        if (p->stacks.nodes.at[i].weight)
            weights[p->shared.function_of.at[p->stacks.nodes.at[i].item]] +=
                p->stacks.nodes.at[i].weight;
    for (size_t i = 0; i < p->shared.functions.count; i++) {
        uint64_t count = weights[i] - p->measured.calls.at[i].self.sum;

        if (count)
            samp_calls_combine(
                &p->measured.calls.at[i],
                &(struct samp_call_figures){count, 0, {1, 1, count}, {1, 1, count}});
    }
    free(weights);
    return true;
}

samp_status samp_calls_finish(struct samp_call_tracker *t, samp_error *err)
{
    SAMP_TRY(samp_allocated(make_room(t), err));
    for (uint32_t i = 0; i < t->threads.count; i++)
        close_down_to(t, switch_to(t, i), 0);
    return samp_allocated(add_single_samples(t->profile), err);
}

static samp_status replay_profile(struct samp_call_tracker *t, samp_error *err)
{
    const samp_profile *p = t->profile;

    struct samp_sample_iter iter = samp_sample_iter_of(p, SAMP_NONE);

    for (struct samp_timed_sample timed; samp_sample_iter_next(&iter, &timed);)
        SAMP_TRY(samp_calls_add(t, timed.node, timed.weight, err));
    for (uint32_t i = 0; !p->has_order && i < p->stacks.nodes.count; i++)
        if (p->stacks.nodes.at[i].weight)
            SAMP_TRY(samp_calls_add(t, i, p->stacks.nodes.at[i].weight, err));
    return samp_calls_finish(t, err);
}

samp_status samp_calls_estimate(samp_profile *profile, samp_error *err)
{
    struct samp_call_tracker *tracker;

    if (profile->measured.calls.count)
        return SAMP_OK;
    SAMP_TRY(samp_calls_start(profile, &tracker, err));
    samp_status status = replay_profile(tracker, err);
    samp_calls_free(tracker);
    return status;
}
