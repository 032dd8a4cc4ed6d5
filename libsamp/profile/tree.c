/* Stacks arrive in chains of new nodes, each the first child of the one before, and most
 * nodes get few children. So the first child is found by position and the next few by a
 * list, close to where the work is going on. Only the rest need the hash table, where
 * each look-up is a wait for memory. */
#include "profile/tree.h"

#include "base/hash.h"
#include "base/limits.h"

enum {
    LONGEST_LIST = 8
};

static uint32_t append(struct samp_tree *tree, uint32_t parent, uint32_t item)
{
    if (tree->nodes.count >= SAMP_MAX_NODES || !SAMP_PUSH(&tree->next_sibling, 0) ||
        !SAMP_PUSH(&tree->nodes, ((struct samp_node){parent, item, 0})))
        return SAMP_NONE;
    return (uint32_t)tree->nodes.count - 1;
}

static bool is_child(const struct samp_node *node, uint32_t parent, uint32_t item)
{
    return node->parent == parent && node->item == item;
}

static uint32_t hashed_child(struct samp_tree *tree, uint32_t parent, uint32_t item)
{
    if (tree->slots_used >= tree->slot_count / 4 * 3 &&
        !samp_grow_slots(&tree->slots, &tree->slot_count))
        return SAMP_NONE;
    uint32_t hash = samp_hash_mix(samp_pair_key(parent, item));
    size_t mask = tree->slot_count - 1;
    size_t i = hash & mask;
    for (; tree->slots[i]; i = (i + 1) & mask) {
        uint32_t node = (uint32_t)tree->slots[i] - 1;

        if (tree->slots[i] >> 32 == hash && is_child(&tree->nodes.at[node], parent, item))
            return node;
    }
    uint32_t node = append(tree, parent, item);
    if (node != SAMP_NONE) {
        tree->slots[i] = samp_pair_key(hash, node + 1);
        tree->slots_used++;
    }
    return node;
}

uint32_t samp_tree_child(struct samp_tree *tree, uint32_t parent, uint32_t item)
{
    uint32_t node = parent + 1; /* 0 for a root */

    if (node == tree->nodes.count)
        return append(tree, parent, item);
    if (tree->nodes.at[node].parent != parent)
        return hashed_child(tree, parent, item);
    for (int length = 1; tree->nodes.at[node].item != item; length++) {
        if (length == LONGEST_LIST)
            return hashed_child(tree, parent, item);
        if (!tree->next_sibling.at[node]) {
            uint32_t added = append(tree, parent, item);

            tree->next_sibling.at[node] = added == SAMP_NONE ? 0 : added;
            return added;
        }
        node = tree->next_sibling.at[node];
    }
    return node;
}

samp_status samp_tree_failure(const struct samp_tree *tree, samp_error *err)
{
    if (tree->nodes.count < SAMP_MAX_NODES)
        return samp_no_memory(err);
    return samp_fail(err, SAMP_E_LIMIT, "more call paths than the limit of %u",
                     SAMP_MAX_NODES);
}

samp_status samp_tree_descend(struct samp_tree *tree, uint32_t *node, uint32_t item,
                              samp_error *err)
{
    *node = samp_tree_child(tree, *node, item);
    return *node == SAMP_NONE ? samp_tree_failure(tree, err) : SAMP_OK;
}

uint64_t *samp_tree_totals(const struct samp_tree *tree)
{
    uint64_t *totals = samp_zeroed(tree->nodes.count, sizeof *totals);

    for (size_t i = totals ? tree->nodes.count : 0; i-- > 0;) {
        const struct samp_node *node = &tree->nodes.at[i];

        totals[i] += node->weight;
        if (node->parent != SAMP_NONE)
            totals[node->parent] += totals[i];
    }
    return totals;
}

void samp_tree_free(struct samp_tree *tree)
{
    free(tree->nodes.at);
    free(tree->next_sibling.at);
    free(tree->slots);
    *tree = (struct samp_tree){0};
}

bool samp_walk_start(struct samp_walk *walk, const struct samp_tree *tree)
{
    const size_t room = SAMP_WALK_ROOM;

    *walk =
        (struct samp_walk){.tree = tree, .path = calloc(2 * room, sizeof *walk->path)};
    walk->climbed = walk->path ? walk->path + room : NULL;
    return walk->path;
}

void samp_walk_to(struct samp_walk *walk, uint32_t node)
{
    size_t depth = walk->depth;
    size_t climbed = 0;

    /* Indexes rise along a path, so the greater of two nodes is not above the other. */
    for (;; node = walk->tree->nodes.at[node].parent) {
        if (node == SAMP_NONE)
            depth = 0;
        while (depth && walk->path[depth - 1] > node)
            depth--;
        if (node == SAMP_NONE || (depth && walk->path[depth - 1] == node))
            break;
        walk->climbed[climbed++] = node;
    }
    walk->kept = depth;
    while (climbed)
        walk->path[depth++] = walk->climbed[--climbed];
    walk->depth = depth;
}

void samp_walk_free(struct samp_walk *walk)
{
    free(walk->path);
}
