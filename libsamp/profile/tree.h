/* Call stacks, interned as a tree: a stack is the node at its end. A parent always has a
 * lower index than its children. A zeroed tree is empty. */
#ifndef SAMP_PROFILE_TREE_H
#define SAMP_PROFILE_TREE_H

#include "base/hash.h"
#include "base/limits.h"

struct samp_node {
    uint32_t parent; /* SAMP_NONE for a root */
    uint32_t item;   /* what the frame is; the tree's owner knows of which table */
    uint64_t weight; /* of the stack that ends here */
};

struct samp_tree {
    SAMP_ARRAY(struct samp_node) nodes;
    samp_indexes next_sibling; /* by node; 0 ends a list */
    struct samp_index index;   /* of the nodes that no list leads to */
};

/* Moves *node to its child for `item`, which is added if need be. After a failure, it
 * must not be called again. */
samp_status samp_tree_descend(struct samp_tree *tree, uint32_t *node, uint32_t item,
                              samp_error *err);

/* Moves *node to a new child, which samp_tree_descend() will never find. */
samp_status samp_tree_add_apart(struct samp_tree *tree, uint32_t *node, uint32_t item,
                                samp_error *err);

/* Each node's weight plus its descendants'. For free(); NULL when memory runs out. */
uint64_t *samp_tree_totals(const struct samp_tree *tree);

/* About how much memory it takes. */
static inline size_t samp_tree_bytes(const struct samp_tree *tree)
{
    return SAMP_BYTES(&tree->nodes) + SAMP_BYTES(&tree->next_sibling) +
           tree->index.slot_count * sizeof *tree->index.slots;
}

/* For a tree that was copied by assignment: gives it nodes of its own, to weigh anew. No
 * node can be found or added in it. False when memory runs out; it must still be freed.
 */
bool samp_tree_unshare(struct samp_tree *tree);

void samp_tree_free(struct samp_tree *tree);

/* The longest path: importers keep to the limit, and a root and the odd added level come
 * on top. */
#define SAMP_WALK_ROOM (SAMP_MAX_DEPTH + 8)

/* The path from a root to a node. Moving it costs only as much as the path changes, and
 * tells what changed. */
struct samp_walk {
    const struct samp_tree *tree;
    uint32_t *path; /* nodes, the root first */
    size_t depth;
    size_t kept; /* how many of them were on the path before */
    uint32_t *climbed;
};

/* False when memory runs out. It must be freed either way. */
bool samp_walk_start(struct samp_walk *walk, const struct samp_tree *tree);
void samp_walk_to(struct samp_walk *walk, uint32_t node);
void samp_walk_free(struct samp_walk *walk);

static inline uint32_t samp_walk_item(const struct samp_walk *walk, size_t level)
{
    return walk->tree->nodes.at[walk->path[level]].item;
}

#endif
