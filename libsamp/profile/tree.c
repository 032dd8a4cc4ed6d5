/* Stacks arrive in chains of new nodes, each the first child of the one before, and most
 * nodes get few children. So the first child is found by position and the next few by a
 * list, close to where the work is going on. Only the rest need the hash table, where
 * each look-up is a wait for memory. */
#include "profile/tree.h"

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

static bool is_same(const void *left, const void *right)
{
    const struct samp_node *a = left;
    const struct samp_node *b = right;

    return a->parent == b->parent && a->item == b->item;
}

static uint32_t hashed_child(struct samp_tree *tree, uint32_t parent, uint32_t item)
{
    const struct samp_node wanted = {parent, item, 0};
    uint32_t node =
        samp_index_add(&tree->index, samp_pair_key(parent, item), tree->nodes.at,
                       tree->nodes.count, sizeof wanted, &wanted, is_same);

    return node == tree->nodes.count ? append(tree, parent, item) : node;
}

/* SAMP_NONE if it is new and cannot be added. */
static uint32_t child(struct samp_tree *tree, uint32_t parent, uint32_t item)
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

static samp_status fail_to_grow(const struct samp_tree *tree, samp_error *err)
{
    SAMP_TRY(samp_check_count(tree->nodes.count + 1, SAMP_MAX_NODES, "call paths", err));
    return samp_no_memory(err);
}

samp_status samp_tree_descend(struct samp_tree *tree, uint32_t *node, uint32_t item,
                              samp_error *err)
{
    *node = child(tree, *node, item);
    return *node != SAMP_NONE ? SAMP_OK : fail_to_grow(tree, err);
}

samp_status samp_tree_add_apart(struct samp_tree *tree, uint32_t *node, uint32_t item,
                                samp_error *err)
{
    /* An ordinary child is made first. Otherwise the new node could lie right behind its
     * parent, where child() would find it. */
    *node = child(tree, *node, item) == SAMP_NONE ? SAMP_NONE : append(tree, *node, item);
    return *node != SAMP_NONE ? SAMP_OK : fail_to_grow(tree, err);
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

bool samp_tree_unshare(struct samp_tree *tree)
{
    *tree = (struct samp_tree){.nodes = tree->nodes};
    return SAMP_UNSHARE(&tree->nodes);
}

void samp_tree_free(struct samp_tree *tree)
{
    free(tree->nodes.at);
    free(tree->next_sibling.at);
    free(tree->index.slots);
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
