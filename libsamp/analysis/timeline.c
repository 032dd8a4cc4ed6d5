/* Dealing out the samples to phases. */
#include "analysis/timeline.h"
#include "analysis/marks.h"

enum {
    DEFAULT_SLICES = 10,
    MOST_SLICES = 100000
};

/* A sample is nearly always in the phase of the one before. Such samples are added up by
 * node, and become heats when the phase changes. */
struct dealer {
    const samp_profile *profile;
    struct samp_timeline *timeline;
    uint32_t phase;
    uint64_t start, end;  /* of that phase; the first and last are open-ended */
    uint64_t *weights;    /* by node */
    samp_indexes weighed; /* the nodes where that is not 0 */
    struct samp_hash heat_index;
};

static bool start_phase(const samp_profile *p, struct samp_timeline *t, uint64_t start,
                        const char *name)
{
    if (t->phases.count)
        t->phases.at[t->phases.count - 1].end = start;
    return SAMP_PUSH(&t->phases, ((struct samp_phase){.start = start,
                                                      .end = SAMP_MAX(p->duration, start),
                                                      .name = name}));
}

static bool make_slices(const samp_profile *p, struct samp_timeline *t)
{
    uint64_t length = p->duration - p->start;
    uint64_t slices =
        SAMP_MAX(SAMP_MIN(t->slices ? t->slices : DEFAULT_SLICES, length), 1U);
    bool good = true;

    for (uint64_t i = 0; good && i < slices; i++)
        good = start_phase(p, t, samp_slice_edge(p->start, length, slices, i), "");
    return good;
}

/* Whether the mark comes in every frame, and so starts no phase: it is the frame mark, or
 * one that marks a part of a frame. */
static bool is_recurring(const struct samp_game_frames *frames, const uint32_t *counts,
                         size_t many, const struct samp_mark *mark)
{
    uint32_t count = counts[samp_string_id(mark->text)];

    return frames->is_evident && !samp_is_run_boundary(mark) &&
           (samp_is_frame_mark(frames, mark) || count >= many);
}

/* Whether frames that start at `mark` belong to the phase that `named` started, which may
 * be NULL. A program's own mark names all that follows it, loading and frames alike. A
 * run boundary only starts a run, so it names frames that follow at once. */
static bool names_frames(const struct samp_mark *named, const struct samp_mark *mark,
                         const struct samp_game_frames *frames)
{
    return named &&
           (!samp_is_run_boundary(named) ||
            (double)(mark->time - named->time) <= SAMP_SLOW_FACTOR * frames->median);
}

static bool make_marked_phases(const samp_profile *p,
                               const struct samp_game_frames *frames,
                               struct samp_timeline *t)
{
    uint32_t *counts = samp_marks_count(p);
    bool good = counts && (p->marks.at[0].time <= p->start ||
                           start_phase(p, t, p->start, "[start]"));
    const struct samp_mark *named = NULL;
    const size_t many = samp_many_marks(p);
    bool in_frames = false;

    for (size_t i = 0; good && i < p->marks.count; i++) {
        const struct samp_mark *mark = &p->marks.at[i];

        if (!is_recurring(frames, counts, many, mark)) {
            good = start_phase(p, t, mark->time, mark->text);
            named = mark;
            in_frames = false;
        } else if (!in_frames) {
            if (!names_frames(named, mark, frames))
                good = start_phase(p, t, mark->time, "[frames]");
            in_frames = true;
        }
    }
    free(counts);
    return good;
}

/* Counts each frame for the phase that its middle falls in. A level's last frame lasts
 * until the next level has loaded, and so counts for the level whose loading took the
 * time. */
static void count_frames(const struct samp_game_frames *frames, struct samp_timeline *t)
{
    struct samp_phase *phase = t->phases.at;

    for (size_t i = 0; frames->is_evident && i < frames->list.count; i++) {
        const struct samp_game_frame *frame = &frames->list.at[i];

        while (phase + 1 < t->phases.at + t->phases.count &&
               phase[1].start <= frame->start + frame->length / 2)
            phase++;
        phase->frames++;
        phase->slow_frames += samp_game_frame_is_slow(frames, i);
        phase->worst_frame = SAMP_MAX(phase->worst_frame, frame->length);
    }
}

static samp_status make_phases(const samp_profile *p, struct samp_timeline *t,
                               samp_error *err)
{
    struct samp_game_frames frames = {0};
    samp_status status = samp_game_frames_find(p, t->options, &frames, err);

    if (status == SAMP_OK)
        status = samp_allocated(t->slices || !p->marks.count
                                    ? make_slices(p, t)
                                    : make_marked_phases(p, &frames, t),
                                err);
    if (status == SAMP_OK)
        count_frames(&frames, t);
    samp_game_frames_free(&frames);
    return status;
}

static void enter_phase(struct dealer *d, uint64_t time)
{
    const struct samp_timeline *t = d->timeline;
    size_t next = SAMP_MAX(SAMP_RANK(&t->phases, time), (size_t)1);

    d->phase = (uint32_t)next - 1;
    d->start = d->phase ? t->phases.at[d->phase].start : 0;
    d->end = next < t->phases.count ? t->phases.at[next].start : UINT64_MAX;
}

static bool leave_phase(struct dealer *d)
{
    struct samp_timeline *t = d->timeline;

    while (d->weighed.count) {
        uint32_t node = d->weighed.at[--d->weighed.count];
        uint32_t function =
            d->profile->shared.function_of.at[d->profile->stacks.nodes.at[node].item];
        uint32_t heat =
            samp_hash_number(&d->heat_index, samp_pair_key(d->phase, function));

        if (!SAMP_ENTER(&t->heats, heat, ((struct samp_heat){d->phase, function, 0})))
            return false;
        t->heats.at[heat].weight += d->weights[node];
        d->weights[node] = 0;
    }
    return true;
}

static inline void weigh(struct dealer *d, uint32_t node, uint64_t weight)
{
    if (!d->weights[node])
        d->weighed.at[d->weighed.count++] = node;
    d->weights[node] += weight;
}

/* For a sample that is not wholly in the current phase. */
static bool deal_across(struct dealer *d, uint32_t node, uint64_t time, uint64_t end)
{
    for (; time < end; time = d->end) {
        if (!leave_phase(d))
            return false;
        enter_phase(d, time);
        weigh(d, node, SAMP_MIN(end, d->end) - time);
    }
    return true;
}

static bool deal_sample_range(struct dealer *d, struct samp_sample_range left)
{
    const struct samp_order *order = &d->profile->order;
    const struct samp_node *nodes = d->profile->stacks.nodes.at;

    while (left.count) {
        bool is_inside = left.time >= d->start && left.time < d->end;
        uint32_t whole =
            is_inside ? (uint32_t)SAMP_MIN((d->end - left.time) / left.weight, left.count)
                      : 0;
        struct samp_sample_range piece =
            samp_sample_range_take(&left, SAMP_MAX(whole, 1U));

        for (size_t i = piece.first; i < piece.first + piece.count; i++) {
            uint32_t node = samp_order_node(order, i);

            if (whole && nodes[node].weight)
                weigh(d, node, piece.weight);
            else if (nodes[node].weight &&
                     !deal_across(d, node, piece.time, piece.time + piece.weight))
                return false;
        }
    }
    return true;
}

static bool deal_all(const samp_profile *p, struct samp_timeline *t)
{
    struct dealer d = {.profile = p,
                       .timeline = t,
                       .weights = samp_zeroed(p->stacks.nodes.count, sizeof *d.weights)};
    bool good = d.weights && SAMP_RESERVE(&d.weighed, p->stacks.nodes.count);

    for (size_t i = 0; good && i < p->order.sample_ranges.count; i++)
        good = deal_sample_range(&d, p->order.sample_ranges.at[i]);
    good = good && leave_phase(&d);
    samp_hash_free(&d.heat_index);
    free(d.weights);
    free(d.weighed.at);
    return good;
}

static int by_phase_and_heat(const void *left, const void *right)
{
    const struct samp_heat *a = left;
    const struct samp_heat *b = right;

    if (a->phase != b->phase)
        return SAMP_ORDER(a->phase, b->phase);
    return a->weight != b->weight ? SAMP_ORDER(b->weight, a->weight)
                                  : SAMP_ORDER(a->function, b->function);
}

static void keep_hottest(struct samp_timeline *t)
{
    size_t kept = 0;

    SAMP_SORT(&t->heats, by_phase_and_heat);
    for (size_t i = 0, rank = 0; i < t->heats.count; i++, rank++) {
        struct samp_heat heat = t->heats.at[i];

        rank = t->phases.at[heat.phase].weight ? rank : 0;
        t->phases.at[heat.phase].weight += heat.weight;
        if (!t->limit || rank < t->limit)
            t->heats.at[kept++] = heat;
    }
    t->heats.count = kept;
}

static bool count_overlays(const samp_profile *p, struct samp_timeline *t)
{
    for (size_t i = 0; i < p->overlay_loads.count; i++) {
        const struct samp_overlay_load *load = &p->overlay_loads.at[i];

        if (!SAMP_EXTEND(&t->overlays, load->section + 1U))
            return false;
        t->overlays.at[load->section].loads++;
        t->overlays.at[load->section].returns += load->by_return;
    }
    struct samp_section_use *uses = t->overlays.at;
    size_t count = t->overlays.count;
    for (size_t i = 0; count && i < p->stacks.nodes.count; i++) {
        const struct samp_node *node = &p->stacks.nodes.at[i];
        size_t section =
            node->weight ? p->shared.locations.at[node->item].link.section : count;

        if (section < count) {
            uses[section].weight += node->weight;
            uses[section].module = samp_function_at(p, node->item)->module;
        }
    }
    t->overlays.count = 0;
    for (size_t i = 1; i < count; i++) {
        uses[i].section = i;
        uses[i].module = uses[i].module ? uses[i].module : "";
        if (uses[i].loads)
            uses[t->overlays.count++] = uses[i];
    }
    return true;
}

samp_status samp_timeline_make(const samp_profile *p, struct samp_timeline *t,
                               samp_error *err)
{
    if (t->slices > MOST_SLICES)
        return samp_fail(err, SAMP_E_USAGE, "--slices takes at most %d", MOST_SLICES);
    if (!samp_has_true_order(p))
        return samp_fail(err, SAMP_E_NO_DATA,
                         "it has no time order, so there is no timeline");
    SAMP_TRY(make_phases(p, t, err));
    SAMP_TRY(samp_allocated(deal_all(p, t) && count_overlays(p, t), err));
    keep_hottest(t);
    return SAMP_OK;
}

void samp_timeline_free(struct samp_timeline *t)
{
    free(t->phases.at);
    free(t->heats.at);
    free(t->overlays.at);
}
