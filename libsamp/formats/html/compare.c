/* The comparison with a base: its data. */
#include "analysis/diff_tree.h"
#include "analysis/verdict.h"
#include "base/json.h"
#include "formats/html/page.h"

#define DIFFERENCE "base,now,noise"

static void put_real(struct samp_page *page, double value)
{
    samp_page_cell(page, true);
    samp_json_real(page->out, value);
}

static void put_difference(struct samp_page *page, struct samp_difference change)
{
    put_real(page, change.base);
    put_real(page, change.now);
    samp_page_count(page, change.is_noise);
}

static void put_overall(struct samp_page *page, const struct samp_verdict *v,
                        bool has_stacks)
{
    samp_page_table(page, "comparison",
                    "program,per,verdict,headline,sentence,has_stacks,per_frame,work_"
                    "base,work_now,work_noise," DIFFERENCE);
    samp_page_text(page, samp_page_file_name(page->base->program));
    samp_page_text(page, v->per);
    samp_page_text(page, samp_verdict_outcome(v));
    samp_page_text(page, v->headline);
    samp_page_text(page, v->sentence);
    samp_page_count(page, has_stacks);
    put_real(page, v->frames.per_frame);
    put_difference(page, v->work);
    put_difference(page, v->whole);
    samp_page_end_table(page);
}

static void put_frames(struct samp_page *page, const struct samp_frame_diff *frames)
{
    samp_page_table(page, "frame_changes", "label,is_seconds,base,now");
    for (size_t i = 0; i < frames->figures.count; i++) {
        const struct samp_frame_figure *figure = &frames->figures.at[i];

        samp_page_text(page, figure->label);
        samp_page_count(page, figure->kind == SAMP_FIGURE_IS_SECONDS);
        put_real(page, figure->values[0]);
        put_real(page, figure->values[1]);
    }
    samp_page_end_table(page);
}

static void put_functions(struct samp_page *page, const struct samp_diff *d,
                          const struct samp_changes *functions)
{
    samp_page_table(page, "changes", "id,function,module,waiting," DIFFERENCE);
    for (size_t i = 0; i < functions->list.count; i++) {
        const struct samp_change *c = &functions->list.at[i];

        samp_page_known(page, c->profile == d->profiles[1], c->location->function);
        samp_page_text(page, c->name);
        samp_page_text(page, samp_change_module(c));
        samp_page_waiting(page, samp_diff_both(d, c->amounts.waiting),
                          samp_diff_both(d, c->amounts.weights));
        put_difference(page, samp_diff_measure(d, &c->amounts));
    }
    samp_page_end_table(page);
}

struct judged_tree {
    const struct samp_diff *diff;
    const struct samp_diff_node *nodes;
};

static void put_selves(samp_output *out, const void *context, uint32_t node)
{
    const struct judged_tree *t = context;
    struct samp_difference self = samp_diff_measure(t->diff, &t->nodes[node].self);

    samp_json_real(out, self.base);
    samp_write_text(out, ",");
    samp_json_real(out, self.now);
}

/* A digit for each node: whether the change in its total is within noise. */
static void put_noise(samp_output *out, const struct judged_tree *t,
                      const struct samp_outline *outline)
{
    samp_page_key(out, "change_noise");
    samp_write_text(out, "\"");
    for (size_t i = 0; i < outline->rows.count; i++) {
        const struct samp_amounts *total = &t->nodes[outline->rows.at[i].node].total;

        samp_write_number(out, samp_diff_measure(t->diff, total).is_noise);
    }
    samp_write_text(out, "\"");
}

static samp_status put_nodes(samp_output *out, const struct samp_diff *d,
                             const struct samp_diff_tree *t, samp_error *err)
{
    struct judged_tree judged = {d, t->nodes};
    struct samp_outline outline = {0};
    samp_status status = samp_outline_make(&t->tree, NULL, &outline, err);

    if (status == SAMP_OK) {
        samp_page_tree(out, "change_tree", &t->tree, &outline, put_selves, &judged);
        put_noise(out, &judged, &outline);
    }
    samp_outline_free(&outline);
    return status;
}

samp_status samp_page_compare(struct samp_page *page, samp_error *err)
{
    struct samp_verdict v;
    struct samp_diff_tree tree = {0};

    if (!page->base)
        return SAMP_OK;

    samp_status status =
        samp_verdict_make(page->base, page->profile, page->options, &v, err);

    if (status == SAMP_OK)
        status = samp_diff_tree_make(&v.diff, &v.functions, &tree, err);
    if (status == SAMP_OK) {
        put_overall(page, &v, tree.has_stacks);
        put_frames(page, &v.frames);
        put_functions(page, &v.diff, &v.functions);
    }
    /* Maxima do not add up, so they make no graph. */
    if (status == SAMP_OK && !samp_holds_maxima(page->base) &&
        !samp_holds_maxima(page->profile))
        status = put_nodes(page->out, &v.diff, &tree, err);
    samp_diff_tree_free(&tree);
    samp_verdict_free(&v);
    return status;
}
