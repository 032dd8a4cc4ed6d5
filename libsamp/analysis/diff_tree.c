/* The call trees of two profiles as one. Stacks are matched by their functions, as the
 * rows of a comparison are. Such a row is called a change, even if both sides are equal.
 */
#include "analysis/diff_tree.h"

#include "base/number.h"

/* `node_of` gets where each of the profile's nodes went, or SAMP_NONE. */
static samp_status add_stacks(struct samp_diff_tree *t, const samp_profile *p,
                              const uint32_t *change_of, uint32_t *node_of,
                              samp_error *err)
{
    for (size_t i = 0; i < p->stacks.nodes.count; i++) {
        uint32_t parent = p->stacks.nodes.at[i].parent;

        node_of[i] = parent != SAMP_NONE && t->has_stacks ? node_of[parent] : 0;
        if (parent == SAMP_NONE)
            continue;
        /* A function that has no row is on no stack that has weight. */
        if (change_of[i] == SAMP_NONE)
            node_of[i] = SAMP_NONE;
        if (node_of[i] != SAMP_NONE)
            SAMP_TRY(samp_tree_descend(&t->tree, &node_of[i], change_of[i], err));
    }
    return SAMP_OK;
}

static bool weigh_side(struct samp_diff_tree *t, const struct samp_diff *d, int side,
                       const uint32_t *node_of)
{
    const samp_profile *p = d->profiles[side];
    const struct samp_node *nodes = t->tree.nodes.at;
    size_t count = t->tree.nodes.count;
    double *squares = NULL;

    if (d->runs[side].has_spread &&
        !(squares = samp_runs_squares(&d->runs[side],
                                      (struct samp_items){count, node_of, nodes, false})))
        return false;
    for (size_t i = 0; i < p->stacks.nodes.count; i++)
        if (node_of[i] != SAMP_NONE)
            t->nodes[node_of[i]].self.weights[side] += p->stacks.nodes.at[i].weight;
    for (size_t i = count; i-- > 0;) {
        struct samp_amounts *total = &t->nodes[i].total;

        total->weights[side] += t->nodes[i].self.weights[side];
        total->squares[side] = squares ? squares[i] : 0;
        if (i)
            t->nodes[nodes[i].parent].total.weights[side] += total->weights[side];
    }
    free(squares);
    return true;
}

/* Gives each node both sides' amounts, and a single weight by which to prune and order
 * the tree: its greater self, as a fixed-point share. A comparison never has two empty
 * sides. */
static samp_status weigh(struct samp_diff_tree *t, const struct samp_diff *d,
                         uint32_t *const node_of[2], samp_error *err)
{
    struct samp_difference whole = samp_diff_measure(d, &d->overall);

    t->nodes = samp_zeroed(t->tree.nodes.count, sizeof *t->nodes);
    if (!t->nodes || !weigh_side(t, d, 0, node_of[0]) || !weigh_side(t, d, 1, node_of[1]))
        return samp_no_memory(err);
    t->nodes[0].total.is_whole = true;
    for (size_t i = 0; i < t->tree.nodes.count; i++) {
        struct samp_difference self = samp_diff_measure(d, &t->nodes[i].self);

        t->tree.nodes.at[i].weight =
            samp_round(SAMP_MAX(self.base, self.now) / (whole.base + whole.now) * 0x1p60);
    }
    return SAMP_OK;
}

samp_status samp_diff_tree_make(const struct samp_diff *d,
                                const struct samp_changes *functions,
                                struct samp_diff_tree *t, samp_error *err)
{
    uint32_t *node_of[2];
    samp_status status =
        samp_tree_descend(&t->tree, &(uint32_t){SAMP_NONE}, SAMP_NONE, err);

    t->has_stacks = d->profiles[0]->has_stacks && d->profiles[1]->has_stacks;
    for (int side = 0; side < 2; side++) {
        const samp_profile *p = d->profiles[side];

        node_of[side] = samp_zeroed(p->stacks.nodes.count, sizeof(uint32_t));
        if (status == SAMP_OK)
            status = node_of[side]
                         ? add_stacks(t, p, functions->of_node[side], node_of[side], err)
                         : samp_no_memory(err);
    }
    if (status == SAMP_OK)
        status = weigh(t, d, node_of, err);
    free(node_of[0]);
    free(node_of[1]);
    return status;
}

void samp_diff_tree_free(struct samp_diff_tree *t)
{
    samp_tree_free(&t->tree);
    free(t->nodes);
}
