/* The figures behind the HTML report.
 * It is meant to be sent to others, so it names no folders; see folder_names.h. */
#include "formats/html/data.h"

#include "analysis/marks.h"
#include "analysis/summary.h"
#include "base/json.h"

enum {
    MOST_LINES = 2000,
    MOST_MARKS = 500,
    MOST_PHASES = MOST_MARKS + 1 /* with the one before the first mark */
};

static void put_facts(const struct samp_page *page)
{
    samp_write_text(page->out, "{\"version\":\"" SAMP_VERSION "\"");
    samp_page_key(page->out, "unit_nanoseconds");
    samp_json_real(page->out, page->profile->unit_nanoseconds);
    samp_page_key(page->out, "start");
    samp_write_number(page->out, page->profile->start);
    samp_page_key(page->out, "end");
    samp_write_number(page->out,
                      page->profile->has_made_up_order ? 0 : page->profile->duration);
    samp_page_flag(page->out, "has_calls", samp_has_calls(page->profile));
    samp_page_flag(page->out, "has_measured_calls",
                   samp_has_measured_calls(page->profile));
    samp_page_flag(page->out, "is_data_set",
                   samp_has_thread_figures(page->profile) &&
                       samp_has_measured_calls(page->profile));
}

static void put_overview(struct samp_page *page, const struct samp_summary *summary)
{
    const struct samp_thread_uses *threads = &summary->threads;
    const samp_profile *p = page->profile;

    samp_page_table(
        page, "summary",
        "program,format,counter,unit,total,threads,marks,has_stacks,has_lines,"
        "is_filtered,is_salvaged,lost,stacks_note,waiting");
    samp_page_text(page, samp_page_file_name(p->program));
    samp_page_text(page, p->format);
    samp_page_text(page, p->counter);
    samp_page_text(page, p->facts.unit);
    samp_page_count(page, p->total);
    samp_page_known(page, threads->has_ids && threads->rows.count, threads->rows.count);
    samp_page_count(page, p->marks.count);
    samp_page_count(page, p->has_stacks);
    samp_page_count(page, p->facts.has_lines);
    samp_page_count(page, p->filters.count > 0);
    samp_page_count(page, p->is_salvaged || (page->base && page->base->is_salvaged));
    samp_page_count(page, p->lost);
    samp_page_text(page, summary->cuts.text);
    samp_page_count(page, summary->waiting);
    samp_page_end_table(page);
}

static void put_threads(struct samp_page *page, const struct samp_thread_uses *threads)
{
    samp_page_table(page, "threads",
                    "thread,name,self,waiting,is_left_out," SAMP_THREAD_FIGURES);
    for (size_t i = 0; i < threads->rows.count; i++) {
        const struct samp_thread_use *use = &threads->rows.at[i];

        samp_page_thread_id(page, threads->has_ids, use->id);
        samp_page_text(page, use->name);
        samp_page_count(page, use->weight);
        samp_page_waiting(page, (double)use->waiting, (double)use->weight);
        samp_page_count(page, use->is_left_out);
        for (size_t j = 0; j < SAMP_COUNT(use->figures); j++)
            samp_page_known(page,
                            samp_has_thread_figures(page->profile) &&
                                samp_has_measured_calls(page->profile),
                            use->figures[j]);
    }
    samp_page_end_table(page);
}

static samp_status put_summary(struct samp_page *page, samp_error *err)
{
    struct samp_summary summary = {0};
    struct samp_pool strings = {0};

    samp_summary_make(page->profile, SAMP_SORT_SELF, &summary, &strings);
    put_overview(page, &summary);
    samp_page_table(page, "advice", "topic,text");
    for (size_t i = 0; i < summary.advice.count; i++) {
        samp_page_text(page, summary.advice.at[i].topic);
        samp_page_text(page, summary.advice.at[i].text);
    }
    samp_page_end_table(page);
    samp_page_table(page, "images", "image,self");
    for (size_t i = 0; i < summary.images.count; i++) {
        samp_page_text(page, summary.images.at[i].image->name);
        samp_page_count(page, summary.images.at[i].weight);
    }
    samp_page_end_table(page);
    put_threads(page, &summary.threads);
    samp_status status = samp_allocated(!strings.failed, err);
    samp_summary_free(&summary);
    samp_pool_free(&strings);
    return status;
}

static const char *kind_of(const samp_profile *p, const struct samp_function *function)
{
    if (function->is_symbol)
        return "symbol";
    return strstr(function->name, "0x") && !p->images.at[function->image].zone ? "address"
                                                                               : "zone";
}

static samp_status put_functions(struct samp_page *page, samp_error *err)
{
    const samp_profile *p = page->profile;
    struct samp_ranking ranking = {.by = SAMP_BY_FUNCTION};
    samp_status status = samp_ranking_make(p, &ranking, err);

    samp_page_table(page, "functions",
                    samp_has_measured_calls(p)
                        ? "id,function,module,image,kind,self,total,waiting," SAMP_FIGURES
                        : "id,function,module,image,kind,self,total,waiting");
    for (size_t i = 0; i < ranking.rows.count; i++) {
        const struct samp_ranked *row = &ranking.rows.at[i];

        samp_page_count(page, p->function_of.at[row->group.location]);
        samp_page_function(page, p->function_of.at[row->group.location]);
        samp_page_text(page, kind_of(p, samp_function_at(p, row->group.location)));
        samp_page_count(page, row->group.self);
        samp_page_count(page, row->group.total);
        samp_page_waiting(page, (double)row->group.waiting, (double)row->group.self);
        for (size_t j = 0; row->figures && j < SAMP_FIGURE_COUNT; j++) {
            uint64_t value;
            bool is_known = samp_figure(row->figures, j, &value);

            samp_page_known(page, is_known, value);
        }
    }
    samp_page_end_table(page);
    samp_ranking_free(&ranking);
    return status;
}

static samp_status find_places(struct samp_page *page, samp_error *err)
{
    SAMP_TRY(samp_groups_make(page->profile, SAMP_BY_LINE, &page->by_line, err));
    SAMP_TRY(
        samp_allocated(SAMP_EXTEND(&page->line_rows, page->by_line.list.count), err));
    for (size_t i = 0; i < page->line_rows.count; i++)
        page->line_rows.at[i] = SAMP_NONE;
    return SAMP_OK;
}

static samp_status put_lines(struct samp_page *page, samp_error *err)
{
    const samp_profile *p = page->profile;
    struct samp_ranking ranking = {.by = SAMP_BY_LINE, .limit = MOST_LINES};

    SAMP_TRY(find_places(page, err));
    samp_status status = samp_ranking_make(p, &ranking, err);

    samp_page_table(page, "lines",
                    "id,function,module,image,file,line,place,self,total,waiting");
    for (size_t i = 0; i < ranking.rows.count; i++) {
        const struct samp_group *group = &ranking.rows.at[i].group;
        const struct samp_location *at = &p->locations.at[group->location];
        uint32_t place = page->by_line.of_location[group->location];

        if (at->line)
            page->line_rows.at[place] = (uint32_t)i;
        samp_page_count(page, at->function);
        samp_page_function(page, at->function);
        samp_page_text(page, samp_page_file_name(samp_line_file(at)));
        samp_page_known(page, at->line != 0, at->line);
        samp_page_count(page, place);
        samp_page_count(page, group->self);
        samp_page_count(page, group->total);
        samp_page_waiting(page, (double)group->waiting, (double)group->self);
    }
    samp_page_end_table(page);
    samp_ranking_free(&ranking);
    return status;
}

/* Of too many marks, an evenly spread choice that keeps the first and the last. */
static void put_marks(struct samp_page *page)
{
    size_t count = page->profile->marks.count;
    size_t shown = SAMP_MIN(count, (size_t)MOST_MARKS);

    samp_page_table(page, "marks", "time,thread,text");
    for (size_t i = 0; i < shown; i++) {
        size_t index = i ? (size_t)((uint64_t)i * (count - 1) / (shown - 1)) : 0;
        const struct samp_mark *mark = &page->profile->marks.at[index];

        samp_page_count(page, mark->time);
        samp_page_thread_id(page, true, mark->thread_id);
        samp_page_text(page, mark->text);
    }
    samp_page_end_table(page);
}

static void put_overlays(struct samp_page *page, const struct samp_timeline *t)
{
    samp_page_table(page, "overlays", "section,module,loads,by_return,self");
    for (size_t i = 0; i < t->overlays.count; i++) {
        samp_page_count(page, t->overlays.at[i].section);
        samp_page_text(page, t->overlays.at[i].module);
        samp_page_count(page, t->overlays.at[i].loads);
        samp_page_count(page, t->overlays.at[i].returns);
        samp_page_count(page, t->overlays.at[i].weight);
    }
    samp_page_end_table(page);
}

/* Marks that do not come in every frame start a phase each. */
static samp_status count_rare_marks(const samp_profile *p, size_t *rare, samp_error *err)
{
    const size_t many = samp_many_marks(p);
    uint32_t *counts = samp_marks_count(p);

    if (!counts)
        return samp_no_memory(err);
    *rare = 0;
    for (size_t i = 0; i < p->marks.count; i++)
        *rare += counts[samp_string_id(p->marks.at[i].text)] < many;
    free(counts);
    return SAMP_OK;
}

/* The stretches from one mark to the next, unless they are too many even with the frames
 * grouped; and the overlays, which the same analysis counts. */
static samp_status put_phases(struct samp_page *page, samp_error *err)
{
    const samp_profile *p = page->profile;
    struct samp_timeline *t = &page->phases;
    size_t rare_marks;

    SAMP_TRY(count_rare_marks(p, &rare_marks, err));
    bool wants_phases = p->marks.count && rare_marks <= MOST_MARKS;

    if (!wants_phases && !p->overlay_loads.count)
        return SAMP_OK;
    t->slices = wants_phases ? 0 : 1;
    t->limit = 1;
    t->options = page->options;
    SAMP_TRY(samp_timeline_make(p, t, err));
    put_overlays(page, t);
    if (!wants_phases || t->phases.count > MOST_PHASES) {
        t->phases.count = 0;
        return SAMP_OK;
    }
    samp_page_table(page, "phases", "phase,name,start,end,self");
    for (size_t i = 0; i < t->phases.count; i++) {
        samp_page_count(page, i + 1);
        samp_page_text(page, t->phases.at[i].name);
        samp_page_count(page, t->phases.at[i].start);
        samp_page_count(page, t->phases.at[i].end);
        samp_page_count(page, t->phases.at[i].weight);
    }
    samp_page_end_table(page);
    return SAMP_OK;
}

static void put_filter(struct samp_page *page, const char *option,
                       const char *const *values, size_t count)
{
    for (size_t i = 0; i < count && values[i]; i++) {
        samp_page_text(page, option);
        samp_page_text(page, values[i]);
    }
}

static void put_filters(struct samp_page *page)
{
    const samp_options *o = page->options;

    samp_page_table(page, "filters", "option,value");
    put_filter(page, "thread", o->threads.at, o->threads.count);
    put_filter(page, "image", o->images.at, o->images.count);
    put_filter(page, "focus", o->focus.at, o->focus.count);
    put_filter(page, "ignore", o->ignore.at, o->ignore.count);
    put_filter(page, "from", &o->from, 1);
    put_filter(page, "to", &o->to, 1);
    put_filter(page, "slower-than", &o->slower_than, 1);
    samp_page_end_table(page);
}

static samp_status put_all(struct samp_page *page, samp_error *err)
{
    put_facts(page);
    put_filters(page);
    SAMP_TRY(put_summary(page, err));
    SAMP_TRY(put_functions(page, err));
    if (page->profile->facts.has_lines)
        SAMP_TRY(put_lines(page, err));
    put_marks(page);
    if (samp_has_true_order(page->profile))
        SAMP_TRY(put_phases(page, err));
    SAMP_TRY(samp_page_flame(page, err));
    SAMP_TRY(samp_page_parts(page, err));
    SAMP_TRY(samp_page_frames(page, err));
    SAMP_TRY(samp_page_detail(page, err));
    SAMP_TRY(samp_page_compare(page, err));
    samp_write_text(page->out, "}");
    return samp_output_status(page->out, err);
}

samp_status samp_html_data(struct samp_page *page, samp_error *err)
{
    samp_status status = put_all(page, err);

    if (status == SAMP_OK)
        status = samp_allocated(!page->text.failed, err);
    free(page->text.at);
    samp_groups_free(&page->by_line);
    free(page->line_rows.at);
    free(page->node_of.at);
    samp_timeline_free(&page->phases);
    return status;
}
