/* IgProf dump to profile. A dump is a call tree, one node on each line:
 *
 *   P=([HEX ]ID=pid N=(program) T=seconds)
 *   Cdepth FNid[=(Fid[=(path)]+offset N=(name))]+offset {
 * Vid[=(name)]:(events,value,peak) }
 *
 * An id is defined where it is first used. A counter may be followed by leak records. */
#include "base/limits.h"
#include "formats/format.h"
#include "formats/igprof.h"
#include "formats/named.h"

struct igprof_reader {
    struct samp_namer namer;
    const samp_options *options;
    struct samp_span line; /* what is left of it */
    unsigned base;
    bool bad; /* the line did not go on as expected */
    double seconds_per_tick;
    struct samp_hash images, locations;
    struct samp_hash counters; /* 1 for the ids of the chosen one, else 0 */
    struct samp_hash counter_names;
    struct samp_buffer counter_list, text;
    samp_indexes path; /* nodes, by depth */
};

bool samp_igprof_recognise(const samp_input *input, struct samp_cursor head)
{
    (void)input;
    return samp_span_starts(samp_without_bom(samp_rest(&head)), SAMP_IGPROF_START);
}

static void expect(struct igprof_reader *r, const char *text)
{
    r->bad |= !samp_span_skip(&r->line, text);
}

static uint64_t take_number(struct igprof_reader *r, const char *before)
{
    uint64_t value;

    expect(r, before);
    bool negative = samp_span_skip(&r->line, "-");
    r->bad |= !samp_span_number(&r->line, r->base, &value);
    return negative ? 0 - value : value;
}

/* Up to the next ")", which is consumed too. */
static struct samp_span take_text(struct igprof_reader *r)
{
    r->bad |= !samp_span_has(r->line, ")");
    return samp_span_until(&r->line, ')');
}

/* Valid until the next call. */
static struct samp_span revealed(struct igprof_reader *r, struct samp_span text)
{
    samp_buffer_cut(&r->text, 0);
    samp_igprof_reveal(&r->text, text);
    r->namer.profile->strings.failed |= r->text.failed;
    return samp_buffer_contents(&r->text);
}

static samp_status check_syntax(const struct igprof_reader *r, samp_error *err)
{
    if (!r->bad)
        return SAMP_OK;
    if (!r->line.size)
        return samp_fail(err, SAMP_E_DAMAGED, "the line is cut short, or not IgProf's");
    return samp_fail(err, SAMP_E_DAMAGED, "not IgProf's syntax, at or before '%.*s'",
                     SAMP_SPAN_ARGS(samp_span_head(r->line, 30)));
}

static samp_status read_header(struct igprof_reader *r, samp_error *err)
{
    samp_profile *p = r->namer.profile;

    expect(r, SAMP_IGPROF_START);
    r->base = samp_span_skip(&r->line, "HEX ") ? 16 : 10;
    take_number(r, "ID=");
    expect(r, " N=(");
    p->program = samp_profile_text(p, revealed(r, take_text(r)));
    expect(r, " T=");
    r->bad |=
        !samp_span_real(&r->line, &r->seconds_per_tick) || r->seconds_per_tick > 1e6;
    expect(r, ")");
    r->bad |= r->line.size > 0;
    return check_syntax(r, err);
}

static samp_status look_up(const struct igprof_reader *r, const struct samp_hash *table,
                           uint64_t id, const char *kind, uint32_t *value,
                           samp_error *err)
{
    SAMP_TRY(check_syntax(r, err));
    *value = samp_hash_get(table, id);
    return *value != SAMP_NONE ? SAMP_OK
                               : samp_fail(err, SAMP_E_DAMAGED,
                                           "a %s is used before it is defined", kind);
}

static samp_status take_image(struct igprof_reader *r, uint32_t *image, samp_error *err)
{
    uint64_t id = take_number(r, "F");

    if (!samp_span_skip(&r->line, "=("))
        return look_up(r, &r->images, id, "file", image, err);
    SAMP_TRY(
        samp_profile_image(r->namer.profile, revealed(r, take_text(r)), 0, image, err));
    return samp_allocated(samp_hash_put(&r->images, id, *image), err);
}

/* Our writer tells functions of one name apart as "name [module]". */
static samp_status add_function(struct igprof_reader *r, uint32_t image,
                                struct samp_span as_written, uint32_t *index,
                                samp_error *err)
{
    samp_profile *p = r->namer.profile;
    struct samp_function function = {.image = image};
    struct samp_span name = revealed(r, as_written);
    size_t bracket = samp_span_find_last(name, '[');
    struct samp_span module =
        samp_span_from(samp_span_head(name, name.size - 1), bracket + 1);

    if (bracket > 1 && samp_span_char(name, bracket - 1) == ' ' &&
        samp_span_ends_nocase(name, "]") && module.size && !samp_span_has(module, " ")) {
        function.module = samp_profile_text(p, module);
        name.size = bracket - 1;
    }
    return samp_namer_function(&r->namer, name, as_written, function, index, err);
}

static samp_status define_symbol(struct igprof_reader *r, uint64_t id, uint32_t *index,
                                 samp_error *err)
{
    struct samp_location location = {0};
    uint32_t image;

    SAMP_TRY(take_image(r, &image, err));
    location.address = take_number(r, "+");
    expect(r, " N=(");
    struct samp_span name = take_text(r);
    if (samp_span_is(name, "@?(nil"))
        expect(r, ")");
    expect(r, ")");
    SAMP_TRY(check_syntax(r, err));
    if (samp_span_starts(name, "@?"))
        SAMP_TRY(samp_namer_address(&r->namer, image, location.address,
                                    &location.function, err));
    else
        SAMP_TRY(add_function(r, image, name, &location.function, err));
    SAMP_TRY(samp_profile_location(r->namer.profile, location, index, err));
    return samp_allocated(samp_hash_put(&r->locations, id, *index), err);
}

/* One name can have several ids, as each thread's tree defines it afresh. */
static samp_status define_counter(struct igprof_reader *r, uint64_t id, samp_error *err)
{
    samp_profile *p = r->namer.profile;
    const char *name = samp_profile_text(p, take_text(r));
    const char *wanted = r->options->counter;

    if (!*p->counter &&
        (!wanted || samp_span_equal_nocase(samp_span_of(wanted), samp_span_of(name))))
        p->counter = name;
    if (samp_hash_get(&r->counter_names, samp_string_id(name)) == SAMP_NONE)
        samp_buffer_list(&r->counter_list, name);
    return samp_allocated(
        samp_hash_put(&r->counter_names, samp_string_id(name), 0) &&
            samp_hash_put(&r->counters, id, *name && name == p->counter),
        err);
}

static samp_status take_counter(struct igprof_reader *r, uint32_t node, samp_error *err)
{
    uint64_t id = take_number(r, " V");
    uint32_t is_chosen;
    uint64_t ignored;

    if (samp_span_skip(&r->line, "=("))
        SAMP_TRY(define_counter(r, id, err));
    take_number(r, ":(");
    uint64_t value = take_number(r, ",");
    if (samp_span_starts(r->line, ",")) /* old dumps have no peak */
        take_number(r, ",");
    expect(r, ")");
    while (!r->bad && samp_span_skip(&r->line, ";LK=(0x")) {
        r->bad |= !samp_span_number(&r->line, 16, &ignored);
        take_number(r, ",");
        expect(r, ")");
    }
    SAMP_TRY(look_up(r, &r->counters, id, "counter", &is_chosen, err));
    if (is_chosen && value > INT64_MAX)
        return samp_fail(err, SAMP_E_DAMAGED, "a counter is negative");
    return is_chosen ? samp_profile_weigh(r->namer.profile, node, value, err) : SAMP_OK;
}

static samp_status read_frame(struct igprof_reader *r, samp_error *err)
{
    samp_profile *p = r->namer.profile;
    uint64_t depth = take_number(r, "C");
    uint64_t id = take_number(r, " FN");
    uint32_t location;

    SAMP_TRY(!r->bad && samp_span_skip(&r->line, "=(")
                 ? define_symbol(r, id, &location, err)
                 : look_up(r, &r->locations, id, "function", &location, err));
    take_number(r, "+");
    SAMP_TRY(check_syntax(r, err));
    if (depth < 1 || depth > r->path.count)
        return samp_fail(err, SAMP_E_DAMAGED,
                         "the frame has no parent: its depth skips a level");
    SAMP_TRY(samp_check_depth((size_t)depth, err));
    r->path.count = (size_t)depth;
    uint32_t node = r->path.at[depth - 1];
    SAMP_TRY(samp_tree_descend(&p->stacks, &node, location, err));
    SAMP_TRY(samp_allocated(SAMP_PUSH(&r->path, node), err));
    p->has_stacks |= depth > 1;
    while (r->line.size)
        SAMP_TRY(take_counter(r, node, err));
    return SAMP_OK;
}

static samp_status settle_unit(struct igprof_reader *r, samp_error *err)
{
    samp_profile *p = r->namer.profile;
    struct samp_span counter = samp_span_of(p->counter);
    const char *list = r->counter_list.count ? r->counter_list.at : "none";

    SAMP_TRY(samp_allocated(!r->counter_list.failed, err));
    SAMP_TRY(samp_settle_counter(p, r->options, r->counter_names.count, list, err));
    p->unit = samp_span_starts(counter, "MEM_") ? SAMP_BYTES_UNIT : SAMP_EVENTS_UNIT;
    if (samp_span_is(counter, "PERF_TICKS") || !counter.size) {
        p->unit_nanoseconds = r->seconds_per_tick * 1e9;
        p->unit = p->unit_nanoseconds > 0 && p->unit_nanoseconds < 999
                      ? SAMP_TICKS_UNIT
                      : SAMP_SAMPLES_UNIT;
    }
    if ((p->holds_maxima = samp_span_ends_nocase(counter, "_MAX")))
        samp_note(r->options, p->source,
                  "%s holds maxima; tables of the hottest take the largest, but all else "
                  "adds them up",
                  p->counter);
    return SAMP_OK;
}

static samp_status read_lines(struct igprof_reader *r, samp_input *input, samp_error *err)
{
    struct samp_lines lines = {.input = input};
    uint32_t root;

    SAMP_TRY(samp_profile_root(r->namer.profile, 1, &root, err));
    SAMP_TRY(samp_allocated(SAMP_PUSH(&r->path, root), err));
    for (;;) {
        SAMP_TRY(samp_lines_next(&lines, err));
        if (lines.at_end)
            break;
        r->line = samp_span_trim(lines.text);
        /* Only a line that ends in ")" can be seen to be whole without its line feed. */
        if (lines.unterminated && r->line.size && !samp_span_ends_nocase(r->line, ")"))
            return samp_fail_line(err, SAMP_E_DAMAGED, lines.number,
                                  "the file ends inside this line");
        if (r->line.size)
            SAMP_TRY(
                samp_at_line(lines.number == 1 ? read_header(r, err) : read_frame(r, err),
                             &lines, err));
    }
    SAMP_TRY(settle_unit(r, err));
    return samp_namer_finish(&r->namer, r->options, err);
}

samp_status samp_import_igprof(samp_profile *profile, samp_input *input, unsigned wants,
                               const samp_options *options, samp_error *err)
{
    struct igprof_reader r = {.namer.profile = profile, .options = options};
    samp_status status = read_lines(&r, input, err);

    (void)wants;
    samp_namer_free(&r.namer);
    samp_hash_free(&r.images);
    samp_hash_free(&r.locations);
    samp_hash_free(&r.counters);
    samp_hash_free(&r.counter_names);
    free(r.counter_list.at);
    free(r.text.at);
    free(r.path.at);
    return status;
}
