/* The table of threads. */
#include "base/number.h"
#include "report/sheet.h"

static void put_row(samp_report *r, const struct samp_thread_use *use, bool has_id,
                    uint64_t whole)
{
    whole = use->is_left_out ? 0 : whole;
    samp_put_count(r, use->weight);
    samp_put_count(r, use->weight);
    samp_put_known(r, has_id, use->id);
    samp_put_text(r, use->name);
    samp_put_share(r, use->weight, whole);
    samp_put_share(r, use->weight, whole);
    samp_put_time(r, use->weight);
    samp_put_time(r, use->weight);
    for (size_t i = 0; samp_has_calls(r->profile) && i < SAMP_COUNT(use->figures); i++)
        samp_put_known(r, has_id && !r->profile->measured.has_estimates, use->figures[i]);
    samp_put_waiting(r, (double)use->waiting, (double)use->weight);
}

void samp_thread_table(samp_report *r, const char *name,
                       const struct samp_thread_uses *uses, unsigned limit)
{
    struct samp_thread_use rest = {0};
    size_t shown = limit ? SAMP_MIN(uses->rows.count, limit) : uses->rows.count;

    samp_sheet_start(
        r, name,
        "self,total,thread,name,self_percent,total_percent,self_seconds,total_seconds");
    samp_sheet_columns(r, samp_has_calls(r->profile) ? SAMP_THREAD_FIGURES : "");
    samp_sheet_columns(r, SAMP_WAITING_COLUMNS);
    for (size_t i = 0; i < shown; i++)
        put_row(r, &uses->rows.at[i], uses->has_ids, uses->total);
    for (size_t i = shown; i < uses->rows.count; i++) {
        rest.weight = samp_add_capped(rest.weight, uses->rows.at[i].weight);
        rest.waiting += uses->rows.at[i].waiting;
        rest.is_left_out |= uses->rows.at[i].is_left_out;
    }
    if (shown < uses->rows.count) {
        rest.name = samp_sheet_rest(r, uses->rows.count - shown);
        put_row(r, &rest, false, uses->total);
    }
}
