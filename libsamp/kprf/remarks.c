/* The program comes first, then the runs' ids and number, the map's stamp, and what the
 * ticks are. */
#include "kprf/remarks.h"

#include <inttypes.h>

#define MAP " (names in map "
#define SAMPLED " (sampled every "
#define SAMPLED_END " us; 1 tick = 1 us; calls, minima and maxima are estimates)"
#define UNIT " (ticks are "
#define SUMS UNIT "cycles"
#define SUMS_END "; no minima or maxima)"
#define SUMS_END_WITHOUT_SELF "; no minima, maxima or self times)"

/* Each of these is false, and changes nothing, for another kind of remark. */

static bool read_sampling(struct samp_span remark, struct samp_kprf_remarks *r)
{
    uint64_t microseconds;

    if (!samp_span_skip(&remark, SAMPLED) ||
        !samp_span_number(&remark, 10, &microseconds) ||
        !samp_span_is(remark, SAMPLED_END) || microseconds > UINT32_MAX)
        return false;
    r->microseconds = (uint32_t)microseconds;
    return true;
}

static bool read_sums(struct samp_span remark, struct samp_kprf_remarks *r)
{
    uint64_t hertz = 0;

    if (!samp_span_skip(&remark, SUMS))
        return false;
    if (samp_span_skip(&remark, " at ") &&
        !(samp_span_number(&remark, 10, &hertz) && samp_span_skip(&remark, " Hz")))
        return false;
    r->lacks_self = samp_span_is(remark, SUMS_END_WITHOUT_SELF);
    r->has_only_sums = r->lacks_self || samp_span_is(remark, SUMS_END);
    r->hertz = r->has_only_sums ? hertz : 0;
    return r->has_only_sums;
}

static bool read_unit(struct samp_span remark, struct samp_kprf_remarks *r)
{
    if (!samp_span_skip(&remark, UNIT) || !samp_span_ends_nocase(remark, ")"))
        return false;
    r->unit = samp_span_head(remark, remark.size - 1);
    return true;
}

static bool read_stamp(struct samp_span remark, struct samp_kprf_remarks *r)
{
    uint64_t stamp;

    if (!samp_span_skip(&remark, MAP) || !samp_span_number(&remark, 16, &stamp) ||
        !samp_span_is(remark, ")") || stamp > UINT32_MAX)
        return false;
    r->stamp = (uint32_t)stamp;
    return true;
}

static bool read_runs(struct samp_span remark, struct samp_kprf_remarks *r)
{
    return samp_span_skip(&remark, " (") && samp_span_ends_nocase(remark, ")") &&
           samp_run_count_read(samp_span_head(remark, remark.size - 1), &r->runs);
}

static bool read_run_ids(struct samp_span remark, struct samp_kprf_remarks *r)
{
    if (!samp_span_skip(&remark, " (") || !samp_span_ends_nocase(remark, ")") ||
        !samp_is_run_ids(samp_span_head(remark, remark.size - 1)))
        return false;
    r->run_ids = samp_span_head(remark, remark.size - 1);
    return true;
}

/* From the blank before the last parenthesis on. */
static struct samp_span last_remark(struct samp_span line)
{
    return samp_span_from(line, samp_span_find_last(line, '(') - 1);
}

struct samp_kprf_remarks samp_kprf_read_remarks(const samp_kprf *set)
{
    const char *line = set->header.command_line;
    struct samp_kprf_remarks r = {.program = samp_span_of(line ? line : ""),
                                  .runs = {1, !set->functions.count},
                                  .run_ids = samp_span_of(""),
                                  .unit = samp_span_of("")};
    struct samp_span remark = last_remark(r.program);

    if (read_sampling(remark, &r) || read_sums(remark, &r) || read_unit(remark, &r))
        r.program.size -= remark.size;
    remark = last_remark(r.program);
    if (read_stamp(remark, &r))
        r.program.size -= remark.size;
    remark = last_remark(r.program);
    if (read_runs(remark, &r))
        r.program.size -= remark.size;
    remark = last_remark(r.program);
    if (read_run_ids(remark, &r))
        r.program.size -= remark.size;
    return r;
}

static void write_runs(struct samp_buffer *line, const samp_run_list *runs)
{
    struct samp_run_count count = samp_runs_count(runs);

    if (samp_runs_have_ids(runs)) {
        samp_buffer_text(line, " (");
        samp_run_ids_write(line, runs);
        samp_buffer_char(line, ')');
    }
    if (count.all > 1) {
        samp_buffer_text(line, " (");
        samp_run_count_write(line, count);
        samp_buffer_char(line, ')');
    }
}

samp_status samp_kprf_write_remarks(samp_kprf *set, const struct samp_kprf_remarks *r,
                                    const samp_run_list *runs, samp_error *err)
{
    struct samp_buffer line = {0};

    samp_buffer_span(&line, r->program);
    write_runs(&line, runs);
    if (r->stamp)
        samp_buffer_printf(&line, MAP "%08" PRIx32 ")", r->stamp);
    if (r->microseconds) {
        samp_buffer_printf(&line, SAMPLED "%" PRIu32 SAMPLED_END, r->microseconds);
    } else if (r->has_only_sums) {
        samp_buffer_text(&line, SUMS);
        if (r->hertz)
            samp_buffer_printf(&line, " at %" PRIu64 " Hz", r->hertz);
        samp_buffer_text(&line, r->lacks_self ? SUMS_END_WITHOUT_SELF : SUMS_END);
    } else if (r->unit.size) {
        samp_buffer_printf(&line, UNIT "%.*s)", SAMP_SPAN_ARGS(r->unit));
    }
    samp_status status =
        line.failed ? samp_no_memory(err)
                    : samp_kprf_set_command_line(set, line.count ? line.at : NULL, err);
    free(line.at);
    return status;
}
