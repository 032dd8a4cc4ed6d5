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
    MOST_IDS = 1000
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

static bool has_id(const struct samp_run *run)
{
    return run->id && run->state != SAMP_RUN_CUT_OFF;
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
        if (has_id(&runs->at[i]) && left-- <= MOST_IDS) {
            samp_buffer_printf(text, "%s%016" PRIx64, before, runs->at[i].id);
            before = ",";
        }
    }
}

bool samp_is_run_ids(struct samp_span text)
{
    if (!samp_span_skip(&text, IDS))
        return false;
    while (text.size)
        if (!samp_span_is_number(samp_span_until(&text, ','), 16, &(uint64_t){0}))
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
        samp_span_is_number(samp_span_until(&ids, ','), 16, &runs->at[i].id);
    return SAMP_OK;
}

void samp_run_remark_write(struct samp_buffer *text, const samp_run_list *runs)
{
    struct samp_run_count count = samp_runs_count(runs);
    bool has_ids = samp_runs_have_ids(runs);

    if (count.all > 1 || has_ids)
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
