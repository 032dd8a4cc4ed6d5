/* A run that fails is short, and so passes for a fast one. A status other than 0 does not
 * prove failure: some timedemos end through the game's error handler. So a run is held
 * against the others, by how it ended and by how far it got. */
#include "analysis/failed_runs.h"

#include "analysis/frames.h"

#include <inttypes.h>
#include <stdarg.h>

/* A run has stopped early if it has less than this share of the frames of the run that
 * has most. Play by hand may well differ in length, hence the low share. A run with an
 * exit status other than 0 must reach the higher share, as evidence that this status is
 * the program's usual one. */
#define FEWEST_FRAMES 0.25
#define LEAST_WITH_STATUS 0.9

/* Without frames, that evidence is a run's length: in seconds, and as a share of the
 * longest. The base gets more room, as a slower build makes it look short. */
#define SHORTEST_SECONDS 0.25
#define SHORTEST_NOW 0.5
#define SHORTEST_BASE 0.1

/* Lengths are in the unit of now. Runs that share their samples each have the mean. */
struct run {
    int side;
    size_t number; /* from 1, or 0 if it is alone or cannot be told from the others */
    const struct samp_run *facts;
    samp_exit_body ending;
    double length;
    bool can_have_frames;
    size_t frames;
    double frames_length;
};

struct inspection {
    const struct samp_diff *diff;
    SAMP_ARRAY(struct run) runs;
    const struct run *longest, *most_frames, *with_status, *without_status;
    bool end_alike; /* by forced_end() */
    struct samp_doubt *doubt;
};

/* Counts the frames from *next on that start before `end`. */
static void take_frames(struct run *run, const struct samp_game_frames *frames,
                        size_t *next, uint64_t end, double unit)
{
    for (; *next < frames->list.count && frames->list.at[*next].start < end; ++*next) {
        run->frames++;
        run->frames_length += (double)frames->list.at[*next].length * unit;
    }
}

static bool list_runs(struct inspection *in, int side,
                      const struct samp_game_frames *frames, bool is_cut)
{
    const samp_profile *p = in->diff->profiles[side];
    double unit = in->diff->scales[side] * (double)in->diff->runs[side].count;
    double mean = ((double)p->total + (double)p->filtered_out) * in->diff->scales[side];
    bool has_times = p->is_sample_file && !samp_runs_have_pool(&p->runs);
    size_t next_frame = 0;

    for (size_t i = 0; i < p->runs.count; i++) {
        const struct samp_run *own = &p->runs.at[i];
        uint64_t end = i + 1 < p->runs.count ? own[1].start : p->duration;
        struct run run = {
            .side = side,
            .number = has_times && p->runs.count > 1 ? i + 1 : 0,
            .facts = own,
            .ending = own->ending,
            .length = has_times && !is_cut ? (double)(end - own->start) * unit : mean,
            .can_have_frames = has_times};

        if (has_times)
            take_frames(&run, frames, &next_frame, end, unit);
        if (own->state != SAMP_RUN_CUT_OFF && !SAMP_PUSH(&in->runs, run))
            return false;
    }
    return true;
}

/* The flags that tell of an end by force. */
static uint32_t forced_end(const struct run *run)
{
    return run->ending.flags &
           (SAMP_EXIT_INTERRUPTED | (run->ending.status ? SAMP_EXIT_ABRUPT : 0));
}

static void survey_runs(struct inspection *in)
{
    in->longest = in->most_frames = in->runs.at;
    in->end_alike = true;
    for (const struct run *run = in->runs.at; run < in->runs.at + in->runs.count; run++) {
        in->end_alike &= forced_end(run) == forced_end(in->runs.at);
        if (run->length > in->longest->length)
            in->longest = run;
        if (run->frames > in->most_frames->frames)
            in->most_frames = run;
        if (!(run->ending.flags & SAMP_EXIT_HAS_STATUS))
            in->without_status = run;
        else if ((!in->with_status ||
                  (in->with_status->ending.status && !run->ending.status)))
            in->with_status = run;
    }
}

static void blame(const struct inspection *in, const struct run *run, const char *remedy,
                  const char *format, ...) SAMP_PRINTF(4, 5);

static void blame(const struct inspection *in, const struct run *run, const char *remedy,
                  const char *format, ...)
{
    const samp_profile *p = in->diff->profiles[run->side];
    char subject[64] = "it";
    char deed[160];
    va_list args;

    if (run->number)
        snprintf(subject, sizeof subject, "run %zu of %zu", run->number, p->runs.count);
    else if (in->diff->runs[run->side].count > 1)
        snprintf(subject, sizeof subject, "one of its runs");
    va_start(args, format);
    vsnprintf(deed, sizeof deed, format, args);
    va_end(args);
    samp_doubt_raise(in->doubt, p, remedy, "%s %s", subject, deed);
}

static const char *name_other(const struct run *run, const struct run *other)
{
    if (other->side == run->side)
        return "another run";
    return other->side ? "the other side" : "the base";
}

#define RECORD_AGAIN "record a run that does the same work to its end"

static void check_recording(const struct inspection *in, const struct run *run)
{
    if (run->facts->is_salvaged)
        blame(in, run, "record it again", "was salvaged from a damaged file");
    if (run->ending.flags & SAMP_EXIT_CUT_SHORT)
        blame(in, run, "smprec said why; record it again",
              "went on after its recording had ended");
}

static bool has_frames(const struct run *run)
{
    return run->frames >= SAMP_MANY_FRAMES;
}

/* Whether `run`, which has an exit status other than 0, got as far as `other`, which has
 * none. Formats other than sample files leave out a status of 0, so in those a missing
 * status may well mean success. */
static bool got_as_far(const struct run *run, const struct run *other)
{
    return (has_frames(run) && has_frames(other)) ||
           (other->can_have_frames && run->length >= LEAST_WITH_STATUS * other->length);
}

static void check_status(const struct inspection *in, const struct run *run)
{
    const struct run *usual = in->with_status;
    uint32_t status = run->ending.status;

    if (!status || !usual)
        return;
    if (status != usual->ending.status)
        blame(in, run, RECORD_AGAIN,
              "ended with exit status %" PRIu32 ", and %s with %" PRIu32, status,
              name_other(run, usual), usual->ending.status);
    if (in->without_status && !got_as_far(run, in->without_status))
        blame(in, run, "if that is its usual status, record both sides with this smprec",
              "ended with exit status %" PRIu32 ", which is not known of %s", status,
              name_other(run, in->without_status));
}

/* Blames a run that has too few frames. A slower build that plays in real time has fewer
 * frames too, but together they last as long, so both count and length must fall short. A
 * base without any frames may just be older than the marks. */
static void check_frames(const struct inspection *in, const struct run *run)
{
    const struct run *most = in->most_frames;
    double least = run->ending.status ? LEAST_WITH_STATUS : FEWEST_FRAMES;
    bool predates_marks = !run->frames && run->side < most->side &&
                          run->length >= SHORTEST_NOW * most->length;

    if (run->can_have_frames && has_frames(most) && !predates_marks &&
        (double)run->frames < least * (double)most->frames &&
        run->frames_length < least * most->frames_length)
        blame(in, run, RECORD_AGAIN, "stopped after %zu frame%s, against %zu in %s",
              run->frames, run->frames == 1 ? "" : "s", most->frames,
              name_other(run, most));
}

/* Blames a run that ended by Ctrl-C, or abruptly with an exit status. The exception is a
 * program that always ends so: every run does, and this one has its frames. */
static void check_forced_end(const struct inspection *in, const struct run *run)
{
    if (!forced_end(run) || (in->end_alike && has_frames(run)))
        return;
    if (run->ending.flags & SAMP_EXIT_INTERRUPTED)
        blame(in, run, RECORD_AGAIN, "was interrupted, as by Ctrl-C");
    else
        blame(in, run, RECORD_AGAIN,
              "was aborted, or met a fatal error, with exit status %" PRIu32,
              run->ending.status);
}

static void check_length(const struct inspection *in, const struct run *run)
{
    const struct run *longest = in->longest;
    double share = run->side < longest->side ? SHORTEST_BASE : SHORTEST_NOW;
    double seconds = run->length * in->diff->profiles[1]->unit_nanoseconds / 1e9;

    if (!run->ending.status || has_frames(run))
        return;
    if (run->length < share * longest->length)
        blame(in, run, RECORD_AGAIN,
              "ended with exit status %" PRIu32 " after %.1f%% of the time of %s",
              run->ending.status, 100 * run->length / longest->length,
              name_other(run, longest));
    if (seconds > 0 && seconds < SHORTEST_SECONDS)
        blame(in, run, RECORD_AGAIN,
              "ended with exit status %" PRIu32 " after only %.0f ms", run->ending.status,
              seconds * 1e3);
}

static void check_runs(struct inspection *in)
{
    static void (*const checks[])(const struct inspection *, const struct run *) = {
        check_recording, check_status, check_forced_end, check_frames, check_length};

    survey_runs(in);
    for (size_t i = 0; i < SAMP_COUNT(checks); i++)
        for (size_t k = 0; k < in->runs.count && !in->doubt->profile; k++)
            checks[i](in, &in->runs.at[k]);
}

samp_status samp_find_failed_run(const struct samp_diff *d, const samp_options *options,
                                 struct samp_doubt *doubt, samp_error *err)
{
    struct inspection in = {.diff = d, .doubt = doubt};
    samp_status status = SAMP_OK;

    for (int side = 0; status == SAMP_OK && side < 2; side++) {
        const samp_profile *p = d->profiles[side];
        struct samp_game_frames frames = {0};

        status = samp_game_frames_find(p, options, &frames, err);
        if (status == SAMP_OK)
            status = samp_allocated(
                list_runs(&in, side, &frames, p->start || options->from || options->to),
                err);
        samp_game_frames_free(&frames);
    }
    if (status == SAMP_OK && in.runs.count)
        check_runs(&in);
    free(in.runs.at);
    return status;
}
