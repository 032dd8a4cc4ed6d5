/* Ranking threads. */
#include "analysis/ranking.h"
#include "base/number.h"

static int by_id(const void *left, const void *right)
{
    const struct samp_thread_use *a = left;
    const struct samp_thread_use *b = right;

    return a->id != b->id ? SAMP_ORDER(a->id, b->id) : SAMP_ORDER(a->index, b->index);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct samp_thread_use *a = left;
    const struct samp_thread_use *b = right;

    if (a->is_left_out != b->is_left_out)
        return a->is_left_out ? 1 : -1;
    return a->weight != b->weight ? SAMP_ORDER(b->weight, a->weight)
                                  : SAMP_ORDER(a->index, b->index);
}

/* The waiting weight below each node. For free(); NULL when memory runs out. */
static uint64_t *weigh_waiting(const samp_profile *p)
{
    const struct samp_node *nodes = p->stacks.nodes.at;
    uint64_t *sums = samp_zeroed(p->stacks.nodes.count, sizeof *sums);

    for (size_t i = p->stacks.nodes.count; sums && p->has_waiting && i-- > 0;)
        if (nodes[i].parent != SAMP_NONE)
            sums[nodes[i].parent] +=
                sums[i] + (samp_node_is_waiting(p, i) ? nodes[i].weight : 0);
    return sums;
}

void samp_thread_uses_make(const samp_profile *p, enum samp_sort_key sort,
                           struct samp_thread_uses *uses, struct samp_pool *strings)
{
    uint64_t *weights = samp_thread_weights(p);
    uint64_t *waiting = weigh_waiting(p);
    bool good = weights && waiting;

    uses->has_ids = p->has_threads || samp_has_thread_figures(p);
    for (size_t i = 0;
         good && samp_has_thread_figures(p) && i < p->measured.threads.count; i++) {
        const samp_kprf_thread *t = &p->measured.threads.at[i];
        struct samp_thread_use use = {t->id,
                                      t->profiled_ticks,
                                      samp_intern_escaped(strings, samp_span_of(t->name)),
                                      {t->calls, t->sleep_ticks, t->overhead_ticks,
                                       t->max_stack, t->unwinds, t->overflows,
                                       t->stack_switch_rejects},
                                      i,
                                      0,
                                      false};

        good = SAMP_PUSH(&uses->rows, use);
    }
    for (size_t i = 0; good && !samp_has_thread_figures(p) && i < p->threads.count; i++) {
        const struct samp_thread *t = &p->threads.at[i];
        struct samp_thread_use use = {.id = t->id,
                                      .weight = weights[i] + t->idle_weight,
                                      .name = uses->has_ids ? t->name : "[all]",
                                      .index = i,
                                      .is_left_out = t->idle_weight > 0};

        use.waiting = t->is_idle ? use.weight : waiting[t->root];
        good = !use.weight || SAMP_PUSH(&uses->rows, use);
    }
    for (size_t i = 0; i < uses->rows.count; i++)
        if (!uses->rows.at[i].is_left_out)
            uses->total = samp_add_capped(uses->total, uses->rows.at[i].weight);
    SAMP_SORT(&uses->rows, sort == SAMP_SORT_NAME ? by_id : heaviest_first);
    strings->failed |= !good;
    free(weights);
    free(waiting);
}
