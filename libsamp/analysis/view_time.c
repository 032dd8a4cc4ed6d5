/* Filtering by time, marks and frames. */
#include "analysis/view.h"

#include "analysis/frames.h"
#include "analysis/marks.h"
#include "base/number.h"

/* The part of a profile that "from" and "to" are looked up in, and that they narrow. */
struct window {
    uint64_t from, to;
    uint64_t origin,
        skipped;    /* the run's `start` and `skipped`, which a time counts by */
    uint64_t shift; /* how much earlier it comes once the gaps before it are closed */
    size_t first_mark, end_mark; /* those of its run */
    size_t next_mark;            /* the first that is still to be considered */
    size_t run, end_run;         /* the indexes of its run, or its pool */
    bool stops_early; /* `to` is where the filter stops, not just where the run ends */
};

/* In the order of time, without overlaps. */
typedef SAMP_ARRAY(struct window) windows;

static samp_status fail_no_mark(const samp_profile *p, const char *text,
                                const struct window *w, bool follows_from,
                                samp_error *err)
{
    struct samp_buffer list = {0};
    size_t textless = samp_marks_list(p, &list);
    char run[48] = "";

    if (w->end_run - w->run < p->runs.count)
        snprintf(run, sizeof run, " in run %zu", w->run + 1);

    samp_status status =
        list.failed ? samp_no_memory(err)
                    : samp_fail(err, SAMP_E_NO_DATA,
                                "'%.100s' is no time (such as 1.5s) and no mark%s%s; the "
                                "marks are: %s%s",
                                text, follows_from ? " after --from" : "", run,
                                list.count ? list.at : "none",
                                textless ? "; --timeline gives their times" : "");

    free(list.at);
    return status;
}

/* The window's `end_mark` if there is none. A text that is a time must match in full. */
static size_t find_mark(const samp_profile *p, const char *text, const struct window *w)
{
    size_t mark = samp_marks_find(p, text, w->next_mark, w->end_mark, false);

    if (mark < w->end_mark || samp_parse_time(samp_span_of(text), &(double){0}))
        return mark;
    return samp_marks_find(p, text, w->next_mark, w->end_mark, true);
}

/* Finds the time that `text` stands for, as a mark or as a duration. Moves the window's
 * `next_mark` past that time. */
static samp_status find_time(const samp_profile *p, const char *text, bool follows_from,
                             struct window *w, uint64_t *time, samp_error *err)
{
    size_t mark = find_mark(p, text, w);
    double nanoseconds;

    if (mark < w->end_mark) {
        *time = p->marks.at[mark].time;
        w->next_mark = mark + 1;
        return SAMP_OK;
    }
    if (!samp_parse_time(samp_span_of(text), &nanoseconds))
        return fail_no_mark(p, text, w, follows_from, err);
    if (p->unit_nanoseconds == 0)
        return samp_fail(err, SAMP_E_NO_DATA, "it has no timer rate; give --tick-rate");
    /* The first tick that is not earlier, with an eye to rounding errors. */
    uint64_t ticks = samp_round(nanoseconds / p->unit_nanoseconds + 0.4999);

    *time = samp_add_capped(w->origin, ticks - SAMP_MIN(ticks, w->skipped));
    while (w->next_mark < w->end_mark && p->marks.at[w->next_mark].time < *time)
        w->next_mark++;
    return SAMP_OK;
}

/* Either text may be NULL. */
static samp_status narrow(const samp_profile *p, const char *from, const char *to,
                          struct window *w, samp_error *err)
{
    uint64_t start = w->from;
    uint64_t end = w->to;

    if (from)
        SAMP_TRY(find_time(p, from, false, w, &start, err));
    if (to)
        SAMP_TRY(find_time(p, to, from != NULL, w, &end, err));
    w->from = SAMP_MIN(SAMP_MAX(w->from, start), w->to);
    w->stops_early = to && end <= w->to;
    w->to = SAMP_MIN(w->to, end);
    return SAMP_OK;
}

/* The window of the run at `index` and the rest of its pool. Its marks start at
 * `first_mark`, and end with the next run boundary. */
static struct window window_of_run(const samp_profile *p, size_t index, size_t first_mark)
{
    const struct samp_run *runs = p->runs.at;
    struct window w = {.from = runs[index].start,
                       .origin = runs[index].start,
                       .skipped = runs[index].skipped,
                       .first_mark = first_mark,
                       .next_mark = first_mark,
                       .end_mark = first_mark,
                       .run = index,
                       .end_run = index + 1};

    while (w.end_run < p->runs.count && runs[w.end_run].is_pooled)
        w.end_run++;
    w.to = w.end_run < p->runs.count ? runs[w.end_run].start : UINT64_MAX;
    while (w.end_mark < p->marks.count && p->marks.at[w.end_mark].run <= index)
        w.end_mark++;
    /* The run's own run boundary is skipped: its text is a file's name, which must not be
     * matched as a mark of the program. */
    if (w.next_mark < w.end_mark && samp_is_run_boundary(&p->marks.at[w.next_mark]))
        w.next_mark++;
    return w;
}

/* If the text names a run boundary among the marks from *next_mark on, gives the run that
 * starts there, and takes the text away. */
static void find_boundary(const samp_profile *p, const char **text, size_t *next_mark,
                          size_t *run)
{
    struct window w = {.next_mark = *next_mark, .end_mark = p->marks.count};
    size_t mark = *text ? find_mark(p, *text, &w) : w.end_mark;

    if (mark == w.end_mark || !samp_is_run_boundary(&p->marks.at[mark]))
        return;
    *run = p->marks.at[mark].run;
    *next_mark = mark + 1;
    *text = NULL;
}

static void set_state(samp_profile *p, const struct window *w, enum samp_run_state state)
{
    for (size_t i = w->run; i < w->end_run; i++)
        p->runs.at[i].state = state;
}

static void cut_off(samp_profile *p, const struct window *w)
{
    for (size_t i = w->run; i < w->end_run; i++) {
        p->lost -= SAMP_MIN(p->lost, p->runs.at[i].lost);
        p->runs.at[i].lost = 0;
    }
    set_state(p, w, SAMP_RUN_CUT_OFF);
}

/* A run boundary says with which run to start or stop. Anything else is looked up in each
 * run. */
static samp_status find_windows(samp_profile *p, const samp_options *o, windows *kept,
                                samp_error *err)
{
    const char *from = o->from;
    const char *to = o->to;
    size_t next_mark = 0;
    size_t first = 0;
    size_t end = p->runs.count;

    find_boundary(p, &from, &next_mark, &first);
    find_boundary(p, &to, &next_mark, &end);
    for (struct window w = {0}; w.end_run < p->runs.count;) {
        w = window_of_run(p, w.end_run, w.end_mark);
        if (w.run < first || w.run >= end)
            cut_off(p, &w);
        if (p->runs.at[w.run].state == SAMP_RUN_CUT_OFF)
            continue;
        /* Among others, a run without samples need not have the marks. */
        if (p->runs.count > 1 && w.end_run == w.run + 1 &&
            p->runs.at[w.run].state == SAMP_RUN_EMPTY)
            w.to = w.from;
        else
            SAMP_TRY(narrow(p, from, to, &w, err));
        SAMP_TRY(samp_allocated(SAMP_PUSH(kept, w), err));
    }
    return SAMP_OK;
}

/* Each window is moved up to the one before, so that what is cut out counts as no time.
 */
static void close_gaps(const samp_profile *p, windows *kept)
{
    uint64_t end = 0;

    for (size_t i = 0; i < kept->count; i++) {
        struct window *w = &kept->at[i];

        w->from = SAMP_MIN(w->from, p->duration);
        w->to = SAMP_MAX(w->to, w->from);
        w->shift = i ? w->from - end : 0;
        end = w->to - w->shift;
    }
}

/* Takes the samples' weights off their stacks. Each weighs 1, as it did when it was
 * read. */
static void drop_samples(samp_profile *p, struct samp_sample_range piece)
{
    struct samp_node *nodes = p->stacks.nodes.at;

    for (size_t i = piece.first; i < piece.first + piece.count; i++) {
        uint64_t *weight = &nodes[samp_order_node(&p->order, i)].weight;

        /* The weight is 0 already if another filter has taken out the whole stack. */
        if (*weight) {
            p->total--;
            --*weight;
        }
        samp_order_drop(&p->order, i);
    }
}

/* NULL if the time is cut out. */
static const struct window *window_at(const windows *kept, uint64_t time)
{
    size_t rank = SAMP_RANK(kept, time);

    return rank && time < kept->at[rank - 1].to ? &kept->at[rank - 1] : NULL;
}

/* The first time after `time` at which a window opens or closes. */
static uint64_t next_edge(const windows *kept, uint64_t time)
{
    size_t rank = SAMP_RANK(kept, time);

    if (window_at(kept, time))
        return kept->at[rank - 1].to;
    return rank < kept->count ? kept->at[rank].from : UINT64_MAX;
}

static samp_status keep_samples(samp_profile *p, const windows *kept, samp_error *err)
{
    samp_sample_ranges all = p->order.sample_ranges;
    samp_status status = SAMP_OK;

    p->order.sample_ranges = (samp_sample_ranges){0};
    for (size_t i = 0; i < all.count; i++) {
        while (status == SAMP_OK && all.at[i].count) {
            struct samp_sample_range piece =
                samp_sample_range_cut(&all.at[i], next_edge(kept, all.at[i].time));
            const struct window *w = window_at(kept, piece.time);

            if (w) {
                piece.time -= w->shift;
                status = samp_sample_ranges_add(&p->order.sample_ranges, piece, err);
            } else {
                drop_samples(p, piece);
            }
        }
    }
    free(all.at);
    return status;
}

static uint64_t longest_run(const samp_profile *p)
{
    uint64_t longest = 0;

    for (size_t i = 0; i < p->runs.count; i++) {
        uint64_t end = i + 1 < p->runs.count ? p->runs.at[i + 1].start : p->duration;

        longest = SAMP_MAX(longest, end - SAMP_MIN(end, p->runs.at[i].start));
    }
    return longest;
}

/* The first run that stays keeps its times, and the others follow it. */
static void move_runs(samp_profile *p, const windows *kept)
{
    const struct window last =
        kept->count ? kept->at[kept->count - 1] : (struct window){0};

    p->duration = SAMP_MIN(p->duration, last.to) - last.shift;
    p->start =
        SAMP_MIN(p->duration, SAMP_MAX(p->start, kept->count ? kept->at[0].from : 0));
    for (size_t i = last.end_run; i && i < p->runs.count; i++)
        p->runs.at[i].start = last.to - last.shift;
    for (size_t k = 1; k < kept->count; k++) {
        const struct window *w = &kept->at[k];

        for (size_t i = w->run; i < w->end_run; i++) {
            p->runs.at[i].skipped += w->from - p->runs.at[i].start;
            p->runs.at[i].start = w->from - w->shift;
        }
    }
}

/* The last marks of a run can have the time at which the next run starts, so a mark's
 * place in the list says whose it is. */
static bool holds_mark(const struct window *w, size_t index, uint64_t time)
{
    return index >= w->first_mark && time >= w->from && (time < w->to || !w->stops_early);
}

/* A run that stays keeps its run boundary, so that no frame reaches into it from the one
 * before.
 */
static void keep_events(samp_profile *p, const windows *kept)
{
    size_t count = 0;

    for (size_t i = 0, k = 0; i < p->marks.count; i++) {
        struct samp_mark mark = p->marks.at[i];

        while (k < kept->count && kept->at[k].end_mark <= i)
            k++;

        const struct window *w = k < kept->count && holds_mark(&kept->at[k], i, mark.time)
                                     ? &kept->at[k]
                                     : NULL;

        if (samp_is_run_boundary(&mark) ? p->runs.at[mark.run].state == SAMP_RUN_CUT_OFF
                                        : !w)
            continue;
        mark.time = samp_is_run_boundary(&mark)
                        ? SAMP_MAX(p->runs.at[mark.run].start, p->start)
                        : mark.time - w->shift;
        p->marks.at[count++] = mark;
    }
    p->marks.count = count;
    count = 0;
    for (size_t i = 0; i < p->overlay_loads.count; i++) {
        struct samp_overlay_load load = p->overlay_loads.at[i];
        const struct window *w = window_at(kept, load.time);

        if (!w)
            continue;
        load.time -= w->shift;
        p->overlay_loads.at[count++] = load;
    }
    p->overlay_loads.count = count;
}

/* Nothing was measured in a run that has no samples in its window. */
static void find_empty_runs(samp_profile *p, const windows *kept)
{
    for (size_t i = 0; i < kept->count; i++)
        if (kept->at[i].end_run == kept->at[i].run + 1)
            set_state(p, &kept->at[i], SAMP_RUN_EMPTY);
    for (size_t i = 0; i < p->order.sample_ranges.count; i++) {
        struct samp_sample_range sample_range = p->order.sample_ranges.at[i];

        while (sample_range.count) {
            const struct window *w = window_at(kept, sample_range.time);

            if (w && w->end_run == w->run + 1)
                set_state(p, w, SAMP_RUN_SAMPLED);
            samp_sample_range_cut(&sample_range, next_edge(kept, sample_range.time));
        }
    }
}

static samp_status keep_time(samp_profile *p, const samp_options *options, windows *kept,
                             samp_error *err)
{
    uint64_t longest = longest_run(p);

    SAMP_TRY(find_windows(p, options, kept, err));
    close_gaps(p, kept);
    if (!p->has_only_slow_frames)
        find_empty_runs(p, kept);
    SAMP_TRY(keep_samples(p, kept, err));
    if (!p->total && !options->allow_empty)
        return samp_fail(err, SAMP_E_NO_DATA,
                         "no samples match that time; the %s lasts from 0 to %.3fs",
                         p->runs.count > 1 ? "longest run" : "run",
                         (double)longest * p->unit_nanoseconds / 1e9);
    move_runs(p, kept);
    keep_events(p, kept);
    return SAMP_OK;
}

samp_status samp_filter_time(samp_profile *p, const samp_options *options,
                             samp_error *err)
{
    windows kept = {0};

    if (!samp_has_true_order(p))
        return samp_fail(err, SAMP_E_NO_DATA,
                         "it has no time order, so --from and --to cannot apply%s",
                         p->lacks & SAMP_NEED_ORDER ? "; read it with \"keep-order\""
                                                    : "");

    samp_status status = keep_time(p, options, &kept, err);

    free(kept.at);
    return status;
}

static samp_status keep_frame_samples(samp_profile *p,
                                      const struct samp_game_frames *frames,
                                      bool only_slow, samp_error *err)
{
    samp_sample_ranges all = p->order.sample_ranges;
    samp_status status = SAMP_OK;
    uint32_t frame = SAMP_NONE;

    p->order.sample_ranges = (samp_sample_ranges){0};
    for (size_t i = 0; i < all.count; i++) {
        while (status == SAMP_OK && all.at[i].count) {
            struct samp_sample_range piece =
                samp_game_frames_cut(frames, &all.at[i], &frame);

            if (only_slow ? samp_game_frame_is_slow(frames, frame) : frame != SAMP_NONE)
                status = samp_sample_ranges_add(&p->order.sample_ranges, piece, err);
            else
                drop_samples(p, piece);
        }
    }
    free(all.at);
    return status;
}

samp_status samp_filter_to_frames(samp_profile *p, const struct samp_game_frames *frames,
                                  samp_error *err)
{
    SAMP_TRY(samp_allocated(
        SAMP_EXTEND(&p->order.dropped, (p->shared.log.end_sample + 7U) / 8), err));
    SAMP_TRY(keep_frame_samples(p, frames, false, err));
    return samp_profile_finish(p, err);
}

static void keep_slow_loads(samp_profile *p, const struct samp_game_frames *frames)
{
    uint32_t frame = SAMP_NONE;
    size_t kept = 0;

    for (size_t i = 0; i < p->overlay_loads.count; i++) {
        struct samp_sample_range instant = {
            .time = p->overlay_loads.at[i].time, .weight = 1, .count = 1};

        samp_game_frames_cut(frames, &instant, &frame);
        if (samp_game_frame_is_slow(frames, frame))
            p->overlay_loads.at[kept++] = p->overlay_loads.at[i];
    }
    p->overlay_loads.count = kept;
}

static samp_status fail_none_slow(const samp_profile *p,
                                  const struct samp_game_frames *frames, samp_error *err)
{
    double threshold = frames->threshold * p->unit_nanoseconds / 1e6;
    double worst = (double)frames->worst * p->unit_nanoseconds / 1e6;

    return samp_fail(
        err, SAMP_E_NO_DATA, "no frame is slower than %.6g%s; the worst takes %.4g%s",
        threshold < 1000 ? threshold : threshold / 1000, threshold < 1000 ? "ms" : "s",
        worst < 1000 ? worst : worst / 1000, worst < 1000 ? "ms" : "s");
}

static samp_status keep_slow(samp_profile *p, const samp_options *options,
                             struct samp_game_frames *frames, samp_error *err)
{
    uint64_t total = p->total;

    SAMP_TRY(samp_game_frames_require(p, options, frames, err));
    if (!frames->slow_count && !options->allow_empty)
        return fail_none_slow(p, frames, err);
    p->has_only_slow_frames = true;
    keep_slow_loads(p, frames);
    SAMP_TRY(keep_frame_samples(p, frames, true, err));
    p->filtered_out += total - p->total;
    return SAMP_OK;
}

/* All marks stay, so that the frames that are left keep their numbers and lengths. */
samp_status samp_filter_frames(samp_profile *p, const samp_options *options,
                               samp_error *err)
{
    struct samp_game_frames frames = {0};
    samp_status status = keep_slow(p, options, &frames, err);

    samp_game_frames_free(&frames);
    return status;
}
