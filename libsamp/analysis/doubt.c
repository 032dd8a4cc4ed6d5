/* Whatever takes samples away makes a program look faster, and wrong names move its time
 * to other functions. Each check here looks for one such cause. */
#include "analysis/doubt.h"

#include <inttypes.h>
#include <stdarg.h>

/* One side of a comparison, to be checked. */
struct side {
    const samp_profile *profile, *other;
    const samp_options *options;
    struct samp_doubt *doubt;
};

static void raise_doubt(const struct side *s, const char *remedy, const char *format, ...)
    SAMP_PRINTF(3, 4);

/* The first doubt stays. */
static void raise_doubt(const struct side *s, const char *remedy, const char *format, ...)
{
    va_list args;

    if (s->doubt->profile)
        return;
    s->doubt->profile = s->profile;
    s->doubt->remedy = remedy;
    va_start(args, format);
    vsnprintf(s->doubt->cause, sizeof s->doubt->cause, format, args);
    va_end(args);
}

/* A function, an image or the slow frames may be gone from one side: that is a result. */
static void check_samples(const struct side *s)
{
    const samp_profile *p = s->profile;
    bool had_samples = p->filtered_out || (s->options->slower_than && p->order.low.count);

    if (p->total || (had_samples && !s->options->threads.count))
        return;
    if (samp_options_filter(s->options))
        raise_doubt(s, "try other filters", "it has no samples that match the filters");
    else
        raise_doubt(s, "record it again", "it has no samples");
}

/* Where all runs are empty, it is the profile that has no samples. */
static void check_empty_runs(const struct side *s)
{
    const samp_profile *p = s->profile;
    struct samp_run_count count = samp_profile_runs(p);
    const char *when = s->options->from || s->options->to ? " in that time" : "";
    size_t first = 0;
    char runs[80];

    if (!count.empty || count.empty == count.all)
        return;
    while (first < p->runs.count && p->runs.at[first].state != SAMP_RUN_EMPTY)
        first++;
    if (!samp_runs_have_pool(&p->runs) && count.empty == 1)
        snprintf(runs, sizeof runs, "run %zu of %zu has", first + 1, p->runs.count);
    else
        snprintf(runs, sizeof runs, "%" PRIu32 " of its %" PRIu32 " runs %s", count.empty,
                 count.all, count.empty == 1 ? "has" : "have");
    raise_doubt(s, "merge only runs that have some", "%s no samples%s", runs, when);
    if (s->options->fail_above < 0)
        samp_note(s->options, p->source,
                  "%s no samples%s; the mean is that of the others", runs, when);
}

samp_status samp_doubt_find(const struct samp_diff *d, const samp_options *options,
                            struct samp_doubt *doubt, samp_error *err)
{
    static void (*const checks[])(const struct side *) = {check_samples,
                                                          check_empty_runs};

    (void)err;
    doubt->profile = NULL;
    for (size_t i = 0; i < SAMP_COUNT(checks); i++)
        for (int side = 0; side < 2; side++)
            checks[i](
                &(struct side){d->profiles[side], d->profiles[!side], options, doubt});
    return SAMP_OK;
}
