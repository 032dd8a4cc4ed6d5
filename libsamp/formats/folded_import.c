/* Folded stacks to profile: "root;caller;leaf 42" on each line, with no header, unit or
 * escape. */
#include "formats/format.h"
#include "formats/named.h"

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
