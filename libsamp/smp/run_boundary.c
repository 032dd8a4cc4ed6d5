/* Telling the run boundaries of a file without RUN blocks from a program's own marks. */
#include "smp/run_boundary.h"

#include "base/limits.h"

enum {
    /* smprec has never put more into a block, and a merge fills its blocks. */
    MOST_SMPREC_SAMPLES = 256,
    FIRST_LOOK = 1 << 18
};

/* The name of the file; NULL if the text is not of that form. */
static const char *name_in(const char *text)
{
    struct samp_span rest = samp_span_of(text);
    uint64_t number;

    return samp_span_skip(&rest, "run ") && samp_span_number(&rest, 10, &number) &&
                   number > 1 && samp_span_skip(&rest, ": ")
               ? rest.at
               : NULL;
}

bool samp_looks_like_run_boundary(const char *text)
{
    return name_in(text) != NULL;
}

static bool is_name_of_profile(const char *name)
{
    static const char *const endings[] = {".smp", ".gz",  ".folded", ".igprof", ".kprf2",
                                          ".dat", ".prf", ".pb",     ".pprof",  ".txt"};

    for (size_t i = 0; i < SAMP_COUNT(endings); i++)
        if (samp_span_ends_nocase(samp_span_of(name), endings[i]))
            return true;
    return strcmp(name, "standard input") == 0;
}

/* Notes a mark, and returns whether it may be a run boundary. A boundary has no address,
 * whereas Watcom's samplers give each mark that of its caller. It must also name a
 * profile, or stand right after the samples so far, as a merge wrote it. The name is
 * needed for the boundaries of an input that was merged itself, which stand like a
 * program's marks. */
static bool feed_mark(struct samp_old_boundaries *s, uint32_t tick,
                      const samp_mark_body *mark)
{
    const char *name = samp_pack_address(mark->address) ? NULL : name_in(mark->text);

    if (!name || !(is_name_of_profile(name) ||
                   (tick && tick == s->samples_end && !strchr(name, ' '))))
        return false;
    s->mark_tick = tick;
    s->mark_waits = true;
    return true;
}

/* Whether the latest mark stands where a merge would have put it: no samples lie across
 * it, or it comes before samples that ended long before its tick, as a conversion wrote
 * all marks first. This decides for runs with several threads or with gaps, whose blocks
 * are short whoever wrote them. */
static bool mark_stands_like_boundary(const struct samp_old_boundaries *s, uint32_t tick,
                                      size_t count)
{
    if (s->samples_end)
        return s->samples_end <= s->mark_tick && s->mark_tick <= tick;
    return !s->has_candidates && s->mark_tick > (uint64_t)tick + count;
}

static void feed_samples(struct samp_old_boundaries *s, uint32_t tick, uint16_t thread,
                         size_t count, size_t stack_bytes)
{
    bool is_known = s->is_merged || s->is_recording;
    bool could_be_joined =
        tick && tick == s->next_tick && thread == s->thread && tick != s->mark_tick;

    s->is_recording |= !is_known && could_be_joined;
    s->is_merged |= !s->is_recording && count > MOST_SMPREC_SAMPLES;
    s->seems_merged |= s->mark_waits && mark_stands_like_boundary(s, tick, count);
    s->mark_waits = false;
    s->samples_end = SAMP_MAX(s->samples_end, (uint64_t)tick + count);
    s->next_tick = stack_bytes < SAMP_MAX_BLOCK / 2 ? (uint64_t)tick + count : 0;
    s->thread = thread;
}

/* `next` is the block after it. */
static void feed_raw(struct samp_old_boundaries *s, struct samp_raw_block raw,
                     struct samp_raw_block next)
{
    if (raw.kind == SAMP_MARK) {
        samp_mark_body mark = {
            .address = {samp_take_u32(&raw.body), samp_u16_at(&raw.body, 4)}};

        samp_seek(&raw.body, 8);
        mark.text = samp_take_cstr(&raw.body).at;
        feed_mark(s, raw.tick, &mark);
    } else if (raw.kind == SAMP_SAMPLES) {
        s->has_candidates |= next.kind == SAMP_CANDIDATES;
        feed_samples(s, raw.tick, samp_u16_at(&raw.body, 0),
                     raw.body.size / SAMP_ADDRESS_SIZE,
                     samp_kind_has_stacks(next.kind) ? next.length : 0);
    }
}

static struct samp_old_boundaries feed_ahead(struct samp_old_boundaries s,
                                             const struct samp_cursor *ahead)
{
    struct samp_raw_block raw = samp_block_at(ahead, 0);

    for (size_t offset = 0; !s.is_merged && !s.is_recording && !raw.body.overrun &&
                            !samp_block_fault(&raw);) {
        struct samp_raw_block next = samp_block_at(ahead, offset += raw.length);

        feed_raw(&s, raw, next);
        raw = next;
    }
    return s;
}

/* Whether smprec wrote the file, or a merge. Both write the same INFO. */
static samp_status find_writer(struct samp_old_boundaries *s, samp_reader *reader,
                               samp_error *err)
{
    for (size_t size = FIRST_LOOK; !s->is_merged && !s->is_recording; size *= 2) {
        struct samp_cursor ahead;

        SAMP_TRY(samp_reader_look(reader, size, &ahead, err));

        struct samp_old_boundaries later = feed_ahead(*s, &ahead);
        bool is_last = ahead.size < size || size >= SAMP_MAX_BATCH;

        s->is_merged =
            later.is_merged || (is_last && !later.is_recording && later.seems_merged);
        s->is_recording = !s->is_merged && (is_last || later.is_recording);
    }
    return SAMP_OK;
}

samp_status samp_old_boundaries_feed(struct samp_old_boundaries *s, samp_reader *reader,
                                     const struct samp_step *step, bool *is_boundary,
                                     samp_error *err)
{
    const samp_block *block = step->block;

    *is_boundary = false;
    if (block->kind == SAMP_SAMPLES) {
        s->has_candidates |= step->scans != NULL;
        feed_samples(s, block->tick, block->as.samples.thread, block->as.samples.count,
                     step->scans || step->changes ? reader->block.length : 0);
    } else if (block->kind == SAMP_MARK && feed_mark(s, block->tick, &block->as.mark)) {
        SAMP_TRY(find_writer(s, reader, err));
        *is_boundary = s->is_merged;
    }
    return SAMP_OK;
}
