/* Looking at a data set, and building one. */
#include "kprf/set.h"

#include "base/limits.h"
#include "base/number.h"

#include <inttypes.h>

enum {
    SECTION_ALIGNMENT = 32
};

samp_status samp_kprf_new(unsigned bits, samp_kprf **out, samp_error *err)
{
    *out = NULL;
    if (bits != 32 && bits != 64)
        return samp_fail(err, SAMP_E_USAGE, "a new data set has 32 or 64 bits, not %u",
                         bits);
    if (!(*out = calloc(1, sizeof **out)))
        return samp_no_memory(err);
    (*out)->header.bits = bits;
    /* With nothing in the set, this cannot fail. */
    return samp_kprf_begin_change(*out, err);
}

void samp_kprf_free(samp_kprf *set)
{
    if (!set)
        return;
    samp_pool_free(&set->strings);
    samp_pool_free(&set->segment_keys);
    samp_hash_free(&set->function_at);
    free(set->segments.at);
    free(set->functions.at);
    free(set->lookup.at);
    free(set->threads.at);
    free(set->stacks.at);
    free(set->frames.at);
    free(set->segment_of_key.at);
    free(set->sorted.at);
    free(set);
}

const samp_kprf_header *samp_kprf_get_header(const samp_kprf *set)
{
    return &set->header;
}

const samp_kprf_segment *samp_kprf_segments(const samp_kprf *set, size_t *count)
{
    *count = set->segments.count;
    return set->segments.at;
}

const samp_kprf_function *samp_kprf_functions(const samp_kprf *set, size_t *count)
{
    *count = set->functions.count;
    return set->functions.at;
}

const samp_kprf_thread *samp_kprf_threads(const samp_kprf *set, size_t *count)
{
    *count = set->threads.count;
    return set->threads.at;
}

const samp_kprf_stack *samp_kprf_stacks(const samp_kprf *set, size_t *count)
{
    *count = set->stacks.count;
    return set->stacks.at;
}

const uint32_t *samp_kprf_lookup_table(samp_kprf *set, size_t *count)
{
    *count = set->functions.count;
    if (!set->lookup_is_stale)
        return set->lookup.at;
    set->sorted.count = set->lookup.count = *count;
    for (uint32_t i = 0; i < *count; i++)
        set->sorted.at[i] = (struct samp_keyed){set->functions.at[i].address, i};
    SAMP_SORT(&set->sorted, samp_keyed_order);
    for (size_t i = 0; i < *count; i++)
        set->lookup.at[i] = set->sorted.at[i].index;
    set->lookup_is_stale = false;
    return set->lookup.at;
}

uint64_t samp_kprf_segment_size(const samp_kprf *set, size_t length)
{
    size_t pointer = samp_kprf_pointer_size(set);

    return samp_align_up(2 * pointer + 8 + length + 1, pointer);
}

/* Puts a table of `unit`-byte slots at *end, and moves *end past it. */
static samp_kprf_extent place_table(uint64_t *end, uint64_t used, uint32_t wanted,
                                    uint32_t unit)
{
    uint64_t capacity = SAMP_MAX(used, wanted);
    samp_kprf_extent table = {(uint32_t)capacity, (uint32_t)used,
                              capacity ? (uint32_t)*end : 0, unit > 1 ? unit : 0};

    *end += samp_align_up(capacity * unit, SECTION_ALIGNMENT);
    return table;
}

/* Brings the header up to date. */
static samp_status lay_out(samp_kprf *set, samp_error *err)
{
    samp_kprf_header *h = &set->header;
    bool wide = h->bits == 64;
    uint64_t slots = SAMP_MAX(set->functions.count, set->wanted_functions);
    uint64_t end = samp_align_up(SAMP_KPRF_HEADER_SIZE + 4 * slots, SECTION_ALIGNMENT);

    h->layout = wide ? "64" : "32/8";
    h->magic = SAMP_KPRF_MAGIC;
    h->functions =
        place_table(&end, set->functions.count, set->wanted_functions, wide ? 80 : 72);
    h->segments = place_table(&end, set->segment_bytes, set->wanted_segment_bytes, 1);
    h->threads = place_table(&end, SAMP_MAX(set->threads.count, (size_t)1),
                             set->wanted_threads, wide ? 128 : 120);
    h->command_line_offset = h->command_line ? (uint32_t)end : 0;
    end += h->command_line ? h->command_line_length + 1ULL : 0;
    h->file_size = h->size = h->allocated = (uint32_t)end;
    if (end > SAMP_MAX_WHOLE_INPUT)
        return samp_fail(err, SAMP_E_LIMIT,
                         "the data set would exceed the limit of %u MiB",
                         SAMP_MAX_WHOLE_INPUT >> 20);
    return samp_kprf_check_limits(set, err);
}

/* The index under which a segment like this one is known; `index` if there was none. */
static uint32_t register_segment(samp_kprf *set, const samp_kprf_segment *segment,
                                 size_t index)
{
    const uint64_t key[] = {samp_string_id(segment->path), segment->number,
                            segment->base};
    uint32_t id = samp_pool_add(&set->segment_keys, key, sizeof key);

    if (!SAMP_ENTER(&set->segment_of_key, id, (uint32_t)index))
        return SAMP_NONE;
    return set->segment_of_key.at[id];
}

static bool register_function(samp_kprf *set, uint64_t address, size_t index)
{
    set->lookup_is_stale = SAMP_RESERVE(&set->lookup, index + 1) &&
                           SAMP_RESERVE(&set->sorted, index + 1) &&
                           samp_hash_put(&set->function_at, address, (uint32_t)index);
    return set->lookup_is_stale;
}

/* Adds the header's base to all addresses and makes the set at least 32-bit. kPrf2Read
 * warns of addresses that wrap round the base, and refuses 16-bit sets. */
static void make_absolute(samp_kprf *set)
{
    uint64_t base = set->header.base;
    uint64_t mask = samp_kprf_address_mask(set);

    for (size_t i = 0; i < set->segments.count; i++)
        set->segments.at[i].base = (set->segments.at[i].base + base) & mask;
    for (size_t i = 0; i < set->functions.count; i++)
        set->functions.at[i].address = (set->functions.at[i].address + base) & mask;
    for (size_t i = 0; i < set->threads.count; i++)
        set->threads.at[i].stack_base = (set->threads.at[i].stack_base + base) & mask;
    set->header.base = 0;
    set->header.bits = SAMP_MAX(set->header.bits, 32U);
}

samp_status samp_kprf_begin_change(samp_kprf *set, samp_error *err)
{
    if (set->changed)
        return SAMP_OK;
    set->changed = true;
    make_absolute(set);
    set->stacks.count = 0;
    set->header.stacks = (samp_kprf_extent){0};
    set->header.max_frames = 0;
    for (size_t i = 0; i < set->segments.count; i++) {
        set->segment_bytes +=
            samp_kprf_segment_size(set, strlen(set->segments.at[i].path));
        SAMP_TRY(samp_allocated(
            register_segment(set, &set->segments.at[i], i) != SAMP_NONE, err));
    }
    for (size_t i = 0; i < set->functions.count; i++)
        SAMP_TRY(
            samp_allocated(register_function(set, set->functions.at[i].address, i), err));
    return lay_out(set, err);
}

samp_status samp_kprf_set_capacities(samp_kprf *set, uint32_t functions,
                                     uint32_t segment_bytes, uint32_t threads,
                                     samp_error *err)
{
    SAMP_TRY(samp_kprf_begin_change(set, err));
    set->wanted_functions = functions;
    set->wanted_segment_bytes = segment_bytes;
    set->wanted_threads = threads;
    return lay_out(set, err);
}

static samp_status check_address(const samp_kprf *set, uint64_t address, samp_error *err)
{
    if (address <= samp_kprf_address_mask(set))
        return SAMP_OK;
    return samp_fail(err, SAMP_E_UNSUPPORTED,
                     "the address 0x%" PRIx64 " does not fit a 32-bit data set", address);
}

samp_status samp_kprf_add_segment(samp_kprf *set, const samp_kprf_segment *segment,
                                  uint32_t *index, samp_error *err)
{
    samp_kprf_segment copy = *segment;
    size_t length = strlen(segment->path);

    SAMP_TRY(samp_kprf_begin_change(set, err));
    SAMP_TRY(check_address(set, SAMP_MAX(segment->base, segment->last_byte), err));
    if (length > UINT16_MAX)
        return samp_fail(err, SAMP_E_LIMIT, "a module's path is longer than 65535 bytes");
    copy.path = samp_intern_text(&set->strings, segment->path);
    copy.offset = 0;
    *index = register_segment(set, &copy, set->segments.count);
    SAMP_TRY(samp_allocated(*index != SAMP_NONE && !set->strings.failed, err));
    if (*index < set->segments.count) {
        samp_kprf_segment *known = &set->segments.at[*index];

        known->last_byte = SAMP_MAX(known->last_byte, copy.last_byte);
        return SAMP_OK;
    }
    SAMP_TRY(samp_allocated(SAMP_PUSH(&set->segments, copy), err));
    set->segment_bytes += samp_kprf_segment_size(set, length);
    return lay_out(set, err);
}

static bool combine_times(samp_kprf_times *sum, const samp_kprf_times *more)
{
    sum->min = SAMP_MIN(sum->min, more->min);
    sum->max = SAMP_MAX(sum->max, more->max);
    return (sum->sum += more->sum) >= more->sum;
}

samp_kprf_function samp_kprf_flag_unfinished(samp_kprf_function function)
{
    if (!function.total.max && !function.total.sum && !function.self.sum)
        function.total.min = function.self.min = UINT64_MAX;
    return function;
}

samp_status samp_kprf_combine(samp_kprf_function *sum, const samp_kprf_function *function,
                              samp_error *err)
{
    const samp_kprf_function more = samp_kprf_flag_unfinished(*function);

    *sum = samp_kprf_flag_unfinished(*sum);
    sum->calls += more.calls;
    sum->calls_made += more.calls_made;
    if (combine_times(&sum->total, &more.total) &&
        combine_times(&sum->self, &more.self) && sum->calls >= more.calls &&
        sum->calls_made >= more.calls_made)
        return SAMP_OK;
    return samp_fail(err, SAMP_E_LIMIT, "a function's sums would overflow 64 bits");
}

samp_status samp_kprf_add_function(samp_kprf *set, const samp_kprf_function *function,
                                   samp_error *err)
{
    samp_kprf_function copy = *function; /* it may be one of the set's own */

    SAMP_TRY(samp_kprf_begin_change(set, err));
    SAMP_TRY(check_address(set, copy.address, err));
    if (copy.segment != SAMP_KPRF_NO_SEGMENT && copy.segment >= set->segments.count)
        return samp_fail(err, SAMP_E_USAGE, "there is no segment %" PRIu32, copy.segment);
    uint32_t known = samp_hash_get(&set->function_at, copy.address);
    if (known == SAMP_NONE) {
        SAMP_TRY(
            samp_allocated(register_function(set, copy.address, set->functions.count) &&
                               SAMP_PUSH(&set->functions, copy),
                           err));
        return lay_out(set, err);
    }
    return samp_kprf_combine(&set->functions.at[known], &copy, err);
}

samp_status samp_kprf_add_thread(samp_kprf *set, const samp_kprf_thread *thread,
                                 samp_error *err)
{
    samp_kprf_thread copy = *thread;

    SAMP_TRY(samp_kprf_begin_change(set, err));
    SAMP_TRY(check_address(set, SAMP_MAX(copy.stack_base, copy.max_stack), err));
    copy.name[sizeof copy.name - 1] = '\0';
    copy.stack_offset = 0;
    SAMP_TRY(samp_allocated(SAMP_PUSH(&set->threads, copy), err));
    return lay_out(set, err);
}

samp_status samp_kprf_set_command_line(samp_kprf *set, const char *text, samp_error *err)
{
    size_t length = text ? strlen(text) : 0;

    SAMP_TRY(samp_kprf_begin_change(set, err));
    set->header.command_line = text ? samp_intern_text(&set->strings, text) : NULL;
    set->header.command_line_length =
        (uint32_t)SAMP_MIN(length, (size_t)SAMP_MAX_WHOLE_INPUT);
    SAMP_TRY(samp_allocated(!set->strings.failed, err));
    return lay_out(set, err);
}

const samp_kprf_segment *samp_kprf_locate(const samp_kprf *set,
                                          const samp_kprf_function *function,
                                          uint64_t *offset)
{
    uint64_t mask = samp_kprf_address_mask(set);

    if (function->segment != SAMP_KPRF_NO_SEGMENT) {
        const samp_kprf_segment *segment = &set->segments.at[function->segment];

        *offset = (function->address - segment->base) & mask;
        if (*offset <= SAMP_MIN(segment->last_byte, UINT32_MAX))
            return segment;
    }
    *offset = (function->address + set->header.base) & mask;
    return NULL;
}

samp_status samp_kprf_check_limits(const samp_kprf *set, samp_error *err)
{
    SAMP_TRY(
        samp_check_count(set->functions.count, SAMP_MAX_FUNCTIONS, "functions", err));
    SAMP_TRY(
        samp_check_count(set->segments.count, SAMP_MAX_SEGMENTS, "module segments", err));
    SAMP_TRY(samp_check_count(set->threads.count, SAMP_MAX_THREADS, "threads", err));
    SAMP_TRY(samp_check_count(set->stacks.count, SAMP_MAX_THREADS, "stacks", err));
    SAMP_TRY(
        samp_check_count(set->frames.count, SAMP_MAX_OPEN_FRAMES, "open calls", err));
    return samp_check_texts(&set->strings, err);
}
