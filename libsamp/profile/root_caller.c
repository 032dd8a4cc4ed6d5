/* Putting a caller above the samples of a flat profile. A parent has to come before its
 * children in the tree, so each leaf is made anew under the caller, and whatever refers
 * to the old leaf is pointed at the new one. */
#include "profile/root_caller.h"

static samp_status move_leaves(samp_profile *p, uint32_t location, uint32_t *moved,
                               samp_error *err)
{
    for (size_t i = 0, count = p->stacks.nodes.count; i < count; i++) {
        struct samp_node leaf = p->stacks.nodes.at[i];

        moved[i] = leaf.parent;
        if (leaf.parent == SAMP_NONE)
            continue;
        SAMP_TRY(samp_tree_descend(&p->stacks, &moved[i], location, err));
        SAMP_TRY(samp_tree_descend(&p->stacks, &moved[i], leaf.item, err));
        p->stacks.nodes.at[i].weight = 0;
        p->stacks.nodes.at[moved[i]].weight += leaf.weight;
    }
    return SAMP_OK;
}

static bool move_order(struct samp_order *order, const uint32_t *moved, size_t node_count)
{
    if (node_count > UINT16_MAX && !SAMP_EXTEND(&order->high, order->low.count))
        return false;
    for (size_t i = 0; i < order->low.count; i++) {
        uint32_t node = moved[samp_order_node(order, i)];

        order->low.at[i] = (uint16_t)node;
        if (order->high.count)
            order->high.at[i] = (uint16_t)(node >> 16);
    }
    return true;
}

samp_status samp_profile_add_root_caller(samp_profile *p, uint32_t location,
                                         samp_error *err)
{
    if (p->lacks & SAMP_NEED_STACKS) {
        SAMP_TRY(
            samp_allocated(SAMP_EXTEND(&p->in_callees, p->shared.functions.count), err));
        p->in_callees.at[p->shared.function_of.at[location]] += p->total;
        return SAMP_OK;
    }

    uint32_t *moved = samp_zeroed(p->stacks.nodes.count, sizeof *moved);
    samp_status status =
        moved ? move_leaves(p, location, moved, err) : samp_no_memory(err);

    if (status == SAMP_OK)
        status = samp_allocated(move_order(&p->order, moved, p->stacks.nodes.count), err);
    for (size_t i = 0; status == SAMP_OK && i < p->shared.run_weights.list.count; i++)
        p->shared.run_weights.list.at[i].node =
            moved[p->shared.run_weights.list.at[i].node];
    p->shared.run_weights.latest.count = 0;
    free(moved);
    return status;
}
