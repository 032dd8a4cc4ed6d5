/* Folded stacks: "root;caller;leaf 42" on each line, with no header, unit or escape. */
#include "base/limits.h"
#include "base/number.h"
#include "formats/format.h"
#include "formats/named.h"
#include "profile/fold.h"
#include "smp/header.h"

struct folded_reader {
    struct samp_namer namer;
    struct samp_pool frames; /* as written */
    samp_indexes location_of_frame;
    uint32_t image, root;
    double carry; /* of fractional counts */
    bool has_fractions;
};

static bool is_ignorable(struct samp_span line)
{
    return !line.size || samp_span_starts(line, "# ") || samp_span_is(line, "#") ||
           samp_span_is(line, "\x1A");
}

/* Splits off the count, which follows the last blank. */
static bool split_line(struct samp_span *line, uint64_t *whole, double *fraction)
{
    struct samp_span count = samp_span_last_word(line);
    double real;

    *line = samp_span_trim(*line);
    *fraction = 0;
    if (samp_span_is_number(count, 10, whole))
        return line->size;
    if (!samp_span_real(&count, &real) || count.size)
        return false;
    *whole = real < 0x1p63 ? (uint64_t)real : UINT64_MAX;
    *fraction = real < 0x1p63 ? real - (double)*whole : 0;
    return line->size;
}

/* There is no signature, so this goes by what most lines look like. */
bool samp_folded_recognise(const samp_input *input, struct samp_cursor head)
{
    struct samp_span text = samp_without_bom(samp_rest(&head));
    size_t good = 0;
    size_t bad = 0;

    (void)input;
    if (memchr(text.at, 0, text.size))
        return false;
    while (text.size) {
        struct samp_span line = samp_span_trim(samp_span_until(&text, '\n'));
        bool has_frames = samp_span_has(line, ";") && !samp_span_ends_nocase(line, ";");
        uint64_t whole;
        double fraction;

        if (is_ignorable(line))
            continue;
        if (split_line(&line, &whole, &fraction))
            good += has_frames ? 8 : 1;
        else if (has_frames && !good && !bad &&
                 !text.size) /* cut, or longer than the head */
            good++;
        else
            bad++;
    }
    return good && good >= bad;
}

static samp_status find_location(struct folded_reader *r, struct samp_span name,
                                 uint32_t *index, samp_error *err)
{
    uint32_t frame = samp_pool_add(&r->frames, name.at, name.size);
    struct samp_location location = {0};

    SAMP_TRY(samp_allocated(frame != SAMP_NONE, err));
    if (frame == r->location_of_frame.count) {
        SAMP_TRY(samp_namer_function(&r->namer, name, name,
                                     (struct samp_function){.image = r->image},
                                     &location.function, err));
        SAMP_TRY(samp_profile_location(r->namer.profile, location, index, err));
        SAMP_TRY(samp_allocated(SAMP_PUSH(&r->location_of_frame, *index), err));
    }
    *index = r->location_of_frame.at[frame];
    return SAMP_OK;
}

static samp_status read_line(struct folded_reader *r, struct samp_span line,
                             samp_error *err)
{
    samp_profile *p = r->namer.profile;
    uint32_t node = r->root;
    uint64_t weight;
    double fraction;

    if (samp_span_has(samp_span_trim(line), "\r"))
        return samp_fail(err, SAMP_E_DAMAGED,
                         "there is a CR inside the line; lines must end in LF or CRLF");
    if (!split_line(&line, &weight, &fraction))
        return samp_fail(
            err, SAMP_E_DAMAGED,
            "expected frames, a blank, and a count neither negative nor too large");
    r->has_fractions |= fraction > 0;
    if ((r->carry += fraction) >= 0.5 && weight < UINT64_MAX) {
        weight++;
        r->carry--;
    }
    for (size_t depth = 1; line.size; depth++) {
        uint32_t location;

        p->has_stacks |= depth > 1;
        SAMP_TRY(samp_check_depth(depth, err));
        SAMP_TRY(find_location(r, samp_span_until(&line, ';'), &location, err));
        SAMP_TRY(samp_tree_descend(&p->stacks, &node, location, err));
    }
    return samp_profile_weigh(p, node, weight, err);
}

static samp_status read_lines(struct folded_reader *r, samp_input *input,
                              const samp_options *options, samp_error *err)
{
    samp_profile *p = r->namer.profile;
    struct samp_lines lines = {.input = input};

    SAMP_TRY(samp_profile_image(p, samp_span_of(""), 0, &r->image, err));
    SAMP_TRY(samp_profile_root(p, 1, &r->root, err));
    for (;;) {
        SAMP_TRY(samp_lines_next(&lines, err));
        if (lines.at_end)
            break;
        if (!is_ignorable(samp_span_trim(lines.text)))
            SAMP_TRY(samp_at_line(read_line(r, lines.text, err), &lines, err));
    }
    if (r->has_fractions)
        samp_note(options, p->source, "fractional counts are rounded, keeping their sum");
    return samp_namer_finish(&r->namer, options, err);
}

samp_status samp_import_folded(samp_profile *profile, samp_input *input, unsigned wants,
                               const samp_options *options, samp_error *err)
{
    struct folded_reader r = {.namer.profile = profile};
    samp_status status = read_lines(&r, input, options, err);

    (void)wants;
    samp_namer_free(&r.namer);
    samp_pool_free(&r.frames);
    free(r.location_of_frame.at);
    return status;
}

/* Any name may come to be the file's first bytes. */
static bool starts_like_a_signature(struct samp_span name)
{
    return samp_span_starts(name, SAMP_BANNER_START) ||
           samp_span_starts(name, SAMP_IGPROF_START) ||
           samp_without_bom(name).size != name.size;
}

/* A blank must not be first or last, nor make the name's end pass for a count. */
static const char *clean_name(struct samp_pool *strings, const char *name)
{
    struct samp_span text = samp_span_of(name);
    size_t last_blank = samp_span_find_last(text, ' ');
    bool ends_in_number =
        last_blank < text.size &&
        !name[last_blank + 1 + strspn(name + last_blank + 1, "0123456789.")];
    struct samp_buffer clean = {0};

    if (starts_like_a_signature(text))
        samp_buffer_char(&clean, '_');
    for (size_t i = 0; i < text.size; i++) {
        bool bad_blank = name[i] == ' ' && (i == 0 || (i == 1 && name[0] == '#') ||
                                            (i == last_blank && ends_in_number));

        if (name[i] == ';')
            samp_buffer_char(&clean, ':');
        else
            samp_buffer_char(&clean, (char)(bad_blank ? '_' : name[i]));
    }
    name = samp_intern_buffer(strings, &clean);
    free(clean.at);
    return name;
}

static void clean_frames(samp_profile *p, struct samp_fold *fold)
{
    struct samp_labels labels = {.strings = &p->strings};

    /* Names that need no change go first, so that they keep what they have. */
    for (uint32_t i = 0; i < fold->frames.count; i++)
        if (clean_name(&p->strings, fold->frames.at[i].name) == fold->frames.at[i].name)
            samp_label(&labels, i, fold->frames.at[i].name);
    for (uint32_t i = 0; i < fold->frames.count; i++)
        fold->frames.at[i].name =
            samp_label(&labels, i, clean_name(&p->strings, fold->frames.at[i].name));
    samp_labels_free(&labels);
}

static samp_status write_lines(const struct samp_fold *fold,
                               const struct samp_outline *outline, samp_output *output,
                               samp_error *err)
{
    size_t *ends =
        samp_zeroed(SAMP_MAX_DEPTH + 2, sizeof *ends); /* of the text, by depth */
    struct samp_buffer stack = {0};

    for (size_t i = 1;
         ends && i < outline->rows.count && samp_output_status(output, NULL) == SAMP_OK;
         i++) {
        struct samp_outline_row row = outline->rows.at[i];
        const struct samp_node *node = &fold->tree.nodes.at[row.node];

        samp_buffer_cut(&stack, ends[row.depth - 1]);
        samp_buffer_text(&stack, row.depth > 1 ? ";" : "");
        samp_buffer_text(&stack, fold->frames.at[node->item].name);
        ends[row.depth] = stack.count;
        if (!node->weight)
            continue;
        samp_write_buffer(output, &stack);
        samp_write_text(output, " ");
        samp_write_number(output, node->weight);
        samp_write_text(output, "\n");
    }
    samp_status status = ends ? samp_output_status(output, err) : samp_no_memory(err);
    free(ends);
    free(stack.at);
    return status;
}

static samp_status export(samp_profile *p, struct samp_fold *fold,
                          struct samp_outline *outline, samp_output *output,
                          samp_error *err)
{
    SAMP_TRY(samp_fold_make(p, SAMP_FOLD_BY_NAME, fold, err));
    clean_frames(p, fold);
    SAMP_TRY(samp_allocated(!p->strings.failed, err));
    SAMP_TRY(samp_outline_make(&fold->tree, fold->frames.at, outline, err));
    return write_lines(fold, outline, output, err);
}

samp_status samp_export_folded(samp_profile *profile, samp_output *output,
                               const samp_options *options, samp_error *err)
{
    struct samp_fold fold = {0};
    struct samp_outline outline = {0};
    samp_status status = export(profile, &fold, &outline, output, err);

    if (status == SAMP_OK && !profile->total)
        samp_note(options, profile->source, "it has no samples, so the output is empty");
    samp_fold_free(&fold);
    samp_outline_free(&outline);
    return status;
}
