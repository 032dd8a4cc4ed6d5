/* The flame graph: its data. */
#include "formats/html/page.h"

static void put_frames(struct samp_page *page, const struct samp_fold *fold)
{
    static const char *const kinds[] = {[SAMP_FRAME_FUNCTION] = "function",
                                        [SAMP_FRAME_MODULE] = "module",
                                        [SAMP_FRAME_IMAGE] = "image"};
    const samp_profile *p = page->profile;

    samp_sheet_start(page->tables, "frames", "kind,id,name,module,image");
    for (size_t i = 0; i < fold->frames.count; i++) {
        const struct samp_frame *frame = &fold->frames.at[i];
        const struct samp_function *function = &p->shared.functions.at[frame->function];

        samp_put_text(page->tables, kinds[frame->kind]);
        samp_put_known(page->tables, frame->kind == SAMP_FRAME_FUNCTION, frame->function);
        samp_put_text(page->tables, frame->name);
        samp_put_text(page->tables,
                      frame->kind == SAMP_FRAME_IMAGE ? "" : function->module);
        samp_put_text(page->tables, p->shared.images.at[function->image].name);
    }
    samp_page_embed(page);
}

static void put_self(samp_output *out, const void *context, uint32_t node)
{
    const struct samp_tree *tree = context;

    samp_write_number(out, tree->nodes.at[node].weight);
}

/* The page numbers the nodes as the outline has them. */
static bool renumber(const samp_profile *p, const struct samp_fold *fold,
                     const struct samp_outline *outline, samp_indexes *node_of)
{
    uint32_t *row_of = samp_zeroed(fold->tree.nodes.count, sizeof *row_of);
    bool good = row_of && SAMP_EXTEND(node_of, p->stacks.nodes.count);

    for (uint32_t i = 0; good && i < outline->rows.count; i++)
        row_of[outline->rows.at[i].node] = i;
    for (size_t i = 0; good && i < node_of->count; i++)
        node_of->at[i] = row_of[fold->node_of[i]];
    free(row_of);
    return good;
}

samp_status samp_page_flame(struct samp_page *page, samp_error *err)
{
    struct samp_fold fold = {0};
    struct samp_outline outline = {0};
    samp_status status = samp_fold_make(page->profile, 0, &fold, err);

    if (status == SAMP_OK)
        status = samp_outline_make(&fold.tree, NULL, &outline, err);
    if (status == SAMP_OK) {
        put_frames(page, &fold);
        samp_page_tree(page->out, "tree", &fold.tree, &outline, put_self, &fold.tree);
        status =
            samp_allocated(renumber(page->profile, &fold, &outline, &page->node_of), err);
    }
    samp_outline_free(&outline);
    samp_fold_free(&fold);
    return status;
}
