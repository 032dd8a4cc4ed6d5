/* Finding idle threads. A thread is idle if nearly all its samples are in waits or in a
 * single function of the system, while another thread works. A thread that moves about in
 * the system may be doing I/O, so it counts as working. */
#include "analysis/idle_threads.h"

#include <inttypes.h>

enum {
    FEWEST_SAMPLES = 10
};

#define IDLE_SHARE 0.99

struct use {
    uint64_t all, waiting;
    uint32_t function; /* of the system: the one that may have a majority */
    uint64_t lead;     /* its weight, less that of the others */
};

static bool is_system(const struct samp_profile_image *image)
{
    static const char *const names[] = {"ntdll.dll",  "kernel32.dll", "kernelbase.dll",
                                        "user32.dll", "win32u.dll",   "doscall1.dll"};

    for (size_t i = 0; i < SAMP_COUNT(names); i++)
        if (samp_span_equal_nocase(samp_span_of(image->name), samp_span_of(names[i])))
            return true;
    return image->zone != SAMP_IN_IMAGE;
}

/* Boyer and Moore's vote, which finds a majority without a count for each function. */
static void vote(struct use *use, uint32_t function, uint64_t weight)
{
    if (function == use->function) {
        use->lead += weight;
    } else if (weight <= use->lead) {
        use->lead -= weight;
    } else {
        use->lead = weight - use->lead;
        use->function = function;
    }
}

static void weigh(const samp_profile *p, struct use *uses, uint32_t *thread_of)
{
    const struct samp_node *nodes = p->stacks.nodes.at;

    for (size_t i = 0; i < p->stacks.nodes.count; i++) {
        thread_of[i] =
            nodes[i].parent == SAMP_NONE ? nodes[i].item : thread_of[nodes[i].parent];
        uses[thread_of[i]].all += nodes[i].weight;
        if (nodes[i].weight && !samp_node_is_waiting(p, i))
            vote(&uses[thread_of[i]], p->shared.function_of.at[nodes[i].item],
                 nodes[i].weight);
    }
    for (size_t i = 0; i < p->threads.count; i++)
        if (!uses[i].lead ||
            !is_system(
                &p->shared.images.at[p->shared.functions.at[uses[i].function].image]))
            uses[i].function = SAMP_NONE;
    for (size_t i = 0; i < p->stacks.nodes.count; i++)
        if (nodes[i].weight &&
            (samp_node_is_waiting(p, i) ||
             p->shared.function_of.at[nodes[i].item] == uses[thread_of[i]].function))
            uses[thread_of[i]].waiting += nodes[i].weight;
}

static bool only_waits(const struct use *use)
{
    return use->all >= FEWEST_SAMPLES &&
           (double)use->waiting >= IDLE_SHARE * (double)use->all;
}

samp_status samp_find_idle_threads(samp_profile *p, samp_error *err)
{
    if (p->threads.count < 2 || samp_has_calls(p) || !samp_unit_is_time(p->unit))
        return SAMP_OK;

    struct use *uses = samp_zeroed(p->threads.count, sizeof *uses);
    uint32_t *thread_of = samp_zeroed(p->stacks.nodes.count, sizeof *thread_of);
    bool good = uses && thread_of;
    bool any_works = false;

    if (good)
        weigh(p, uses, thread_of);
    for (size_t i = 0; good && i < p->threads.count; i++)
        any_works |= uses[i].all && !only_waits(&uses[i]);
    for (size_t i = 0; any_works && i < p->threads.count; i++)
        p->threads.at[i].is_idle = only_waits(&uses[i]);
    free(uses);
    free(thread_of);
    return samp_allocated(good, err);
}

/* Takes the idle threads out of `in_callees`, the totals that were added up without
 * stacks. Only the later threads' parts are kept separately. So if the first thread is
 * idle, the totals are rebuilt from the parts of the threads that work. */
static void drop_from_totals(samp_profile *p)
{
    const bool is_first_idle = p->threads.at[0].is_idle;

    for (size_t i = 0; is_first_idle && i < p->in_callees.count; i++)
        p->in_callees.at[i] = 0;
    for (size_t i = 0; i < p->shared.thread_callees.count; i++) {
        const struct samp_thread_callees *part = &p->shared.thread_callees.at[i];

        if (p->threads.at[part->thread].is_idle != is_first_idle)
            p->in_callees.at[part->function] +=
                is_first_idle ? part->weight : -part->weight;
    }
}

static samp_status drop(samp_profile *p, samp_error *err)
{
    uint32_t *thread_of = samp_zeroed(p->stacks.nodes.count, sizeof *thread_of);

    SAMP_TRY(samp_allocated(thread_of, err));
    for (size_t i = 0; i < p->stacks.nodes.count; i++) {
        struct samp_node *node = &p->stacks.nodes.at[i];

        thread_of[i] = node->parent == SAMP_NONE ? node->item : thread_of[node->parent];
        if (!p->threads.at[thread_of[i]].is_idle)
            continue;
        p->threads.at[thread_of[i]].idle_weight += node->weight;
        p->idle_weight += node->weight;
        p->total -= node->weight;
        node->weight = 0;
    }
    free(thread_of);
    drop_from_totals(p);
    return samp_profile_finish(p, err);
}

samp_status samp_leave_out_idle_threads(const samp_profile **profile, samp_profile **own,
                                        const samp_options *options, samp_error *err)
{
    const samp_profile *p = *profile;
    samp_profile *view;
    bool any = false;

    for (size_t i = 0; i < p->threads.count; i++)
        any |= p->threads.at[i].is_idle;
    if (!any || options->threads.count)
        return SAMP_OK;
    SAMP_TRY(samp_profile_copy(p, &view, err));

    samp_status status = drop(view, err);

    /* If the filters have left only idle threads, the user wants to see those threads.
     * The view is then given up, as it is when no thread was idle. */
    if (status != SAMP_OK || !view->total || !view->idle_weight) {
        samp_profile_free(view);
        return status;
    }
    samp_profile_free(*own);
    *profile = *own = view;
    return SAMP_OK;
}

const char *samp_describe_idle_threads(const samp_profile *p, struct samp_pool *strings)
{
    uint64_t id = 0;
    size_t count = 0;

    for (size_t i = 0; i < p->threads.count; i++)
        if (p->threads.at[i].idle_weight && !count++)
            id = p->threads.at[i].id;
    if (count > 1)
        return samp_intern_printf(strings,
                                  "%zu threads wait from start to end, so shares leave "
                                  "them out; --thread shows one.",
                                  count);
    return count ? samp_intern_printf(strings,
                                      "Thread %" PRIu64 " waits from start to end, so "
                                      "shares leave it out; --thread shows it.",
                                      id)
                 : NULL;
}
