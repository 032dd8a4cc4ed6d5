/* Writing a data set that kPrf2Read can both dump and report on. */
#include "kprf/set.h"

#include "base/number.h"
#include "base/output.h"

struct kprf_writer {
    const samp_kprf *set;
    samp_output *output;
    uint64_t offset;
    uint32_t *segment_offsets;
};

static void put_bytes(struct kprf_writer *w, const void *data, size_t size)
{
    samp_write(w->output, data, size);
    w->offset += size;
}

static void put(struct kprf_writer *w, uint64_t value, size_t width)
{
    uint8_t bytes[8];

    samp_store_uint(bytes, value, width, false);
    put_bytes(w, bytes, width);
}

static void pad_to(struct kprf_writer *w, uint64_t offset)
{
    static const uint8_t zeros[256] = {0};

    while (w->offset < offset)
        put_bytes(w, zeros, (size_t)SAMP_MIN(offset - w->offset, sizeof zeros));
}

static void put_extent(struct kprf_writer *w, const samp_kprf_extent *extent)
{
    put(w, extent->capacity, 4);
    put(w, extent->used, 4);
    put(w, extent->offset, 4);
}

static void put_header(struct kprf_writer *w, const samp_kprf_header *h)
{
    put(w, h->magic, 4);
    put(w, h->bits, 4);
    put(w, h->base, 8);
    put(w, h->size, 4);
    put(w, h->allocated, 4);
    put_extent(w, &h->functions);
    put(w, h->functions.record_size, 4);
    put_extent(w, &h->segments);
    put_extent(w, &h->threads);
    put(w, h->threads.record_size, 4);
    pad_to(w, w->offset + 20); /* no stacks */
    put(w, h->command_line_offset, 4);
    put(w, h->command_line ? h->command_line_length : 0, 4);
}

static void put_times(struct kprf_writer *w, const samp_kprf_times *times)
{
    /* kProfiler's minimum of UINT64_MAX means "no finished call". It is written as 0,
     * since kPrf2Read would print it as a meaningless share. */
    put(w, times->min == UINT64_MAX ? 0 : times->min, 8);
    put(w, times->max, 8);
    put(w, times->sum, 8);
}

static void put_function(struct kprf_writer *w, const samp_kprf_function *f)
{
    size_t pointer = samp_kprf_pointer_size(w->set);

    put(w, f->address, pointer);
    put(w, f->segment == SAMP_KPRF_NO_SEGMENT ? 0 : w->segment_offsets[f->segment],
        pointer);
    put(w, f->calls ? f->calls : 1, 8);
    put(w, f->calls_made, 8);
    put_times(w, &f->total);
    put_times(w, &f->self);
}

static void put_segment(struct kprf_writer *w, const samp_kprf_segment *segment)
{
    size_t length = strlen(segment->path);
    uint64_t end = w->offset + samp_kprf_segment_size(w->set, length);

    put(w, segment->base, samp_kprf_pointer_size(w->set));
    put(w, segment->last_byte, samp_kprf_pointer_size(w->set));
    put(w, segment->number, 4);
    put(w, segment->loaded, 2);
    put(w, length, 2);
    put_bytes(w, segment->path, length);
    pad_to(w, end);
}

static void put_thread(struct kprf_writer *w, const samp_kprf_thread *t)
{
    const uint64_t counts[] = {t->calls,      t->overflows,      t->stack_switch_rejects,
                               t->unwinds,    t->profiled_ticks, t->overhead_ticks,
                               t->sleep_ticks};
    uint64_t start = w->offset;

    put(w, t->id, 8);
    put_bytes(w, t->name, SAMP_MIN(strlen(t->name), (size_t)31));
    pad_to(w, start + 40);
    put(w, SAMP_KPRF_TERMINATED, 4);
    put(w, SAMP_KPRF_TERMINATED, 4); /* as the producer leaves Reserved0 */
    put(w, t->stack_base, samp_kprf_pointer_size(w->set));
    put(w, t->max_stack, samp_kprf_pointer_size(w->set));
    for (size_t i = 0; i < SAMP_COUNT(counts); i++)
        put(w, counts[i], 8);
    pad_to(w, start + w->set->header.threads.record_size);
}

/* The first thread, with whatever it takes to keep the report's divisors from zero. */
static samp_kprf_thread first_thread(const samp_kprf *set)
{
    samp_kprf_thread first =
        set->threads.count ? set->threads.at[0] : (samp_kprf_thread){.id = 1};
    uint64_t calls = 0;
    uint64_t ticks = 0;
    uint64_t function_calls = 0;
    uint64_t function_ticks = 0;

    for (size_t i = 0; i < set->threads.count; i++) {
        calls += set->threads.at[i].calls;
        ticks += set->threads.at[i].profiled_ticks;
    }
    for (size_t i = 0; i < set->functions.count; i++) {
        function_calls += set->functions.at[i].calls;
        function_ticks += set->functions.at[i].self.sum;
    }
    if (!calls)
        first.calls += function_calls ? function_calls : 1;
    if (!ticks && set->functions.count)
        first.profiled_ticks += function_ticks ? function_ticks : 1;
    return first;
}

static void put_tables(struct kprf_writer *w, const uint32_t *lookup)
{
    const samp_kprf *set = w->set;
    const samp_kprf_header *h = &set->header;
    samp_kprf_thread first = first_thread(set);

    put_header(w, h);
    for (size_t i = 0; i < set->functions.count; i++)
        put(w, lookup[i], 4);
    pad_to(w, h->functions.offset);
    for (size_t i = 0; i < set->functions.count; i++)
        put_function(w, &set->functions.at[i]);
    pad_to(w, h->segments.offset);
    for (size_t i = 0; i < set->segments.count; i++)
        put_segment(w, &set->segments.at[i]);
    pad_to(w, h->threads.offset);
    put_thread(w, &first);
    for (size_t i = 1; i < set->threads.count; i++)
        put_thread(w, &set->threads.at[i]);
    pad_to(w, h->command_line_offset);
    if (h->command_line)
        put_bytes(w, h->command_line, strlen(h->command_line));
    pad_to(w, h->size);
}

/* The share arithmetic of kPrf2Read's report wraps above a thousandth of 2^64. */
static bool is_reportable(const samp_kprf *set)
{
    uint64_t most = 0;
    uint64_t all_threads = 0;

    for (size_t i = 0; i < set->functions.count; i++) {
        const samp_kprf_function *f = &set->functions.at[i];

        most = SAMP_MAX(most, SAMP_MAX(SAMP_MAX(f->calls, f->calls_made),
                                       SAMP_MAX(f->total.sum, f->self.sum)));
    }
    for (size_t i = 0; i < set->threads.count; i++)
        all_threads =
            samp_add_capped(all_threads, SAMP_MAX(set->threads.at[i].profiled_ticks,
                                                  set->threads.at[i].calls));
    return SAMP_MAX(most, all_threads) <= UINT64_MAX / 1000;
}

samp_status samp_kprf_write(samp_kprf *set, samp_output *output, samp_error *err)
{
    struct kprf_writer w = {.set = set, .output = output};
    size_t count;

    SAMP_TRY(samp_kprf_begin_change(set, err));
    if (!is_reportable(set))
        return samp_fail(err, SAMP_E_LIMIT,
                         "a time or count would overflow what kPrf2Read can report on");
    if (!(w.segment_offsets =
              samp_zeroed(set->segments.count, sizeof *w.segment_offsets)))
        return samp_no_memory(err);
    uint64_t offset = set->header.segments.offset;
    for (size_t i = 0; i < set->segments.count; i++) {
        w.segment_offsets[i] = (uint32_t)offset;
        offset += samp_kprf_segment_size(set, strlen(set->segments.at[i].path));
    }
    put_tables(&w, samp_kprf_lookup_table(set, &count));
    free(w.segment_offsets);
    return samp_output_status(output, err);
}
