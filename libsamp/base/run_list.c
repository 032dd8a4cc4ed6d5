/* Keeping a list of runs. */
#include "base/run_list.h"

#include "base/limits.h"

samp_status samp_runs_add(samp_run_list *runs, struct samp_run run, samp_error *err)
{
    SAMP_TRY(samp_check_count(runs->count + 1, SAMP_MAX_RUNS, "runs", err));
    return samp_allocated(SAMP_PUSH(runs, run), err);
}

samp_status samp_runs_add_pool(samp_run_list *runs, struct samp_run_count count,
                               samp_error *err)
{
    for (uint32_t i = 0; i < count.all; i++) {
        struct samp_run run = {.state =
                                   i < count.empty ? SAMP_RUN_EMPTY : SAMP_RUN_SAMPLED,
                               .is_pooled = runs->count > 0};

        SAMP_TRY(samp_runs_add(runs, run, err));
    }
    return SAMP_OK;
}

void samp_runs_pool(samp_run_list *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        runs->at[i].start = runs->at[i].skipped = 0;
        runs->at[i].is_pooled = i > 0;
    }
}

bool samp_runs_have_pool(const samp_run_list *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        if (runs->at[i].is_pooled && runs->at[i].state != SAMP_RUN_CUT_OFF)
            return true;
    return false;
}

struct samp_run_count samp_runs_count(const samp_run_list *runs)
{
    struct samp_run_count count = {0};

    for (size_t i = 0; i < runs->count; i++) {
        count.all += runs->at[i].state != SAMP_RUN_CUT_OFF;
        count.empty += runs->at[i].state == SAMP_RUN_EMPTY;
    }
    return count;
}

size_t samp_runs_first(const samp_run_list *runs)
{
    size_t first = 0;

    while (first < runs->count && runs->at[first].state == SAMP_RUN_CUT_OFF)
        first++;
    return first;
}

void samp_runs_hit(samp_run_list *runs, uint64_t time, uint64_t end)
{
    while (time < end) {
        size_t next = SAMP_RANK(runs, time);

        if (!runs->at[next - 1].is_pooled)
            runs->at[next - 1].state = SAMP_RUN_SAMPLED;
        time = next < runs->count ? runs->at[next].start : end;
    }
}

void samp_runs_identify(samp_run_list *runs, uint64_t file_id)
{
    for (size_t i = 0; file_id && i < runs->count; i++)
        if (!runs->at[i].id)
            runs->at[i].id = file_id + i;
}

double samp_runs_variance_factor(const samp_run_list *runs)
{
    double most = 0;

    for (size_t i = 0; i < runs->count; i++)
        most = SAMP_MAX(most, runs->at[i].repeat_variance);
    return 1 + most;
}
