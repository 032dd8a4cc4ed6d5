/* Choosing the functions to show in detail, for page/detail-figures.js. */
#include "formats/html/detail.h"

#include "analysis/function_code.h"
#include "analysis/source_file.h"
#include "base/json.h"

enum {
    MOST_FUNCTIONS = 1000
};

/* By self and total together, so that neither hot leaves nor their callers are missed. */
static samp_status rank_functions(struct samp_detail *d, samp_error *err)
{
    const samp_profile *p = d->profile;
    struct samp_groups groups = {0};
    samp_status status = samp_groups_make(p, SAMP_BY_FUNCTION, &groups, err);

    for (size_t i = 0; status == SAMP_OK && i < groups.list.count; i++) {
        const struct samp_group *group = &groups.list.at[i];
        struct samp_keyed function = {~(group->self + group->total / 4),
                                      p->shared.function_of.at[group->location]};

        if (group->total)
            status = samp_allocated(SAMP_PUSH(&d->hottest, function), err);
    }
    samp_groups_free(&groups);
    SAMP_SORT(&d->hottest, samp_keyed_order);
    d->hottest.count = SAMP_MIN(d->hottest.count, (size_t)MOST_FUNCTIONS);
    for (size_t i = 0; i < d->hottest.count; i++)
        d->chosen[d->hottest.at[i].index] = true;
    return status;
}

/* With these the page weighs lines and instructions anew for a selection. */
static void put_stacks(const struct samp_detail *d)
{
    const samp_profile *p = d->profile;

    samp_sheet_start(d->page->tables, "stacks", "parent,id,place,offset");
    for (size_t i = 0; i < p->stacks.nodes.count; i++) {
        const struct samp_node *node = &p->stacks.nodes.at[i];

        if (node->parent == SAMP_NONE) {
            samp_put_nothing(d->page->tables, 4);
            continue;
        }
        samp_put_count(d->page->tables, node->parent);
        samp_put_count(d->page->tables, p->shared.function_of.at[node->item]);
        if (d->page->by_line.of_location)
            samp_put_count(d->page->tables, d->page->by_line.of_location[node->item]);
        else
            samp_put_nothing(d->page->tables, 1);
        samp_put_offset(d->page->tables, true,
                        p->shared.locations.at[node->item].link.offset -
                            samp_function_at(p, node->item)->entry.offset);
    }
    samp_page_embed(d->page);
}

/* Why a function would have no instructions, as page/detail-code.js has it. */
static const char *lack_of(const struct samp_detail *d, uint32_t function)
{
    enum samp_code_lack lack = samp_code_lack(d->profile, function);

    if (d->quiet.no_code)
        return "unwanted";
    if (lack == SAMP_LACKS_EXECUTABLE)
        return "executable";
    if (lack == SAMP_LACKS_DECODER)
        return "decoder";
    return lack ? "code" : "room";
}

static void put_lacks(const struct samp_detail *d)
{
    samp_sheet_start(d->page->tables, "detailed", "id,lack");
    for (size_t i = 0; i < d->hottest.count; i++) {
        samp_put_count(d->page->tables, d->hottest.at[i].index);
        samp_put_text(d->page->tables, lack_of(d, d->hottest.at[i].index));
    }
    samp_page_embed(d->page);
}

/* Whoever sends the page should know what its readers get. */
static void tell_contents(struct samp_detail *d)
{
    const char *source = "no source";
    const char *code = "no instructions";

    if (d->quoted_lines)
        source = samp_intern_printf(
            &d->strings, "%zu lines of source from %zu file%s (%s%s)", d->quoted_lines,
            d->quoted_files, d->quoted_files == 1 ? "" : "s",
            samp_buffer_string(&d->file_names),
            d->quoted_files > SAMP_FILES_NAMED ? ", ..." : "");
    if (d->listed_functions)
        code =
            samp_intern_printf(&d->strings, "the instructions of %zu function%s",
                               d->listed_functions, d->listed_functions == 1 ? "" : "s");
    samp_page_key(d->page->out, "contents");
    samp_json_string(d->page->out,
                     samp_intern_printf(&d->strings, "%s, and %s", source, code));
    if (d->quoted_lines || d->listed_functions)
        samp_note(d->page->options, NULL, "the page holds %s, and %s", source, code);
}

static samp_status put_all(struct samp_detail *d, samp_error *err)
{
    SAMP_TRY(samp_source_check_folders(&d->quiet, err));
    SAMP_TRY(samp_allocated(d->chosen, err));
    SAMP_TRY(rank_functions(d, err));
    put_lacks(d);
    SAMP_TRY(samp_detail_source(d, err));
    if (!SAMP_OPTION(&d->quiet, no_code))
        SAMP_TRY(samp_detail_code(d, err));
    if (d->page->selects_stacks && (d->profile->facts.has_lines || d->listed_functions))
        put_stacks(d);
    tell_contents(d);
    SAMP_TRY(samp_allocated(!d->strings.failed && !d->file_names.failed, err));
    return samp_output_status(d->page->out, err);
}

samp_status samp_page_detail(struct samp_page *page, samp_error *err)
{
    struct samp_detail d = {
        .page = page,
        .profile = page->profile,
        .quiet = *page->options,
        .chosen = samp_zeroed(page->profile->shared.functions.count, sizeof(bool))};

    d.quiet.on_note = NULL;
    d.quiet.only_given_sources = true;
    if (SAMP_OPTION(&d.quiet, no_source))
        d.quiet.sources.count = 0;
    samp_status status = put_all(&d, err);

    free(d.hottest.at);
    free(d.chosen);
    free(d.file_names.at);
    samp_pool_free(&d.strings);
    return status;
}
