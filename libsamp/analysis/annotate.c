/* Laying samples beside the source. */
#include "analysis/annotate.h"

#include "analysis/groups.h"
#include "analysis/match.h"
#include "analysis/missing_lines.h"
#include "analysis/source_file.h"

struct annotator {
    const samp_profile *profile;
    const samp_options *options;
    samp_annotations *rows;
    struct samp_pool *strings;
    bool *chosen;
    samp_annotations lines, addresses; /* the hot ones, each with a location */
    size_t next_address;
    struct samp_folders folders;
};

/* By function, then by file. */
static int by_place(const struct samp_annotation *a, const struct samp_annotation *b)
{
    uint32_t file_a = a->line ? samp_string_id(a->file) + 1 : 0;
    uint32_t file_b = b->line ? samp_string_id(b->file) + 1 : 0;

    return SAMP_ORDER(samp_pair_key(a->function, file_a),
                      samp_pair_key(b->function, file_b));
}

static int by_line(const void *left, const void *right)
{
    const struct samp_annotation *a = left;
    const struct samp_annotation *b = right;

    return by_place(a, b) ? by_place(a, b) : SAMP_ORDER(a->line, b->line);
}

static int by_heat(const void *left, const void *right)
{
    const struct samp_annotation *a = left;
    const struct samp_annotation *b = right;

    if (by_place(a, b))
        return by_place(a, b);
    return a->total != b->total ? SAMP_ORDER(b->total, a->total)
                                : SAMP_ORDER(a->location, b->location);
}

static samp_status collect(struct annotator *a, enum samp_grouping by,
                           samp_annotations *hot, samp_error *err)
{
    const samp_profile *p = a->profile;
    struct samp_groups groups = {0};
    samp_status status = samp_groups_make(p, by, &groups, err);

    for (size_t i = 0; status == SAMP_OK && i < groups.list.count; i++) {
        const struct samp_group *group = &groups.list.at[i];
        const struct samp_location *at = &p->shared.locations.at[group->location];
        struct samp_annotation row = {
            at->function,       at->line, group->self, group->total,
            samp_line_file(at), NULL,     at};

        if (a->chosen[at->function] && row.total)
            status = samp_allocated(SAMP_PUSH(hot, row), err);
    }
    samp_groups_free(&groups);
    SAMP_SORT(hot, by == SAMP_BY_LINE ? by_line : by_heat);
    return status;
}

static void add_source(struct annotator *a, const struct samp_source *source,
                       const struct samp_annotation *hot, size_t count)
{
    const char *path = samp_intern_escaped(a->strings, samp_span_of(source->path));
    uint32_t first = hot[0].line;
    uint32_t last = hot[count - 1].line;

    samp_source_widen(source, &first, &last);
    for (uint32_t line = first; line <= last; line++) {
        bool is_hot = hot->line == line;
        struct samp_annotation row = {hot->function,
                                      line,
                                      is_hot ? hot->self : 0,
                                      is_hot ? hot->total : 0,
                                      path,
                                      samp_source_line(source, line, a->strings),
                                      NULL};

        a->strings->failed |= !SAMP_PUSH(a->rows, row);
        if (is_hot && --count)
            hot++;
    }
}

/* Moves past the hot addresses that have the function and file of `like`, and with `add`
 * makes rows of them. The lists of lines and of addresses are in the same order, so one
 * pass serves both. */
static void pass_addresses(struct annotator *a, const struct samp_annotation *like,
                           bool add)
{
    for (; a->next_address < a->addresses.count &&
           by_place(&a->addresses.at[a->next_address], like) == 0;
         a->next_address++)
        a->strings->failed |=
            add && !SAMP_PUSH(a->rows, a->addresses.at[a->next_address]);
}

/* The hot lines of one function in one file. */
static samp_status annotate(struct annotator *a, const struct samp_annotation *hot,
                            size_t count, samp_error *err)
{
    const char *name = a->profile->shared.functions.at[hot->function].name;
    const char *file = hot->file;
    struct samp_source source = {0};
    samp_status status =
        hot->line ? samp_source_read(&source, &a->folders, file,
                                     a->profile->source_folder, a->options, err)
                  : SAMP_OK;
    bool fits = source.path && hot[count - 1].line <= source.lines.count;

    if (status == SAMP_OK && fits)
        add_source(a, &source, hot, count);
    else if (status == SAMP_OK && source.path)
        samp_note(a->options, source.path,
                  "too short to be the source of %s; showing its hot addresses", name);
    else if (status == SAMP_OK && hot->line)
        samp_note(a->options, NULL,
                  "found no source for %s, so these are the hot addresses of %s; give "
                  "--source DIR",
                  file, name);
    else if (status == SAMP_OK)
        samp_note(a->options, NULL,
                  "there are no line numbers for %s, so these are its hot addresses; %s",
                  name,
                  samp_advice_on_lines(&a->profile->shared.functions.at[hot->function]));
    pass_addresses(a, hot, !fits);
    samp_source_free(&source);
    return status;
}

static samp_status fill(struct annotator *a, samp_error *err)
{
    SAMP_TRY(samp_source_check_folders(a->options, err));
    SAMP_TRY(
        samp_choose_subjects(a->profile, a->options->function, NULL, &a->chosen, err));
    SAMP_TRY(collect(a, SAMP_BY_LINE, &a->lines, err));
    SAMP_TRY(collect(a, SAMP_BY_ADDRESS, &a->addresses, err));
    for (size_t first = 0, end = 0; first < a->lines.count; first = end) {
        const struct samp_annotation *hot = a->lines.at;

        while (end < a->lines.count && by_place(&hot[end], &hot[first]) == 0)
            end++;
        SAMP_TRY(annotate(a, &hot[first], end - first, err));
    }
    return SAMP_OK;
}

samp_status samp_annotate(const samp_profile *p, const samp_options *options,
                          samp_annotations *rows, struct samp_pool *strings,
                          samp_error *err)
{
    struct annotator a = {
        .profile = p, .options = options, .rows = rows, .strings = strings};
    samp_status status = fill(&a, err);

    free(a.chosen);
    free(a.lines.at);
    free(a.addresses.at);
    samp_folders_free(&a.folders);
    return status;
}
