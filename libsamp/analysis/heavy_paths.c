/* A first pass adds the weight of every path to a counter that the path's hash chooses.
 * Paths that share a counter only raise it, so a path with a light counter is light
 * itself. The second pass gives nodes to the others, and counts them exactly. */
#include "analysis/heavy_paths.h"

#include "profile/stacks.h"

enum {
    HASH_BITS = 20
};

/* The path from the root down to some level of the current stack. */
struct level {
    uint64_t hash;
    uint32_t node;
};

struct pass {
    const struct samp_heavy_paths *paths;
    struct samp_stacks stacks;
    struct level *levels; /* the root is level 0 */
    size_t most_depth;
};

static uint32_t function_below(const struct pass *pass, size_t level)
{
    return samp_stacks_function(
        &pass->stacks, pass->paths->is_inverted ? pass->stacks.depth - 1 - level : level);
}

/* How much of the path so far, which is `depth` long, the current stack shares. */
static size_t shared_depth(const struct pass *pass, size_t depth)
{
    return pass->paths->is_inverted ? 0 : SAMP_MIN(pass->stacks.kept, depth);
}

static void hash_below(struct pass *pass, size_t level)
{
    const uint64_t above = pass->levels[level].hash;

    pass->levels[level + 1].hash =
        ((above ^ above >> 32) + function_below(pass, level) + 1) * 0x9E3779B97F4A7C15U;
}

static uint64_t *bound_at(const struct pass *pass, size_t level)
{
    return &pass->paths->bounds[pass->levels[level].hash >> (64 - HASH_BITS)];
}

/* The first pass. It keeps a running sum of the stacks' weights, and adds to each path's
 * counter how much that sum grew while the path was part of the current stack. */
static void find_bounds(struct pass *pass)
{
    uint64_t sum = 0;
    size_t depth = 0;

    while (samp_stacks_next(&pass->stacks)) {
        const size_t wanted = SAMP_MIN(pass->stacks.depth, pass->most_depth);

        for (size_t shared = shared_depth(pass, depth); depth > shared; depth--)
            *bound_at(pass, depth) += sum;
        for (; depth < wanted; depth++) {
            hash_below(pass, depth);
            *bound_at(pass, depth + 1) -= sum;
        }
        sum += pass->stacks.weight;
    }
    for (; depth > 0; depth--)
        *bound_at(pass, depth) += sum;
}

static samp_status build(struct pass *pass, uint64_t light, struct samp_tree *tree,
                         samp_error *err)
{
    size_t depth = 0;

    SAMP_TRY(samp_tree_descend(tree, &(uint32_t){SAMP_NONE}, SAMP_NONE, err));
    while (samp_stacks_next(&pass->stacks)) {
        const size_t wanted = SAMP_MIN(pass->stacks.depth, pass->most_depth);

        depth = shared_depth(pass, depth);

        uint32_t node = pass->levels[depth].node;

        for (; depth < wanted; depth++) {
            hash_below(pass, depth);
            if (light && *bound_at(pass, depth + 1) <= light)
                break;
            SAMP_TRY(samp_tree_descend(tree, &node, function_below(pass, depth), err));
            pass->levels[depth + 1].node = node;
        }
        if (depth < pass->stacks.depth)
            SAMP_TRY(samp_tree_descend(tree, &node, SAMP_NONE, err));
        tree->nodes.at[node].weight += pass->stacks.weight;
    }
    return SAMP_OK;
}

static bool list_frames(const samp_profile *p, struct samp_fold *fold)
{
    bool good = true;

    for (uint32_t i = 0; good && i < p->shared.functions.count; i++)
        good =
            SAMP_PUSH(&fold->frames, ((struct samp_frame){p->shared.functions.at[i].name,
                                                          SAMP_FRAME_FUNCTION, i}));
    return good;
}

samp_status samp_fold_heavy_paths(struct samp_heavy_paths *paths, uint64_t light,
                                  size_t most_depth, struct samp_fold *fold,
                                  samp_error *err)
{
    struct pass pass = {.paths = paths,
                        .levels = calloc(SAMP_WALK_ROOM, sizeof *pass.levels),
                        .most_depth = most_depth};
    bool good = pass.levels && list_frames(paths->profile, fold);

    if (good && light && !paths->bounds) {
        paths->bounds = calloc(1U << HASH_BITS, sizeof *paths->bounds);
        good = samp_stacks_start(&pass.stacks, paths->profile) && paths->bounds;
        if (good)
            find_bounds(&pass);
        samp_stacks_free(&pass.stacks);
    }
    good = samp_stacks_start(&pass.stacks, paths->profile) && good;

    samp_status status =
        good ? build(&pass, light, &fold->tree, err) : samp_no_memory(err);

    samp_stacks_free(&pass.stacks);
    free(pass.levels);
    return status;
}
