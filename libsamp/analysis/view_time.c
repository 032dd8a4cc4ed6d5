/* Filtering by time, marks and frames. */
#include "analysis/view.h"

#include "analysis/frames.h"
#include "analysis/marks.h"
#include "base/number.h"

/* The part of a profile that "from" and "to" are looked up in, and that they narrow. */
struct window {
    uint64_t from, to;
    uint64_t origin;            /* what a time counts from */
    size_t next_mark, end_mark; /* the marks to consider */
    size_t run;                 /* counting from 1; 0 for the profile as a whole */
};

/* In the order of time, without overlaps. */
typedef SAMP_ARRAY(struct window) windows;

static struct window whole_of(const samp_profile *p)
{
    return (struct window){.to = UINT64_MAX, .end_mark = p->marks.count};
}

static samp_status fail_no_mark(const samp_profile *p, const char *text,
                                const struct window *w, bool follows_from,
                                samp_error *err)
{
    struct samp_buffer list = {0};
    size_t textless = samp_marks_list(p, &list);
    char run[48] = "";

    if (w->run)
        snprintf(run, sizeof run, " in run %zu", w->run);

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

/* Moves the window's `next_mark` to the first after this moment. */
static samp_status find_moment(const samp_profile *p, const char *text, bool follows_from,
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
    *time = samp_add_capped(w->origin,
                            samp_round(nanoseconds / p->unit_nanoseconds + 0.4999));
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
        SAMP_TRY(find_moment(p, from, false, w, &start, err));
    if (to)
        SAMP_TRY(find_moment(p, to, from != NULL, w, &end, err));
    w->from = SAMP_MIN(SAMP_MAX(w->from, start), w->to);
    w->to = SAMP_MIN(w->to, end);
    return SAMP_OK;
}

static uint64_t end_of_run(const samp_profile *p, size_t index)
{
    return index + 1 < p->runs.count ? p->runs.at[index + 1].start : UINT64_MAX;
}

/* A run that takes no time is in the window if its seam is. */
static void cut_off_runs(samp_profile *p, const struct window *w)
{
    for (size_t i = 0; i < p->runs.count; i++) {
        uint64_t start = p->runs.at[i].start;

        if (start >= w->to || (start < w->from && end_of_run(p, i) <= w->from))
            p->runs.at[i].state = SAMP_RUN_CUT_OFF;
    }
}

/* Its marks start at `first_mark`, and end with the next run's seam. */
static struct window window_of_run(const samp_profile *p, size_t index, size_t first_mark)
{
    uint64_t start = p->runs.at[index].start;
    struct window w = {start,      end_of_run(p, index), start,
                       first_mark, first_mark,           index + 1};

    for (; w.end_mark < p->marks.count; w.end_mark++) {
        const struct samp_mark *mark = &p->marks.at[w.end_mark];

        if (mark->time > w.to || (mark->time == w.to && index + 1 < p->runs.count &&
                                  mark->number >= p->runs.at[index + 1].seam))
            break;
    }
    return w;
}

static bool names_seam(const samp_profile *p, const char *text)
{
    struct window whole = whole_of(p);
    size_t mark = text ? find_mark(p, text, &whole) : whole.end_mark;

    return mark < whole.end_mark && samp_is_seam(p->marks.at[mark].text);
}

/* A seam says with which run to start or stop. Anything else is looked up in each run. */
static samp_status find_in_each_run(samp_profile *p, const samp_options *o, windows *kept,
                                    samp_error *err)
{
    bool from_seam = names_seam(p, o->from);
    bool to_seam = names_seam(p, o->to);
    struct window whole = whole_of(p);
    size_t first_mark = 0;

    SAMP_TRY(narrow(p, from_seam ? o->from : NULL, to_seam ? o->to : NULL, &whole, err));
    cut_off_runs(p, &whole);
    for (size_t i = 0; i < p->runs.count; i++) {
        struct window w = window_of_run(p, i, first_mark);

        first_mark = w.end_mark;
        if (p->runs.at[i].state != SAMP_RUN_SAMPLED)
            continue;
        /* The name of a file must not pass for a mark of its run. */
        w.next_mark +=
            w.next_mark < w.end_mark && samp_is_seam(p->marks.at[w.next_mark].text);
        SAMP_TRY(narrow(p, from_seam ? NULL : o->from, to_seam ? NULL : o->to, &w, err));
        SAMP_TRY(samp_allocated(SAMP_PUSH(kept, w), err));
    }
    return SAMP_OK;
}

static samp_status find_in_whole(samp_profile *p, const samp_options *o, windows *kept,
                                 samp_error *err)
{
    struct window whole = whole_of(p);

    SAMP_TRY(narrow(p, o->from, o->to, &whole, err));
    cut_off_runs(p, &whole);
    p->was_cut_whole = true;
    return samp_allocated(SAMP_PUSH(kept, whole), err);
}

/* As they were read, samples weigh 1 each. */
static void drop_samples(samp_profile *p, struct samp_passage piece)
{
    struct samp_node *nodes = p->stacks.nodes.at;

    for (size_t i = piece.first; i < piece.first + piece.count; i++) {
        uint64_t *weight = &nodes[samp_order_node(&p->order, i)].weight;

        /* Another filter may have taken the whole stack. */
        p->total -= *weight > 0;
        *weight -= *weight > 0;
        samp_order_drop(&p->order, i);
    }
}

static bool is_within(const windows *kept, uint64_t time)
{
    size_t rank = SAMP_RANK(kept, time);

    return rank && time < kept->at[rank - 1].to;
}

/* The first time after `time` at which a window opens or closes. */
static uint64_t next_edge(const windows *kept, uint64_t time)
{
    size_t rank = SAMP_RANK(kept, time);

    if (is_within(kept, time))
        return kept->at[rank - 1].to;
    return rank < kept->count ? kept->at[rank].from : UINT64_MAX;
}

static samp_status keep_samples(samp_profile *p, const windows *kept, samp_error *err)
{
    samp_passages all = p->order.passages;
    samp_status status = SAMP_OK;

    p->order.passages = (samp_passages){0};
    for (size_t i = 0; i < all.count; i++) {
        while (status == SAMP_OK && all.at[i].count) {
            struct samp_passage piece =
                samp_passage_cut(&all.at[i], next_edge(kept, all.at[i].time));

            if (is_within(kept, piece.time))
                status = samp_passages_add(&p->order.passages, piece, err);
            else
                drop_samples(p, piece);
        }
    }
    free(all.at);
    return status;
}

/* The seams between windows stay, so that no frame reaches from one to the next. */
static void keep_events(samp_profile *p, const windows *kept, struct window hull)
{
    size_t count = 0;

    for (size_t i = 0; i < p->marks.count; i++) {
        struct samp_mark mark = p->marks.at[i];

        if (is_within(kept, mark.time) ||
            (mark.time >= hull.from && mark.time < hull.to && samp_is_seam(mark.text)))
            p->marks.at[count++] = mark;
    }
    p->marks.count = count;
    count = 0;
    for (size_t i = 0; i < p->overlay_loads.count; i++)
        if (is_within(kept, p->overlay_loads.at[i].time))
            p->overlay_loads.at[count++] = p->overlay_loads.at[i];
    p->overlay_loads.count = count;
}

/* Nothing was measured in a run that has no samples in its window. */
static void find_empty_runs(samp_profile *p)
{
    for (size_t i = 0; i < p->runs.count; i++)
        if (p->runs.at[i].state == SAMP_RUN_SAMPLED)
            p->runs.at[i].state = SAMP_RUN_EMPTY;
    for (size_t i = 0; p->runs.count && i < p->order.passages.count; i++) {
        const struct samp_passage *passage = &p->order.passages.at[i];

        samp_timed_runs_hit(&p->runs, passage->time,
                            passage->time + passage->count * passage->weight);
    }
}

static samp_status keep_time(samp_profile *p, const samp_options *options, windows *kept,
                             samp_error *err)
{
    bool by_run = options->each_run && p->runs.count > 1;
    struct window hull = {0};

    SAMP_TRY((by_run ? find_in_each_run : find_in_whole)(p, options, kept, err));
    if (kept->count)
        hull =
            (struct window){.from = kept->at[0].from, .to = kept->at[kept->count - 1].to};
    SAMP_TRY(keep_samples(p, kept, err));
    keep_events(p, kept, hull);
    if (!p->has_only_slow_frames)
        find_empty_runs(p);
    if (!p->total && !options->allow_empty)
        return samp_fail(err, SAMP_E_NO_DATA,
                         "no samples match that time; the run lasts from 0 to %.3fs",
                         (double)p->duration * p->unit_nanoseconds / 1e9);
    p->duration = SAMP_MIN(p->duration, hull.to);
    p->start = SAMP_MIN(p->duration, SAMP_MAX(p->start, hull.from));
    return SAMP_OK;
}

samp_status samp_filter_time(samp_profile *p, const samp_options *options,
                             samp_error *err)
{
    windows kept = {0};

    if (!p->has_order)
        return samp_fail(err, SAMP_E_NO_DATA,
                         "it has no time order, so --from and --to cannot apply%s",
                         p->lacks & SAMP_NEED_ORDER ? "; read it with \"keep-order\""
                                                    : "");

    samp_status status = keep_time(p, options, &kept, err);

    free(kept.at);
    return status;
}

static samp_status keep_frame_samples(samp_profile *p, const struct samp_frames *frames,
                                      bool only_slow, samp_error *err)
{
    samp_passages all = p->order.passages;
    samp_status status = SAMP_OK;
    uint32_t frame = SAMP_NONE;

    p->order.passages = (samp_passages){0};
    for (size_t i = 0; i < all.count; i++) {
        while (status == SAMP_OK && all.at[i].count) {
            struct samp_passage piece = samp_frames_cut(frames, &all.at[i], &frame);

            if (only_slow ? samp_frame_is_slow(frames, frame) : frame != SAMP_NONE)
                status = samp_passages_add(&p->order.passages, piece, err);
            else
                drop_samples(p, piece);
        }
    }
    free(all.at);
    return status;
}

samp_status samp_filter_to_frames(samp_profile *p, const struct samp_frames *frames,
                                  samp_error *err)
{
    SAMP_TRY(samp_allocated(SAMP_EXTEND(&p->order.dropped, (p->log.end_sample + 7U) / 8),
                            err));
    SAMP_TRY(keep_frame_samples(p, frames, false, err));
    return samp_profile_finish(p, err);
}

static void keep_slow_loads(samp_profile *p, const struct samp_frames *frames)
{
    uint32_t frame = SAMP_NONE;
    size_t kept = 0;

    for (size_t i = 0; i < p->overlay_loads.count; i++) {
        struct samp_passage instant = {
            .time = p->overlay_loads.at[i].time, .weight = 1, .count = 1};

        samp_frames_cut(frames, &instant, &frame);
        if (samp_frame_is_slow(frames, frame))
            p->overlay_loads.at[kept++] = p->overlay_loads.at[i];
    }
    p->overlay_loads.count = kept;
}

static samp_status fail_none_slow(const samp_profile *p, const struct samp_frames *frames,
                                  samp_error *err)
{
    double threshold = frames->threshold * p->unit_nanoseconds / 1e6;
    double worst = (double)frames->worst * p->unit_nanoseconds / 1e6;

    return samp_fail(
        err, SAMP_E_NO_DATA, "no frame is slower than %.6g%s; the worst takes %.4g%s",
        threshold < 1000 ? threshold : threshold / 1000, threshold < 1000 ? "ms" : "s",
        worst < 1000 ? worst : worst / 1000, worst < 1000 ? "ms" : "s");
}

static samp_status keep_slow(samp_profile *p, const samp_options *options,
                             struct samp_frames *frames, samp_error *err)
{
    uint64_t total = p->total;

    SAMP_TRY(samp_frames_require(p, options, frames, err));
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
    struct samp_frames frames = {0};
    samp_status status = keep_slow(p, options, &frames, err);

    samp_frames_free(&frames);
    return status;
}
