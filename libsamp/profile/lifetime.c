/* Making, copying and freeing profiles. This is the one place that knows which parts a
 * view has to itself, and which it shares. */
#include "profile/profile.h"

#include <stdatomic.h>

struct samp_holders {
    atomic_size_t count; /* the profile itself, and each of its views */
    samp_profile *profile;
};

static bool start_holding(samp_profile *p)
{
    if (!(p->holders = malloc(sizeof *p->holders)))
        return false;
    atomic_init(&p->holders->count, 1);
    p->holders->profile = p;
    return true;
}

samp_status samp_profile_new(const char *source, samp_profile **out, samp_error *err)
{
    samp_profile *p = calloc(1, sizeof *p);

    *out = NULL;
    if (!p || !start_holding(p)) {
        free(p);
        return samp_no_memory(err);
    }
    p->empty = samp_intern_text(&p->strings, "");
    p->program = p->format = p->counter = p->source_folder = p->empty;
    p->source = samp_intern_text(&p->strings, source);
    *out = p;
    return SAMP_OK;
}

#define FOR_OWN_ARRAYS(action)                                                           \
    action(stacks.nodes);                                                                \
    action(in_callees);                                                                  \
    action(threads);                                                                     \
    action(order.passages);                                                              \
    action(order.dropped);                                                               \
    action(runs);                                                                        \
    action(marks);                                                                       \
    action(overlay_loads);                                                               \
    action(measured.calls);                                                              \
    action(measured.threads);                                                            \
    action(filters)

static void *duplicate(const void *items, size_t count, size_t item_size, bool *good)
{
    void *copy = count ? malloc(count * item_size) : NULL;

    *good &= copy || !count;
    return copy ? memcpy(copy, items, count * item_size) : NULL;
}

samp_status samp_profile_copy(const samp_profile *profile, samp_profile **out,
                              samp_error *err)
{
    samp_profile *p = malloc(sizeof *p);
    bool good = true;

    *out = NULL;
    if (p)
        *p = *profile;
    if (!p || !start_holding(p)) {
        free(p);
        return samp_no_memory(err);
    }
    p->origin = profile->holders;
    atomic_fetch_add(&p->origin->count, 1);
#define DUPLICATE(array)                                                                 \
    (p->array.at = duplicate(p->array.at, p->array.capacity = p->array.count,            \
                             sizeof *p->array.at, &good))
    FOR_OWN_ARRAYS(DUPLICATE);
    if (good)
        *out = p;
    else
        samp_profile_free(p);
    return samp_allocated(good, err);
}

static void free_shared(samp_profile *p)
{
    for (size_t i = 0; i < p->images.count; i++) {
        free(p->images.at[i].bases.at);
        samp_symbols_free(&p->images.at[i].symbols);
    }
    free(p->images.at);
    free(p->functions.at);
    free(p->locations.at);
    free(p->function_of.at);
    free(p->thread_callees.at);
    free(p->measured.pairs.at);
    free(p->calls_by_node.at);
    samp_portions_free(&p->portions);
    samp_tree_free(&p->stacks);
    samp_stack_log_free(&p->log);
    samp_hash_free(&p->image_keys);
    free(p->function_index.slots);
    free(p->location_index.slots);
    samp_hash_free(&p->thread_by_id);
    samp_pool_free(&p->strings);
}

void samp_profile_free(samp_profile *p)
{
    while (p && atomic_fetch_sub(&p->holders->count, 1) == 1) {
        samp_profile *origin = p->origin ? p->origin->profile : NULL;

#define RELEASE(array) (free(p->array.at), p->array.at = NULL)
        FOR_OWN_ARRAYS(RELEASE);
        /* An order that was made up for a view is its own. */
        if (!origin || !origin->has_order) {
            free(p->order.low.at);
            free(p->order.high.at);
        }
        if (!origin)
            free_shared(p);
        free(p->holders);
        free(p);
        p = origin;
    }
}
