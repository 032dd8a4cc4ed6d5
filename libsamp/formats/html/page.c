/* Writing the tables of the HTML report's data. */
#include "formats/html/page.h"

#include "base/json.h"

#include <inttypes.h>

void samp_page_key(samp_output *out, const char *key)
{
    samp_printf(out, ",\n\"%s\":", key);
}

void samp_page_flag(samp_output *out, const char *key, bool value)
{
    samp_page_key(out, key);
    samp_write_text(out, value ? "true" : "false");
}

void samp_page_table(struct samp_page *page, const char *key, const char *columns)
{
    samp_page_key(page->out, key);
    samp_write_text(page->out, "{\"columns\":[");
    page->columns = page->cells = 0;
    for (struct samp_span rest = samp_span_of(columns); rest.size; page->columns++) {
        struct samp_span name = samp_span_until(&rest, ',');

        samp_printf(page->out, "%s\"%.*s\"", page->columns ? "," : "",
                    SAMP_SPAN_ARGS(name));
    }
    samp_write_text(page->out, "],\"rows\":[");
}

void samp_page_end_table(const struct samp_page *page)
{
    samp_write_text(page->out, page->cells ? "]]}" : "]}");
}

bool samp_page_cell(struct samp_page *page, bool is_known)
{
    if (page->cells % page->columns)
        samp_write_text(page->out, ",");
    else
        samp_write_text(page->out, page->cells ? "],\n[" : "[");
    page->cells++;
    if (!is_known)
        samp_write_text(page->out, "null");
    return is_known;
}

void samp_page_code(struct samp_page *page, const char *text)
{
    samp_page_cell(page, true);
    samp_json_string(page->out, text);
}

void samp_page_text(struct samp_page *page, const char *text)
{
    samp_buffer_cut(&page->text, 0);
    samp_add_without_folders(&page->text, text);
    samp_page_code(page, samp_buffer_string(&page->text));
}

void samp_page_offset(struct samp_page *page, bool is_known, uint32_t offset)
{
    if (samp_page_cell(page, is_known))
        samp_printf(page->out, "%ld", (long)(int32_t)offset);
}

void samp_page_waiting(struct samp_page *page, double waiting, double self)
{
    double share = waiting > 0 ? waiting / self : 0;

    samp_page_cell(page, true);
    samp_json_real(page->out, samp_is_waiting(waiting, self) ? 1 : share);
}

void samp_page_known(struct samp_page *page, bool is_known, uint64_t count)
{
    if (samp_page_cell(page, is_known))
        samp_write_number(page->out, count);
}

void samp_page_count(struct samp_page *page, uint64_t count)
{
    samp_page_known(page, true, count);
}

void samp_page_thread_id(struct samp_page *page, bool is_known, uint64_t id)
{
    if (samp_page_cell(page, is_known))
        samp_printf(page->out, "\"%" PRIu64 "\"", id);
}

void samp_page_function(struct samp_page *page, uint32_t index)
{
    const struct samp_function *function = &page->profile->functions.at[index];

    samp_page_text(page, function->name);
    samp_page_text(page, function->module);
    samp_page_text(page, page->profile->images.at[function->image].name);
}

static size_t end_of_branch(const struct samp_tree *tree,
                            const struct samp_outline *outline, size_t first)
{
    const struct samp_outline_row *rows = outline->rows.at;
    size_t end = first + 1;

    while (end < outline->rows.count && rows[end].depth > rows[end - 1].depth &&
           !tree->nodes.at[rows[end - 1].node].weight)
        end++;
    return end;
}

void samp_page_tree(samp_output *out, const char *key, const struct samp_tree *tree,
                    const struct samp_outline *outline,
                    void (*put_weights)(samp_output *out, const void *context,
                                        uint32_t node),
                    const void *context)
{
    const struct samp_outline_row *rows = outline->rows.at;

    samp_page_key(out, key);
    samp_write_text(out, "[");
    for (size_t first = 0, end; first < outline->rows.count; first = end) {
        end = end_of_branch(tree, outline, first);
        samp_write_text(out, first ? ",\n" : "");
        samp_write_number(out, rows[first].depth);
        samp_write_text(out, ",");
        samp_write_number(out, end - first);
        samp_write_text(out, ",");
        for (size_t i = first; i < end; i++) {
            /* The root has no item. */
            samp_write_number(out, i ? tree->nodes.at[rows[i].node].item : 0);
            samp_write_text(out, ",");
        }
        put_weights(out, context, rows[end - 1].node);
    }
    samp_write_text(out, "]");
}

samp_status samp_page_do_without(const struct samp_page *page, samp_status status,
                                 const samp_error *why, samp_error *err)
{
    if (status == SAMP_E_MEMORY || status == SAMP_E_CONFLICT) {
        if (err)
            *err = *why;
        return status;
    }
    if (status != SAMP_OK)
        samp_note(page->options, why->file, "left out of the page: %s", why->message);
    return SAMP_OK;
}
