/* Reading a data set. It is a memory image, so the header's offsets are followed and
 * nothing is assumed about where tables lie. */
#include "kprf/set.h"

#include "base/limits.h"
#include "base/number.h"

#include <inttypes.h>

struct layout {
    const char *name;
    uint32_t bits, function_size, thread_size, frame_size;
    uint32_t thread_counts; /* the offset of cCalls in a thread */
};

static const struct layout layouts[] = {
    {"64", 64, 80, 128, 72, 64},   {"32/8", 32, 72, 120, 64, 56},
    {"32/4", 32, 72, 116, 64, 56}, {"16/8", 16, 72, 120, 64, 56},
    {"16/4", 16, 72, 112, 64, 52},
};

struct kprf_reader {
    samp_kprf *set;
    struct samp_cursor file;
    const struct layout *layout;
    struct samp_hash segment_at; /* by file offset */
};

bool samp_kprf_recognise(const samp_input *input, struct samp_cursor head)
{
    (void)input;
    return samp_take_u32(&head) == SAMP_KPRF_MAGIC;
}

static uint64_t take_u64(struct samp_cursor *c)
{
    return samp_take_le(c, 8);
}

static uint64_t take_pointer(const struct kprf_reader *r, struct samp_cursor *c)
{
    return samp_take_le(c, samp_kprf_pointer_size(r->set));
}

static samp_kprf_extent take_extent(struct samp_cursor *c, bool has_record_size)
{
    samp_kprf_extent extent = {.capacity = samp_take_u32(c)};

    extent.used = samp_take_u32(c);
    extent.offset = samp_take_u32(c);
    extent.record_size = has_record_size ? samp_take_u32(c) : 0;
    return extent;
}

static samp_status read_header(struct kprf_reader *r, struct samp_cursor c,
                               samp_error *err)
{
    samp_kprf_header *h = &r->set->header;

    if ((h->magic = samp_take_u32(&c)) != SAMP_KPRF_MAGIC)
        return samp_fail_at(err, SAMP_E_FORMAT, 0, "not a kProfiler data set");
    h->bits = samp_take_u32(&c);
    h->base = take_u64(&c);
    h->size = samp_take_u32(&c);
    h->allocated = samp_take_u32(&c);
    h->functions = take_extent(&c, true);
    h->segments = take_extent(&c, false);
    h->threads = take_extent(&c, true);
    h->stacks = take_extent(&c, true);
    h->max_frames = samp_take_u32(&c);
    h->command_line_offset = samp_take_u32(&c);
    h->command_line_length = samp_take_u32(&c);
    if (c.overrun)
        return samp_fail_at(err, SAMP_E_DAMAGED, c.size,
                            "the file ends inside the header");
    for (size_t i = 0; i < SAMP_COUNT(layouts); i++)
        if (layouts[i].bits == h->bits &&
            layouts[i].thread_size == h->threads.record_size &&
            layouts[i].function_size == h->functions.record_size)
            r->layout = &layouts[i];
    if (!r->layout)
        return samp_fail_at(err, SAMP_E_UNSUPPORTED, 4,
                            "unknown layout: %" PRIu32 " bits, functions of %" PRIu32
                            " bytes, threads of %" PRIu32,
                            h->bits, h->functions.record_size, h->threads.record_size);
    h->layout = r->layout->name;
    h->base &= samp_kprf_address_mask(r->set);
    return SAMP_OK;
}

/* A cursor over `count` records of a table, whose extent is at `field` in the header. */
static samp_status find_table(const struct kprf_reader *r, const samp_kprf_extent *extent,
                              uint32_t count, unsigned field, const char *what,
                              struct samp_cursor *table, samp_error *err)
{
    uint64_t size = (uint64_t)count * (extent->record_size ? extent->record_size : 1);

    if (extent->used > extent->capacity)
        return samp_fail_at(err, SAMP_E_DAMAGED, field + 4,
                            "the header claims %" PRIu32
                            " %s, but room for only %" PRIu32,
                            extent->used, what, extent->capacity);
    *table = samp_slice(&r->file, count ? extent->offset : 0, size);
    if (table->overrun || (count && extent->offset < SAMP_KPRF_HEADER_SIZE))
        return samp_fail_at(err, SAMP_E_DAMAGED, field + 8,
                            "the header claims %" PRIu32 " %s at offset 0x%" PRIx32
                            ", where the file does not have them",
                            count, what, extent->offset);
    return SAMP_OK;
}

static samp_status grown(const struct kprf_reader *r, bool allocated, samp_error *err)
{
    return allocated ? samp_kprf_check_limits(r->set, err) : samp_no_memory(err);
}

static samp_status read_segment(struct kprf_reader *r, struct samp_cursor *c,
                                samp_error *err)
{
    samp_kprf *set = r->set;
    size_t start = c->pos;
    samp_kprf_segment segment = {.offset = set->header.segments.offset + (uint32_t)start};

    segment.base = take_pointer(r, c);
    segment.last_byte = take_pointer(r, c);
    segment.number = samp_take_u32(c);
    segment.loaded = samp_take_u16(c);
    size_t length = samp_take_u16(c);
    struct samp_span path = samp_take_cstr(c);
    samp_seek(c, start + samp_kprf_segment_size(set, length));
    if (c->overrun || path.size != length)
        return samp_fail_at(err, SAMP_E_DAMAGED, segment.offset,
                            "the module segment's path does not end where it should");
    segment.path = samp_intern(&set->strings, path);
    return grown(
        r,
        samp_hash_put(&r->segment_at, segment.offset, (uint32_t)set->segments.count) &&
            SAMP_PUSH(&set->segments, segment),
        err);
}

static samp_status read_segments(struct kprf_reader *r, samp_error *err)
{
    const samp_kprf_extent *extent = &r->set->header.segments;
    struct samp_cursor c;

    SAMP_TRY(
        find_table(r, extent, extent->used, 40, "bytes of module segments", &c, err));
    while (samp_left(&c))
        SAMP_TRY(read_segment(r, &c, err));
    return SAMP_OK;
}

static samp_kprf_times take_times(struct samp_cursor *c)
{
    samp_kprf_times times = {.min = take_u64(c)};

    times.max = take_u64(c);
    times.sum = take_u64(c);
    return times;
}

static samp_status read_function(struct kprf_reader *r, struct samp_cursor c,
                                 uint64_t offset, samp_error *err)
{
    samp_kprf_function function = {.address = take_pointer(r, &c)};

    samp_seek(&c, samp_align_up(c.pos, 4));
    uint32_t segment_offset = samp_take_u32(&c);
    function.segment = samp_hash_get(&r->segment_at, segment_offset);
    if (segment_offset && function.segment == SAMP_NONE)
        return samp_fail_at(err, SAMP_E_DAMAGED, offset,
                            "the function's module segment, 0x%" PRIx32
                            ", does not exist",
                            segment_offset);
    samp_seek(&c, samp_align_up(c.pos, 8));
    function.calls = take_u64(&c);
    function.calls_made = take_u64(&c);
    function.total = take_times(&c);
    function.self = take_times(&c);
    return grown(r, SAMP_PUSH(&r->set->functions, function), err);
}

static samp_status read_functions(struct kprf_reader *r, samp_error *err)
{
    const samp_kprf_extent *extent = &r->set->header.functions;
    struct samp_cursor lookup = samp_slice_from(&r->file, SAMP_KPRF_HEADER_SIZE);
    struct samp_cursor c;

    SAMP_TRY(find_table(r, extent, extent->used, 24, "functions", &c, err));
    while (samp_left(&c)) {
        uint64_t offset = extent->offset + c.pos;
        uint32_t index = samp_take_u32(&lookup);

        if (index >= extent->used)
            return samp_fail_at(err, SAMP_E_DAMAGED,
                                SAMP_KPRF_HEADER_SIZE + lookup.pos - 4,
                                "the lookup table names function %" PRIu32 " of %" PRIu32,
                                index, extent->used);
        SAMP_TRY(samp_allocated(SAMP_PUSH(&r->set->lookup, index), err));
        SAMP_TRY(read_function(r, samp_take_slice(&c, extent->record_size), offset, err));
    }
    return SAMP_OK;
}

static samp_kprf_thread decode_thread(const struct kprf_reader *r, struct samp_cursor c)
{
    samp_kprf_thread thread = {.id = take_u64(&c)};
    struct samp_span name = samp_take_text(&c, sizeof thread.name - 1);

    memcpy(thread.name, name.at, name.size);
    thread.state = samp_take_u32(&c);
    thread.reserved = samp_take_u32(&c);
    thread.stack_base = take_pointer(r, &c);
    thread.max_stack = take_pointer(r, &c);
    samp_seek(&c, r->layout->thread_counts);
    thread.calls = take_u64(&c);
    thread.overflows = take_u64(&c);
    thread.stack_switch_rejects = take_u64(&c);
    thread.unwinds = take_u64(&c);
    thread.profiled_ticks = take_u64(&c);
    thread.overhead_ticks = take_u64(&c);
    thread.sleep_ticks = take_u64(&c);
    thread.stack_offset = samp_take_u32(&c);
    return thread;
}

static samp_status read_threads(struct kprf_reader *r, samp_error *err)
{
    const samp_kprf_extent *extent = &r->set->header.threads;
    struct samp_cursor c;

    SAMP_TRY(find_table(r, extent, extent->used, 52, "threads", &c, err));
    while (samp_left(&c)) {
        uint64_t offset = extent->offset + c.pos;
        samp_kprf_thread thread =
            decode_thread(r, samp_take_slice(&c, extent->record_size));

        if (thread.state < 1 || thread.state > SAMP_KPRF_TERMINATED)
            return samp_fail_at(err, SAMP_E_DAMAGED, offset,
                                "the thread has the impossible state %" PRIu32,
                                thread.state);
        SAMP_TRY(grown(r, SAMP_PUSH(&r->set->threads, thread), err));
    }
    return SAMP_OK;
}

static samp_kprf_frame decode_frame(const struct kprf_reader *r, struct samp_cursor c)
{
    samp_kprf_frame frame = {.overhead_ticks = take_u64(&c)};

    frame.current_overhead_ticks = take_u64(&c);
    frame.sleep_ticks = take_u64(&c);
    frame.start = take_u64(&c);
    frame.self_ticks = take_u64(&c);
    frame.self_start = take_u64(&c);
    frame.calls_made = take_u64(&c);
    frame.frame_pointer = take_pointer(r, &c);
    samp_seek(&c, samp_align_up(c.pos, 4));
    frame.function_offset = samp_take_u32(&c);
    return frame;
}

static samp_status read_stack(struct kprf_reader *r, struct samp_cursor c,
                              uint32_t offset, samp_error *err)
{
    samp_kprf_stack stack = {.offset = offset, .thread_offset = samp_take_u32(&c)};

    stack.depth = samp_take_u32(&c);
    if (c.overrun || stack.depth > samp_left(&c) / r->layout->frame_size)
        return samp_fail_at(err, SAMP_E_DAMAGED, offset,
                            "the stack has more frames than room");
    for (uint32_t i = 0; i < stack.depth; i++) {
        samp_kprf_frame frame =
            decode_frame(r, samp_take_slice(&c, r->layout->frame_size));

        SAMP_TRY(grown(r, SAMP_PUSH(&r->set->frames, frame), err));
    }
    return grown(r, SAMP_PUSH(&r->set->stacks, stack), err);
}

static samp_status read_stacks(struct kprf_reader *r, samp_error *err)
{
    samp_kprf *set = r->set;
    const samp_kprf_extent *extent = &set->header.stacks;
    struct samp_cursor c;

    /* The slots in use need not be the first ones. */
    SAMP_TRY(find_table(r, extent, extent->offset ? extent->capacity : 0, 68, "stacks",
                        &c, err));
    while (samp_left(&c)) {
        uint32_t offset = extent->offset + (uint32_t)c.pos;

        SAMP_TRY(read_stack(r, samp_take_slice(&c, extent->record_size), offset, err));
    }
    for (size_t i = 0, first = 0; i < set->stacks.count && set->frames.at; i++) {
        set->stacks.at[i].frames = set->frames.at + first;
        first += set->stacks.at[i].depth;
    }
    return SAMP_OK;
}

static samp_status read_command_line(struct kprf_reader *r, samp_error *err)
{
    samp_kprf_header *h = &r->set->header;
    struct samp_cursor c =
        samp_slice(&r->file, h->command_line_offset, h->command_line_length + 1ULL);
    struct samp_span text = samp_take_cstr(&c);

    if (!h->command_line_offset)
        return SAMP_OK;
    if (c.overrun)
        return samp_fail_at(err, SAMP_E_DAMAGED, h->command_line_offset,
                            "the command line does not end where it should");
    SAMP_TRY(samp_check_bytes(text.size, SAMP_MAX_LINE, "the command's words", err));
    h->command_line = samp_intern(&r->set->strings, text);
    return SAMP_OK;
}

static samp_status read_all(struct kprf_reader *r, samp_input *input, samp_error *err)
{
    samp_kprf_header *h = &r->set->header;

    /* The header is checked before the rest is read, so that a large file of another kind
     * is refused quickly. */
    SAMP_TRY(samp_input_peek(input, SAMP_KPRF_HEADER_SIZE, &r->file, err));
    SAMP_TRY(read_header(r, r->file, err));
    SAMP_TRY(samp_input_whole(input, &r->file, err));
    h->file_size = r->file.size;
    if (h->size > h->file_size)
        return samp_fail_at(err, SAMP_E_DAMAGED, h->file_size,
                            "the file ends here, but the data set has %" PRIu32 " bytes",
                            h->size);
    SAMP_TRY(read_segments(r, err));
    SAMP_TRY(read_functions(r, err));
    SAMP_TRY(read_threads(r, err));
    SAMP_TRY(read_stacks(r, err));
    SAMP_TRY(read_command_line(r, err));
    return samp_allocated(!r->set->strings.failed, err);
}

samp_status samp_kprf_read(samp_input *input, const samp_options *options,
                           samp_kprf **out, samp_error *err)
{
    struct kprf_reader r = {.set = calloc(1, sizeof *r.set)};
    samp_status status =
        r.set ? samp_input_start(input, options, err) : samp_no_memory(err);

    if (status == SAMP_OK)
        status = read_all(&r, input, err);
    samp_input_rest(input);
    samp_hash_free(&r.segment_at);
    *out = status == SAMP_OK ? r.set : NULL;
    if (status != SAMP_OK)
        samp_kprf_free(r.set);
    return samp_blame(status, samp_input_name(input), err);
}
