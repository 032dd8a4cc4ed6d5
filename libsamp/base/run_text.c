/* Writing and reading remarks on runs. */
#include "base/run_text.h"

#include "base/array.h"

#include <inttypes.h>

#define OPENING "sum of "
#define RUNS " runs"
#define EMPTY " empty"
#define IDS "run-ids:"

enum {
    /* Any one of them gives away a merge that is run again, and people read remarks. */
    MOST_IDS = 1000,
    /* Beside those of enum samp_exit_flag. */
    OTHER_SYMBOLS_FLAG = 0x100
};

void samp_run_count_write(struct samp_buffer *text, struct samp_run_count count)
{
    samp_buffer_printf(text, OPENING "%" PRIu32 RUNS, count.all);
    if (count.empty)
        samp_buffer_printf(text, ", %" PRIu32 EMPTY, count.empty);
}

bool samp_run_count_read(struct samp_span text, struct samp_run_count *count)
{
    uint64_t all;
    uint64_t empty = 0;

    if (!samp_span_skip(&text, OPENING) || !samp_span_number(&text, 10, &all) ||
        !samp_span_skip(&text, RUNS))
        return false;
    if (samp_span_skip(&text, ", ") &&
        !(samp_span_number(&text, 10, &empty) && samp_span_skip(&text, EMPTY)))
        return false;
    if (text.size || !all || all > UINT32_MAX || empty > all)
        return false;
    *count = (struct samp_run_count){(uint32_t)all, (uint32_t)empty};
    return true;
}

static uint32_t flags_of(const struct samp_run *run)
{
    return run->ending.flags | (run->is_salvaged ? SAMP_EXIT_SALVAGED : 0) |
           (run->has_other_symbols ? OTHER_SYMBOLS_FLAG : 0);
}

/* Whether a comparison has to know more of it than that it ran. */
static bool is_in_doubt(const struct samp_run *run)
{
    return run->ending.status || run->lost_per_mille ||
           flags_of(run) & ~(uint32_t)(SAMP_EXIT_HAS_STATUS | SAMP_EXIT_ABRUPT);
}

static bool has_lost_detail(const struct samp_run *run)
{
    return run->former_frames || run->former_waiting_per_mille;
}

static void write_entry(struct samp_buffer *text, const struct samp_run *run)
{
    samp_buffer_printf(text, "%016" PRIx64, run->id);
    if (is_in_doubt(run) || has_lost_detail(run))
        samp_buffer_printf(text, "/%" PRIu32 "/%" PRIu32 "/%" PRIu32, run->ending.status,
                           flags_of(run), run->lost_per_mille);
    if (has_lost_detail(run))
        samp_buffer_printf(text, "/%" PRIu32 "/%" PRIu32, run->former_frames,
                           run->former_waiting_per_mille);
}

static bool read_entry(struct samp_span text, struct samp_run *run)
{
    uint64_t numbers[5] = {0};

    if (!samp_span_is_number(samp_span_until(&text, '/'), 16, &run->id))
        return false;
    for (size_t i = 0; text.size && i < SAMP_COUNT(numbers); i++)
        if (!samp_span_is_number(samp_span_until(&text, '/'), 10, &numbers[i]) ||
            numbers[i] > UINT32_MAX)
            return false;

    uint32_t flags = (uint32_t)numbers[1];

    run->ending =
        (samp_exit_body){(uint32_t)numbers[0],
                         flags & ~(uint32_t)(SAMP_EXIT_SALVAGED | OTHER_SYMBOLS_FLAG)};
    run->is_salvaged = flags & SAMP_EXIT_SALVAGED;
    run->has_other_symbols = flags & OTHER_SYMBOLS_FLAG;
    run->lost_per_mille = (uint32_t)SAMP_MIN(numbers[2], 1000U);
    run->former_frames = (uint32_t)numbers[3];
    run->former_waiting_per_mille = (uint32_t)SAMP_MIN(numbers[4], 1000U);
    return true;
}

static bool has_id(const struct samp_run *run)
{
    return (run->id || is_in_doubt(run) || has_lost_detail(run)) &&
           run->state != SAMP_RUN_CUT_OFF;
}

static size_t count_ids(const samp_run_list *runs)
{
    size_t count = 0;

    for (size_t i = 0; i < runs->count; i++)
        count += has_id(&runs->at[i]);
    return count;
}

bool samp_runs_have_ids(const samp_run_list *runs)
{
    return count_ids(runs) > 0;
}

void samp_run_ids_write(struct samp_buffer *text, const samp_run_list *runs)
{
    const char *before = IDS;
    size_t left = count_ids(runs);

    for (size_t i = 0; i < runs->count; i++) {
        if (has_id(&runs->at[i]) && (left-- <= MOST_IDS || is_in_doubt(&runs->at[i]))) {
            samp_buffer_text(text, before);
            write_entry(text, &runs->at[i]);
            before = ",";
        }
    }
}

bool samp_is_run_ids(struct samp_span text)
{
    if (!samp_span_skip(&text, IDS))
        return false;
    while (text.size)
        if (!read_entry(samp_span_until(&text, ','), &(struct samp_run){0}))
            return false;
    return true;
}

samp_status samp_runs_read(samp_run_list *runs, struct samp_run_count count,
                           struct samp_span ids, samp_error *err)
{
    size_t first = runs->count;

    SAMP_TRY(samp_runs_add_pool(runs, count, err));
    samp_span_skip(&ids, IDS);
    for (size_t i = first; i < runs->count && ids.size; i++)
        read_entry(samp_span_until(&ids, ','), &runs->at[i]);
    return SAMP_OK;
}

void samp_run_remark_write(struct samp_buffer *text, const samp_run_list *runs)
{
    struct samp_run_count count = samp_runs_count(runs);
    bool has_ids = samp_runs_have_ids(runs);
    const struct samp_run *only = has_ids ? &runs->at[samp_runs_first(runs)] : NULL;

    /* This remark shows in viewers, so the frames and waits of one run do not earn it. */
    if (count.all <= 1 && !(has_ids && (only->id || is_in_doubt(only))))
        return;
    samp_run_count_write(text, count);
    if (has_ids)
        samp_buffer_char(text, ' ');
    samp_run_ids_write(text, runs);
}

bool samp_run_remark_read(struct samp_span text, struct samp_run_count *count,
                          struct samp_span *ids)
{
    size_t end = samp_span_find(text, " " IDS);

    *ids = samp_span_from(text, end + 1);
    return (!ids->size || samp_is_run_ids(*ids)) &&
           samp_run_count_read(samp_span_head(text, end), count);
}
