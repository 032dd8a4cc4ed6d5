/* Listing a tree depth first, without recursion. */
#include "analysis/fold.h"

struct sibling {
    uint64_t total;
    const char *name;
    uint32_t node;
};

static int by_precedence(const void *left, const void *right)
{
    const struct sibling *a = left;
    const struct sibling *b = right;
    int order = a->name ? strcmp(a->name, b->name) : SAMP_ORDER(b->total, a->total);

    return order ? order : SAMP_ORDER(a->node, b->node);
}

/* A counting sort by parent. Group 0 has the roots and group n + 1 the children of node
 * n; group g is siblings[starts[g]] up to siblings[starts[g + 1]]. */
static void group_siblings(const struct samp_tree *tree, const struct samp_frame *frames,
                           const uint64_t *totals, struct sibling *siblings,
                           uint32_t *starts)
{
    const struct samp_node *nodes = tree->nodes.at;

    for (size_t i = 0; i < tree->nodes.count; i++)
        starts[nodes[i].parent + 1] += totals[i] > 0;
    for (size_t i = 1; i <= tree->nodes.count + 1; i++)
        starts[i] += starts[i - 1];
    for (uint32_t i = (uint32_t)tree->nodes.count; i-- > 0;) {
        const char *name =
            frames && nodes[i].parent != SAMP_NONE ? frames[nodes[i].item].name : NULL;

        if (totals[i])
            siblings[--starts[nodes[i].parent + 1]] =
                (struct sibling){totals[i], name, i};
    }
    for (size_t i = 0; i <= tree->nodes.count; i++)
        samp_sort(siblings + starts[i], starts[i + 1] - starts[i], sizeof *siblings,
                  by_precedence);
}

static bool list_rows(const struct sibling *siblings, const uint32_t *starts,
                      struct samp_outline *outline)
{
    SAMP_ARRAY(struct samp_outline_row) to_do = {0};
    /* The walk starts from an imaginary parent of the roots. Adding 1 to SAMP_NONE gives
     * 0, which is the roots' group and their depth. */
    struct samp_outline_row row = {SAMP_NONE, SAMP_NONE};
    bool good = true;

    while (good) {
        uint32_t group = row.node + 1;

        for (uint32_t i = starts[group + 1]; good && i > starts[group]; i--)
            good = SAMP_PUSH(
                &to_do, ((struct samp_outline_row){siblings[i - 1].node, row.depth + 1}));
        if (!to_do.count)
            break;
        row = to_do.at[--to_do.count];
        good = good && SAMP_PUSH(&outline->rows, row);
    }
    free(to_do.at);
    return good;
}

samp_status samp_outline_make(const struct samp_tree *tree,
                              const struct samp_frame *frames,
                              struct samp_outline *outline, samp_error *err)
{
    struct sibling *siblings = samp_zeroed(tree->nodes.count, sizeof *siblings);
    uint32_t *starts = samp_zeroed(tree->nodes.count + 2, sizeof *starts);

    outline->totals = samp_tree_totals(tree);
    bool good = siblings && starts && outline->totals;
    if (good)
        group_siblings(tree, frames, outline->totals, siblings, starts);
    good = good && list_rows(siblings, starts, outline);
    free(siblings);
    free(starts);
    return samp_allocated(good, err);
}

void samp_outline_free(struct samp_outline *outline)
{
    free(outline->rows.at);
    free(outline->totals);
}
