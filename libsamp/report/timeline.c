/* The tables of the timeline. */
#include "analysis/timeline.h"
#include "report/sheet.h"

static void put_phase(samp_report *r, const struct samp_timeline *t, size_t index)
{
    samp_put_count(r, index + 1);
    samp_put_text(r, t->phases.at[index].name);
    samp_put_time(r, t->phases.at[index].start);
    samp_put_time(r, t->phases.at[index].end);
}

static void put_heats(samp_report *r, const struct samp_timeline *t)
{
    samp_sheet_start(
        r, "rows",
        "phase,name,start_seconds,end_seconds,self,self_percent,function,module,image");
    for (size_t i = 0; i < t->heats.count; i++) {
        const struct samp_heat *heat = &t->heats.at[i];

        put_phase(r, t, heat->phase);
        samp_put_count(r, heat->weight);
        samp_put_share(r, heat->weight, t->phases.at[heat->phase].weight);
        samp_put_function(r, &r->profile->shared.functions.at[heat->function]);
    }
}

void samp_phase_table(samp_report *r, const struct samp_timeline *t)
{
    samp_sheet_start(r, "phases",
                     "phase,name,start_seconds,end_seconds,self,self_percent,frames,"
                     "slow_frames,worst_frame_seconds");
    for (size_t i = 0; i < t->phases.count; i++) {
        put_phase(r, t, i);
        samp_put_count(r, t->phases.at[i].weight);
        samp_put_share(r, t->phases.at[i].weight, r->profile->total);
        samp_put_count(r, t->phases.at[i].frames);
        samp_put_count(r, t->phases.at[i].slow_frames);
        samp_put_seconds(r, t->phases.at[i].frames, (double)t->phases.at[i].worst_frame);
    }
}

void samp_overlay_table(samp_report *r, const struct samp_timeline *t)
{
    samp_sheet_start(r, "overlays", "section,loads,by_return,self,module");
    for (size_t i = 0; i < t->overlays.count; i++) {
        samp_put_count(r, t->overlays.at[i].section);
        samp_put_count(r, t->overlays.at[i].loads);
        samp_put_count(r, t->overlays.at[i].returns);
        samp_put_count(r, t->overlays.at[i].weight);
        samp_put_text(r, t->overlays.at[i].module);
    }
}

samp_status samp_report_timeline(samp_report *r, samp_error *err)
{
    struct samp_timeline t = {
        .slices = r->options->slices, .limit = r->options->top, .options = r->options};
    samp_status status = samp_timeline_make(r->profile, &t, err);

    if (status == SAMP_OK) {
        put_heats(r, &t);
        samp_phase_table(r, &t);
        samp_overlay_table(r, &t);
    }
    samp_timeline_free(&t);
    return status;
}
