/* Finding the runs, and how much they differ. */
#include "analysis/spread.h"

/* Only the order knows what a filter by time has left. */
static bool take_from_order(struct samp_runs *runs)
{
    struct samp_moments moments = samp_moments_of(runs->profile, SAMP_NONE);
    struct samp_portions portions = {0};
    bool good = true;

    for (struct samp_moment moment; good && samp_moments_next(&moments, &moment);)
        good = samp_portions_add(&portions, &runs->profile->runs, moment.time,
                                 &moment.node, 1);
    runs->has_spread = !portions.are_too_many;
    runs->portions.at = portions.list.at;
    runs->portions.count = portions.list.count;
    free(portions.latest.at);
    return good;
}

static bool take_from_reader(struct samp_runs *runs)
{
    const samp_profile *p = runs->profile;

    runs->has_spread = !(p->lacks & SAMP_NEED_RUNS) && !p->portions.are_too_many;
    for (size_t i = 0; i < p->portions.list.count; i++)
        if (p->stacks.nodes.at[p->portions.list.at[i].node].weight &&
            !SAMP_PUSH(&runs->portions, p->portions.list.at[i]))
            return false;
    return true;
}

struct squarer {
    struct samp_items items;
    uint64_t *first, *current; /* by item: its weight in the first run, and in this one */
    uint32_t *touched;         /* the items that this run has */
    size_t touched_count;
    double *squares;
};

static void weigh_all_runs(struct squarer *s, const samp_profile *p)
{
    for (size_t i = 0; i < p->stacks.nodes.count; i++)
        if (s->items.of_node[i] != SAMP_NONE)
            s->first[s->items.of_node[i]] += p->stacks.nodes.at[i].weight;
    for (size_t i = s->items.count; s->items.tree && i-- > 1;)
        s->first[s->items.tree[i].parent] += s->first[i];
}

static void add_portion(struct squarer *s, const struct samp_portion *portion)
{
    for (uint32_t item = s->items.of_node[portion->node]; item != SAMP_NONE;
         item = s->items.tree ? s->items.tree[item].parent : SAMP_NONE) {
        if (!s->current[item])
            s->touched[s->touched_count++] = item;
        s->current[item] += portion->weight;
    }
}

static void end_run(struct squarer *s)
{
    while (s->touched_count) {
        uint32_t item = s->touched[--s->touched_count];

        s->squares[item] += (double)s->current[item] * (double)s->current[item];
        s->first[item] -= s->current[item];
        s->current[item] = 0;
    }
}

static void add_squares(struct squarer *s, const struct samp_runs *runs)
{
    const struct samp_portion *portions = runs->portions.at;

    weigh_all_runs(s, runs->profile);
    for (size_t i = 0; i < runs->portions.count; i++) {
        add_portion(s, &portions[i]);
        if (i + 1 == runs->portions.count || portions[i + 1].run != portions[i].run)
            end_run(s);
    }
    for (size_t i = 0; i < s->items.count; i++)
        s->squares[i] += (double)s->first[i] * (double)s->first[i];
}

double *samp_runs_squares(const struct samp_runs *runs, struct samp_items items)
{
    struct squarer s = {.items = items,
                        .first = samp_zeroed(items.count, sizeof *s.first),
                        .current = samp_zeroed(items.count, sizeof *s.current),
                        .touched = samp_zeroed(items.count, sizeof *s.touched)};

    if (s.first && s.current && s.touched &&
        (s.squares = samp_zeroed(items.count, sizeof *s.squares)))
        add_squares(&s, runs);
    free(s.first);
    free(s.current);
    free(s.touched);
    return s.squares;
}

double samp_runs_variance(const struct samp_runs *runs, double sum, double squares)
{
    double count = (double)runs->count;

    if (!runs->has_spread)
        return 0;
    return SAMP_MAX(count * squares - sum * sum, 0) / (count * (count - 1));
}

/* In independent runs, the variance of a function's count is at least its mean. Each
 * function has one vote, so that one which really varies cannot speak for the rest. */
static void compare_with_chance(struct samp_runs *runs, const double *sums,
                                const double *squares)
{
    double votes = 0;
    size_t voters = 0;

    for (size_t i = 0; i < runs->profile->functions.count; i++) {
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
    double *sums = samp_zeroed(p->functions.count, sizeof *sums);
    double *squares = NULL;

    for (size_t i = 0; of_node && sums && i < p->stacks.nodes.count; i++) {
        const struct samp_node *node = &p->stacks.nodes.at[i];

        if (node->parent != SAMP_NONE) {
            of_node[i] = p->locations.at[node->item].function;
            sums[of_node[i]] += (double)node->weight;
        }
    }
    if (of_node && sums)
        squares = samp_runs_squares(
            runs, (struct samp_items){p->functions.count, of_node, NULL});

    bool good = squares != NULL;

    if (good)
        compare_with_chance(runs, sums, squares);
    free(of_node);
    free(sums);
    free(squares);
    return good;
}

samp_status samp_runs_make(const samp_profile *p, struct samp_runs *runs, samp_error *err)
{
    struct samp_run_count count = samp_profile_runs(p);
    bool good = true;

    runs->profile = p;
    runs->count = SAMP_MAX(count.all - count.empty, 1U);
    if (runs->count > 1 && p->runs.count)
        good = p->has_order ? take_from_order(runs) : take_from_reader(runs);
    SAMP_SORT(&runs->portions, samp_by_key);
    if (good && runs->has_spread)
        good = find_independence(runs);
    return samp_allocated(good, err);
}
