/* Adding up data sets. Functions are matched by module, segment and offset, since load
 * addresses differ from run to run. */
#include "kprf/remarks.h"

#include "base/number.h"
#include "base/path.h"

enum {
    SEGMENT_ALIGNMENT = 0x10000
};

struct kprf_merger {
    const samp_options *options;
    /* What the inputs hold. Each function's `address` is as samp_kprf_locate() has it. */
    samp_kprf *all;
    struct samp_hash segment_keys;
    struct samp_pool function_keys;
    bool wide;
    const char *first_name;
    struct samp_kprf_remarks remarks; /* the first set's, with any program */
    samp_run_list runs;
    const uint64_t *ids; /* by input */
    bool are_alike;
};

static uint32_t add_segment(struct kprf_merger *m, const samp_kprf *set,
                            const samp_kprf_segment *segment)
{
    const char *name =
        samp_intern_lower(&m->all->strings, samp_base_name(samp_span_of(segment->path)));
    /* An ELF segment keeps its identity when it has to move. */
    uint32_t number = segment->number == SAMP_KPRF_MOVED_ELF ? 1 : segment->number;
    uint32_t index =
        samp_hash_number(&m->segment_keys, samp_pair_key(samp_string_id(name), number));
    samp_kprf_segment copy = *segment;

    copy.path = samp_intern_text(&m->all->strings, segment->path);
    copy.base = (copy.base + set->header.base) & samp_kprf_address_mask(set);
    if (!SAMP_ENTER(&m->all->segments, index, copy))
        return SAMP_NONE;
    m->all->segments.at[index].last_byte =
        SAMP_MAX(m->all->segments.at[index].last_byte, copy.last_byte);
    return index;
}

static samp_status add_function(struct kprf_merger *m, const samp_kprf *set,
                                samp_kprf_function function, samp_error *err)
{
    uint64_t offset;
    const samp_kprf_segment *segment = samp_kprf_locate(set, &function, &offset);

    function.address = offset;
    function.segment = segment ? add_segment(m, set, segment) : SAMP_KPRF_NO_SEGMENT;
    const uint64_t key[] = {function.segment, offset};
    uint32_t index = samp_pool_add(&m->function_keys, key, sizeof key);
    if (index == SAMP_NONE || (segment && function.segment == SAMP_NONE))
        return samp_no_memory(err);
    if (index == m->all->functions.count)
        return samp_allocated(SAMP_PUSH(&m->all->functions, function), err);
    return samp_kprf_combine(&m->all->functions.at[index], &function, err);
}

static struct samp_span keep(struct kprf_merger *m, struct samp_span text)
{
    return samp_span_of(samp_intern(&m->all->strings, text));
}

/* Whether two sets' ticks can be added up. The rates of sampling need not agree, since
 * ticks that come from samples are always microseconds. */
static bool have_same_ticks(const struct samp_kprf_remarks *a,
                            const struct samp_kprf_remarks *b)
{
    return samp_span_equal(a->unit, b->unit) && a->has_only_sums == b->has_only_sums &&
           a->lacks_self == b->lacks_self && a->hertz == b->hertz;
}

static samp_status compare_remarks(struct kprf_merger *m, struct samp_kprf_remarks own,
                                   const char *name, samp_error *err)
{
    struct samp_kprf_remarks *first = &m->remarks;

    if (!m->first_name) {
        m->first_name = name;
        *first = own;
        first->program = keep(m, own.program);
        first->unit = keep(m, own.unit);
    }
    if (!first->program.size)
        first->program = keep(m, own.program);
    if (own.stamp != first->stamp)
        samp_note(m->options, name,
                  "its addresses need not mean what those of %s do; to add them up by "
                  "name, keep each data set beside its map",
                  m->first_name);
    if (!own.microseconds != !first->microseconds && !m->options->force)
        return samp_fail(
            err, SAMP_E_CONFLICT,
            "of this and %s, one counts microseconds and the other processor "
            "ticks; use --to-pprof with --tick-rate, or --force to add them as they are",
            m->first_name);
    if (own.microseconds != first->microseconds && m->options->strict)
        return samp_fail(err, SAMP_E_CONFLICT,
                         "it was sampled at another timer rate than %s", m->first_name);
    first->microseconds = SAMP_MIN(first->microseconds, own.microseconds);
    m->are_alike &= m->options->force || have_same_ticks(first, &own);
    return SAMP_OK;
}

static samp_status add_runs(struct kprf_merger *m, const struct samp_kprf_remarks *own,
                            uint64_t id, samp_error *err)
{
    size_t before = m->runs.count;

    SAMP_TRY(samp_runs_read(&m->runs, own->runs, own->run_ids, err));
    samp_runs_identify(
        &(samp_run_list){.at = m->runs.at + before, .count = own->runs.all}, id);
    return SAMP_OK;
}

static samp_status add_set(struct kprf_merger *m, const samp_kprf *set, const char *name,
                           uint64_t id, samp_error *err)
{
    struct samp_kprf_remarks remarks = samp_kprf_read_remarks(set);

    SAMP_TRY(compare_remarks(m, remarks, name, err));
    SAMP_TRY(add_runs(m, &remarks, id, err));
    m->wide |= set->header.bits == 64;
    for (size_t i = 0; i < set->segments.count; i++)
        SAMP_TRY(
            samp_allocated(add_segment(m, set, &set->segments.at[i]) != SAMP_NONE, err));
    for (size_t i = 0; i < set->functions.count; i++)
        SAMP_TRY(add_function(m, set, set->functions.at[i], err));
    for (size_t i = 0; i < set->threads.count; i++) {
        samp_kprf_thread thread = set->threads.at[i];

        thread.stack_base =
            (thread.stack_base + set->header.base) & samp_kprf_address_mask(set);
        SAMP_TRY(samp_allocated(SAMP_PUSH(&m->all->threads, thread), err));
    }
    if (set->header.stacks.offset)
        samp_note(m->options, name,
                  "it was saved in mid-run; its open calls are dropped");
    SAMP_TRY(samp_kprf_check_limits(m->all, err));
    return samp_allocated(!m->all->strings.failed, err);
}

/* Moves segments that overlap, as those of different programs can. An overlap of one byte
 * is left alone: on Windows, neighbouring segments seem to share one. */
static bool separate_segments(struct kprf_merger *m)
{
    struct samp_keyed *order = samp_zeroed(m->all->segments.count, sizeof *order);
    uint64_t top = 0;
    uint64_t taken = 0;

    if (!order)
        return false;
    for (uint32_t i = 0; i < m->all->segments.count; i++) {
        order[i] = (struct samp_keyed){m->all->segments.at[i].base, i};
        top =
            SAMP_MAX(top, m->all->segments.at[i].base + m->all->segments.at[i].last_byte);
    }
    samp_sort(order, m->all->segments.count, sizeof *order, samp_keyed_order);
    for (size_t i = 0; i < m->all->segments.count; i++) {
        samp_kprf_segment *segment = &m->all->segments.at[order[i].index];

        if (i > 0 && (segment->base < taken || segment->base == order[i - 1].key)) {
            if (samp_kprf_is_converted(&m->remarks) && segment->number == 1 &&
                segment->base == 0)
                segment->number = SAMP_KPRF_MOVED_ELF;
            segment->base = samp_align_up(top + 1, SEGMENT_ALIGNMENT);
            top = segment->base + segment->last_byte;
        } else {
            taken = segment->base + segment->last_byte;
        }
    }
    m->wide |= top > UINT32_MAX;
    free(order);
    return true;
}

static samp_status fill(const struct kprf_merger *m, samp_kprf *set, samp_error *err)
{
    uint32_t index;

    for (size_t i = 0; i < m->all->segments.count; i++)
        SAMP_TRY(samp_kprf_add_segment(set, &m->all->segments.at[i], &index, err));
    for (size_t i = 0; i < m->all->functions.count; i++) {
        samp_kprf_function function = m->all->functions.at[i];

        if (function.segment != SAMP_KPRF_NO_SEGMENT)
            function.address += m->all->segments.at[function.segment].base;
        SAMP_TRY(samp_kprf_add_function(set, &function, err));
    }
    for (size_t i = 0; i < m->all->threads.count; i++)
        SAMP_TRY(samp_kprf_add_thread(set, &m->all->threads.at[i], err));
    return samp_kprf_write_remarks(set, &m->remarks, &m->runs, err);
}

static samp_status merge_all(struct kprf_merger *m, samp_input *const *inputs,
                             size_t count, samp_output *output, samp_error *err)
{
    unsigned choice = SAMP_OPTION(m->options, kprf_bits);
    samp_status status;
    samp_kprf *set;

    SAMP_TRY(samp_kprf_new(64, &m->all, err));
    for (size_t i = 0; i < count; i++) {
        SAMP_TRY(samp_kprf_read(inputs[i], m->options, &set, err));
        status = add_set(m, set, samp_input_name(inputs[i]), m->ids[i], err);
        samp_kprf_free(set);
        SAMP_TRY(samp_blame(status, samp_input_name(inputs[i]), err));
        if (!m->are_alike)
            return SAMP_OK;
    }
    SAMP_TRY(samp_allocated(separate_segments(m), err));
    SAMP_TRY(
        samp_kprf_new((choice ? choice == SAMP_KPRF_64 : m->wide) ? 64 : 32, &set, err));
    if ((status = fill(m, set, err)) == SAMP_OK)
        status = samp_kprf_write(set, output, err);
    samp_kprf_free(set);
    return status;
}

samp_status samp_kprf_merge(samp_input *const *inputs, const uint64_t *ids, size_t count,
                            samp_output *output, const samp_options *options,
                            bool *are_alike, samp_error *err)
{
    struct kprf_merger m = {.options = options, .ids = ids, .are_alike = true};
    samp_status status = merge_all(&m, inputs, count, output, err);

    *are_alike = m.are_alike;
    samp_kprf_free(m.all);
    free(m.runs.at);
    samp_hash_free(&m.segment_keys);
    samp_pool_free(&m.function_keys);
    return status;
}
