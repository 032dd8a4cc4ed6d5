/* Folding stacks of locations into stacks of frames. */
#include "analysis/fold.h"

struct folder {
    const samp_profile *profile;
    unsigned flags;
    struct samp_fold *fold;
};

static samp_status descend(const struct folder *f, uint32_t *node,
                           struct samp_frame frame, samp_error *err)
{
    struct samp_fold *fold = f->fold;
    uint32_t image = f->profile->shared.functions.at[frame.function].image;
    uint64_t key = samp_pair_key(
        (uint32_t)frame.kind << 24 | image,
        frame.kind == SAMP_FRAME_FUNCTION ? frame.function : samp_string_id(frame.name));

    if (f->flags & SAMP_FOLD_BY_NAME)
        key = samp_string_id(frame.name);
    uint32_t index = samp_hash_number(&fold->frame_index, key);

    SAMP_TRY(samp_allocated(SAMP_ENTER(&fold->frames, index, frame), err));
    return samp_tree_descend(&fold->tree, node, index, err);
}

static samp_status add_frames(const struct folder *f, uint32_t *node, uint32_t index,
                              samp_error *err)
{
    const struct samp_function *function = &f->profile->shared.functions.at[index];
    const struct samp_profile_image *image =
        &f->profile->shared.images.at[function->image];

    if (!f->profile->has_stacks && !(f->flags & SAMP_FOLD_BARE)) {
        if (*image->name && image->name != function->name)
            SAMP_TRY(descend(
                f, node, (struct samp_frame){image->name, SAMP_FRAME_IMAGE, index}, err));
        if (*function->module && function->module != image->name)
            SAMP_TRY(descend(
                f, node, (struct samp_frame){function->module, SAMP_FRAME_MODULE, index},
                err));
    }
    return descend(f, node,
                   (struct samp_frame){function->name, SAMP_FRAME_FUNCTION, index}, err);
}

static samp_status fold_nodes(const struct folder *f, const uint64_t *totals,
                              samp_error *err)
{
    const samp_profile *p = f->profile;
    struct samp_fold *fold = f->fold;

    SAMP_TRY(samp_tree_descend(&fold->tree, &(uint32_t){SAMP_NONE}, SAMP_NONE, err));
    for (size_t i = 0; i < p->stacks.nodes.count; i++) {
        const struct samp_node *node = &p->stacks.nodes.at[i];

        if (node->parent == SAMP_NONE || !totals[i])
            continue;
        fold->node_of[i] = fold->node_of[node->parent];
        SAMP_TRY(add_frames(f, &fold->node_of[i],
                            p->shared.locations.at[node->item].function, err));
        fold->tree.nodes.at[fold->node_of[i]].weight += node->weight;
    }
    return SAMP_OK;
}

samp_status samp_fold_make(const samp_profile *p, unsigned flags, struct samp_fold *fold,
                           samp_error *err)
{
    const struct folder f = {p, flags, fold};
    uint64_t *totals = samp_tree_totals(&p->stacks);

    fold->node_of = samp_zeroed(p->stacks.nodes.count, sizeof *fold->node_of);
    samp_status status =
        totals && fold->node_of ? fold_nodes(&f, totals, err) : samp_no_memory(err);
    free(totals);
    return status;
}

static samp_status invert(const struct samp_tree *tree, struct samp_tree *inverted,
                          samp_error *err)
{
    const struct samp_node *nodes = tree->nodes.at;

    SAMP_TRY(samp_tree_descend(inverted, &(uint32_t){SAMP_NONE}, SAMP_NONE, err));
    for (uint32_t leaf = 1; leaf < tree->nodes.count; leaf++) {
        uint32_t end = 0;

        for (uint32_t i = leaf; i != 0 && nodes[leaf].weight; i = nodes[i].parent)
            SAMP_TRY(samp_tree_descend(inverted, &end, nodes[i].item, err));
        inverted->nodes.at[end].weight += nodes[leaf].weight;
    }
    return SAMP_OK;
}

samp_status samp_fold_invert(struct samp_fold *fold, samp_error *err)
{
    struct samp_tree inverted = {0};
    samp_status status = invert(&fold->tree, &inverted, err);

    samp_tree_free(&fold->tree);
    fold->tree = inverted;
    return status;
}

void samp_fold_free(struct samp_fold *fold)
{
    samp_tree_free(&fold->tree);
    samp_hash_free(&fold->frame_index);
    free(fold->frames.at);
    free(fold->node_of);
}
