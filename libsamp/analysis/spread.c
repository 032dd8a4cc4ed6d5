/* How much the runs of a merged profile differ. The first run's weights are not stored:
 * they are what is left of the profile's once the other runs are taken off. */
#include "analysis/spread.h"

/* Counts each run's weights anew from the order of the samples. After a filter by time,
 * only the order knows which samples are left. */
static bool take_from_order(struct samp_runs *runs)
{
    struct samp_sample_iter iter = samp_sample_iter_of(runs->profile, SAMP_NONE);
    struct samp_run_weights run_weights = {0};
    bool good = true;

    for (struct samp_timed_sample timed; good && samp_sample_iter_next(&iter, &timed);)
        good = samp_run_weights_add(&run_weights, &runs->profile->runs, timed.time,
                                    &timed.node, 1);
    runs->has_spread = !run_weights.are_too_many;
    runs->run_weights.at = run_weights.list.at;
    runs->run_weights.count = run_weights.list.count;
    free(run_weights.latest.at);
    return good;
}

static bool take_from_reader(struct samp_runs *runs)
{
    const samp_profile *p = runs->profile;

    runs->has_spread =
        !(p->lacks & SAMP_NEED_RUNS) && !p->shared.run_weights.are_too_many;
    for (size_t i = 0; i < p->shared.run_weights.list.count; i++)
        if (p->stacks.nodes.at[p->shared.run_weights.list.at[i].node].weight &&
            !SAMP_PUSH(&runs->run_weights, p->shared.run_weights.list.at[i]))
            return false;
    return true;
}

struct squarer {
    struct samp_items items;
    uint64_t *first, *current; /* by item: its weight in the first run, and in this one */
    uint32_t *touched;         /* the items that this run has */
    size_t touched_count;
    double *squares;
    double *sums, *scaled_sums; /* by item, over the runs so far */
    size_t *last_stack; /* by item: the number of the last stack that counted for it */
    size_t stacks;
};

static void add_to_item(struct squarer *s, uint32_t item, uint64_t weight)
{
    if (!s->current[item])
        s->touched[s->touched_count++] = item;
    s->current[item] += weight;
}

static void add_with_callers(struct squarer *s, const samp_profile *p, uint32_t node,
                             uint64_t weight)
{
    s->stacks++;
    for (; weight && node != SAMP_NONE; node = p->stacks.nodes.at[node].parent) {
        uint32_t item = s->items.of_node[node];

        if (item != SAMP_NONE && s->last_stack[item] != s->stacks) {
            s->last_stack[item] = s->stacks;
            add_to_item(s, item, weight);
        }
    }
}

static void weigh_all_with_callers(struct squarer *s, const samp_profile *p)
{
    for (uint32_t i = 0; i < p->stacks.nodes.count; i++)
        add_with_callers(s, p, i, p->stacks.nodes.at[i].weight);
    for (size_t i = 0; i < s->items.count; i++) {
        s->first[i] = s->current[i];
        s->current[i] = 0;
    }
    s->touched_count = 0;
}

static void weigh_all_runs(struct squarer *s, const samp_profile *p)
{
    for (size_t i = 0; i < p->stacks.nodes.count; i++)
        if (s->items.of_node[i] != SAMP_NONE)
            s->first[s->items.of_node[i]] += p->stacks.nodes.at[i].weight;
    for (size_t i = s->items.count; s->items.tree && i-- > 1;)
        s->first[s->items.tree[i].parent] += s->first[i];
}

static void add_run_weight(struct squarer *s, const struct samp_run_weight *run_weight)
{
    for (uint32_t item = s->items.of_node[run_weight->node]; item != SAMP_NONE;
         item = s->items.tree ? s->items.tree[item].parent : SAMP_NONE)
        add_to_item(s, item, run_weight->weight);
}

static void add_square(struct squarer *s, size_t item, uint64_t weight, double scale)
{
    double scaled = (double)weight * scale;

    s->squares[item] += scaled * scaled;
    s->sums[item] += (double)weight;
    s->scaled_sums[item] += scaled;
}

static double scale_of(const struct samp_runs *runs, uint64_t run)
{
    return runs->scales ? runs->scales[run] : 1;
}

/* Corrects the sums of squares for scaled runs. samp_runs_variance() subtracts the square
 * of the unscaled sum, so the difference from the scaled one is added here, and its
 * result is the variance of the scaled weights. */
static void allow_for_scales(struct squarer *s, const struct samp_runs *runs)
{
    for (size_t i = 0; runs->scales && i < s->items.count; i++)
        s->squares[i] +=
            (s->sums[i] * s->sums[i] - s->scaled_sums[i] * s->scaled_sums[i]) /
            (double)runs->count;
}

static void end_run(struct squarer *s, double scale)
{
    while (s->touched_count) {
        uint32_t item = s->touched[--s->touched_count];

        add_square(s, item, s->current[item], scale);
        s->first[item] -= s->current[item];
        s->current[item] = 0;
    }
}

static void add_squares(struct squarer *s, const struct samp_runs *runs)
{
    const struct samp_run_weight *run_weights = runs->run_weights.at;

    if (s->items.with_callers)
        weigh_all_with_callers(s, runs->profile);
    else
        weigh_all_runs(s, runs->profile);
    for (size_t i = 0; i < runs->run_weights.count; i++) {
        if (s->items.with_callers)
            add_with_callers(s, runs->profile, run_weights[i].node,
                             run_weights[i].weight);
        else
            add_run_weight(s, &run_weights[i]);
        if (i + 1 == runs->run_weights.count ||
            run_weights[i + 1].run != run_weights[i].run)
            end_run(s, scale_of(runs, run_weights[i].run));
    }
    for (size_t i = 0; i < s->items.count; i++)
        add_square(s, i, s->first[i], scale_of(runs, 0));
    allow_for_scales(s, runs);
}

double *samp_runs_squares(const struct samp_runs *runs, struct samp_items items)
{
    struct squarer s = {.items = items,
                        .first = samp_zeroed(items.count, sizeof *s.first),
                        .current = samp_zeroed(items.count, sizeof *s.current),
                        .touched = samp_zeroed(items.count, sizeof *s.touched),
                        .sums = samp_zeroed(items.count, sizeof *s.sums),
                        .scaled_sums = samp_zeroed(items.count, sizeof *s.scaled_sums),
                        .last_stack = samp_zeroed(items.count, sizeof *s.last_stack)};

    if (s.first && s.current && s.touched && s.sums && s.scaled_sums && s.last_stack &&
        (s.squares = samp_zeroed(items.count, sizeof *s.squares)))
        add_squares(&s, runs);
    free(s.first);
    free(s.current);
    free(s.touched);
    free(s.sums);
    free(s.scaled_sums);
    free(s.last_stack);
    return s.squares;
}

double samp_runs_variance(const struct samp_runs *runs, double sum, double squares)
{
    double count = (double)runs->count;

    if (!runs->has_spread)
        return 0;
    return SAMP_MAX(count * squares - sum * sum, 0) / (count * (count - 1));
}

/* Estimates how independent the runs are. In independent runs the variance of a
 * function's count is at least its mean. The ratio, capped at 1, is averaged over the
 * functions, so that one function which really varies cannot outweigh the rest. */
static void compare_with_chance(struct samp_runs *runs, const double *sums,
                                const double *squares)
{
    double votes = 0;
    size_t voters = 0;

    for (size_t i = 0; i < runs->profile->shared.functions.count; i++) {
        double mean = sums[i] / (double)runs->count;

        if (mean > 0) {
            votes += SAMP_MIN(samp_runs_variance(runs, sums[i], squares[i]) / mean, 1);
            voters++;
        }
    }
    runs->are_identical = voters && votes <= 0;
    runs->independence = voters ? votes / (double)voters : 0;
}

static bool find_independence(struct samp_runs *runs)
{
    const samp_profile *p = runs->profile;
    uint32_t *of_node = samp_unset_indexes(p->stacks.nodes.count);
    double *sums = samp_zeroed(p->shared.functions.count, sizeof *sums);
    double *squares = NULL;

    for (size_t i = 0; of_node && sums && i < p->stacks.nodes.count; i++) {
        const struct samp_node *node = &p->stacks.nodes.at[i];

        if (node->parent != SAMP_NONE) {
            of_node[i] = p->shared.locations.at[node->item].function;
            sums[of_node[i]] += (double)node->weight;
        }
    }
    if (of_node && sums)
        squares = samp_runs_squares(
            runs, (struct samp_items){p->shared.functions.count, of_node, NULL, false});

    bool good = squares != NULL;

    if (good)
        compare_with_chance(runs, sums, squares);
    free(of_node);
    free(sums);
    free(squares);
    return good;
}

bool samp_runs_scale_by_frames(struct samp_runs *runs,
                               const struct samp_game_frames *frames)
{
    const samp_run_list *all = &runs->profile->runs;
    const double mean = (double)frames->list.count / (double)runs->count;

    if (!runs->has_spread)
        return true;
    if (!(runs->scales = samp_zeroed(all->count, sizeof *runs->scales)))
        return false;
    for (size_t run = 0, end = 0; run < all->count; run++) {
        size_t first = end;

        while (end < frames->list.count &&
               (run + 1 == all->count ||
                frames->list.at[end].start < all->at[run + 1].start))
            end++;
        runs->scales[run] = end > first ? mean / (double)(end - first) : 0;
    }
    return true;
}

samp_status samp_runs_make(const samp_profile *p, struct samp_runs *runs, samp_error *err)
{
    struct samp_run_count count = samp_profile_runs(p);
    bool good = true;

    runs->profile = p;
    runs->count = SAMP_MAX(count.all - count.empty, 1U);
    if (runs->count > 1 && !samp_runs_have_pool(&p->runs))
        good = p->has_order ? take_from_order(runs) : take_from_reader(runs);
    SAMP_SORT(&runs->run_weights, samp_by_key);
    if (good && runs->has_spread)
        good = find_independence(runs);
    return samp_allocated(good, err);
}
