/* What changed between two profiles. Addresses move between builds, so the rows of their
 * two top tables are matched by name. */
#include "base/number.h"
#include "base/path.h"
#include "report/sheet.h"

#include <inttypes.h>

enum {
    MOST_KEYS = 4
};

/* The columns that identify a row. */
static const char *const key_columns[][MOST_KEYS + 1] = {
    [SAMP_BY_FUNCTION] = {"module", "function"},
    [SAMP_BY_IMAGE] = {"image"},
    [SAMP_BY_MODULE] = {"module"},
    [SAMP_BY_FILE] = {"file"},
    [SAMP_BY_LINE] = {"module", "function", "file", "line"},
    [SAMP_BY_ADDRESS] = {"module", "function", "address"},
    [SAMP_BY_THREAD] = {"thread"},
};

struct change {
    double size; /* without its sign */
    size_t order;
    uint64_t weights[2]; /* in the base and now, each in its own unit */
    samp_cell keys[MOST_KEYS];
};

typedef SAMP_ARRAY(struct change) changes;

struct differ {
    samp_report *report;
    const samp_profile *profiles[2];
    double scale; /* from the base's unit to the other's */
    /* Functions that one side has no module for, such as all in folded stacks. */
    struct samp_pool without_module;
};

static double scaled_base(const struct differ *d, const struct change *c)
{
    return (double)c->weights[0] * d->scale;
}

static double growth(const struct differ *d, const struct change *c)
{
    return (double)c->weights[1] - scaled_base(d, c);
}

/* A count of n samples scatters with a variance of n. Within twice the standard deviation
 * of the difference, two runs of one build would differ as much. */
static bool is_noise(const struct differ *d, const struct change *c)
{
    double variance = 0;

    if (d->profiles[0]->unit == SAMP_SAMPLES_UNIT)
        variance += scaled_base(d, c) * d->scale;
    if (d->profiles[1]->unit == SAMP_SAMPLES_UNIT)
        variance += (double)c->weights[1];
    return variance > 0 && growth(d, c) * growth(d, c) <= 4 * variance;
}

/* Folders and letter case depend on the machine that a build was made on. */
static void add_to_key(const char *column, const samp_cell *cell, struct samp_buffer *key)
{
    struct samp_span text =
        samp_span_of(cell->type == SAMP_CELL_TEXT ? cell->as.text : "");
    bool is_name = strcmp(column, "function") == 0;

    if (strcmp(column, "file") == 0)
        text = samp_stem(text);

    for (size_t i = 0; i < text.size; i++)
        samp_buffer_char(key, (char)(is_name ? text.at[i] : samp_lower(text.at[i])));
    samp_buffer_printf(key, "\n%" PRIu64 "\n",
                       cell->type == SAMP_CELL_COUNT ? cell->as.count : 0);
}

static bool goes_by_name_alone(const struct differ *d, const samp_table *table,
                               size_t row)
{
    const samp_cell *name = samp_table_cell(table, row, "function");

    return name->type == SAMP_CELL_TEXT &&
           samp_pool_find(&d->without_module, name->as.text, strlen(name->as.text)) !=
               SAMP_NONE;
}

static bool add_rows(const struct differ *d, enum samp_grouping by, int side,
                     const samp_table *table, struct samp_pool *keys, changes *list)
{
    struct samp_buffer key = {0};
    bool good = true;

    for (size_t row = 0; good && row < table->row_count; row++) {
        struct change fresh = {.order = list->count};

        samp_buffer_cut(&key, 0);
        for (size_t k = 0; key_columns[by][k]; k++) {
            fresh.keys[k] = *samp_table_cell(table, row, key_columns[by][k]);
            if (k > 0 || !goes_by_name_alone(d, table, row))
                add_to_key(key_columns[by][k], &fresh.keys[k], &key);
            if (fresh.keys[k].type == SAMP_CELL_TEXT)
                fresh.keys[k].as.text =
                    samp_intern_text(&d->report->strings, fresh.keys[k].as.text);
        }
        uint32_t index = samp_string_id(samp_intern_buffer(keys, &key));
        good = !keys->failed && (index < list->count || SAMP_PUSH(list, fresh));
        if (good)
            list->at[index].weights[side] +=
                samp_table_cell(table, row, "self")->as.count;
    }
    free(key.at);
    return good;
}

static int largest_first(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;

    return a->size != b->size ? SAMP_ORDER(b->size, a->size)
                              : SAMP_ORDER(a->order, b->order);
}

static samp_status compare(const struct differ *d, enum samp_grouping by, changes *list,
                           samp_error *err)
{
    samp_options all = *d->report->options;
    struct samp_pool keys = {0};
    samp_status status = SAMP_OK;

    all.by = by;
    all.top = all.sort = 0;
    for (int side = 1; side >= 0 && status == SAMP_OK; side--) {
        samp_report *top;

        status = samp_report_make(d->profiles[side], SAMP_REPORT_TOP, &all, &top, err);
        if (status == SAMP_OK)
            status = samp_allocated(
                add_rows(d, by, side, samp_report_table(top, NULL), &keys, list), err);
        samp_report_free(top);
    }
    samp_pool_free(&keys);
    for (size_t i = 0; i < list->count; i++)
        list->at[i].size = SAMP_MAX(growth(d, &list->at[i]), -growth(d, &list->at[i]));
    SAMP_SORT(list, largest_first);
    return status;
}

#define FIGURES "base,self,change,change_percent,change_seconds,noise"

static void put_figures(const struct differ *d, const struct change *c)
{
    samp_report *r = d->report;
    uint64_t base = samp_round(scaled_base(d, c));
    double whole = (double)d->profiles[0]->total * d->scale;
    double unit = r->profile->unit_nanoseconds;

    samp_put_count(r, base);
    samp_put_count(r, c->weights[1]);
    samp_put_real(r, SAMP_CELL_REAL, (double)c->weights[1] - (double)base);
    samp_put_real(r, whole > 0 ? SAMP_CELL_PERCENT : SAMP_CELL_EMPTY,
                  whole > 0 ? 100 * growth(d, c) / whole : 0);
    samp_put_real(r, unit > 0 ? SAMP_CELL_SECONDS : SAMP_CELL_EMPTY,
                  growth(d, c) * unit / 1e9);
    samp_put_flag(r, is_noise(d, c));
}

static void put_rows(const struct differ *d, enum samp_grouping by, const changes *list)
{
    samp_report *r = d->report;
    struct change others = {0};
    size_t key_count = 0;
    size_t shown = 0;

    samp_sheet_start(r, "rows", "");
    while (key_columns[by][key_count])
        samp_sheet_columns(r, key_columns[by][key_count++]);
    samp_sheet_columns(r, FIGURES);
    for (const struct change *c = list->at; list->count && c < list->at + list->count;
         c++) {
        if (!c->weights[0] && !c->weights[1])
            continue;
        if (r->options->top && shown++ >= r->options->top) {
            others.weights[0] += c->weights[0];
            others.weights[1] += c->weights[1];
            others.order++;
            continue;
        }
        for (size_t k = 0; k < key_count; k++)
            samp_put_cell(r, c->keys[k]);
        put_figures(d, c);
    }
    if (!others.order)
        return;
    samp_put_nothing(r, key_count > 1);
    samp_put_text(r, samp_intern_printf(&r->strings, "[%zu more]", others.order));
    samp_put_nothing(r, key_count > 1 ? key_count - 2 : 0);
    put_figures(d, &others);
}

/* The verdict goes by functions, however the rows are grouped or cut. */
static void put_verdict(const struct differ *d, const changes *functions)
{
    samp_report *r = d->report;
    struct change total = {.weights = {d->profiles[0]->total, d->profiles[1]->total}};
    double allowed = r->options->fail_above * scaled_base(d, &total);

    samp_sheet_start(r, "overall", FIGURES);
    put_figures(d, &total);
    samp_sheet_start(r, "regressions", "module,function," FIGURES);
    for (size_t i = 0; r->options->fail_above >= 0 && i <= functions->count; i++) {
        const struct change *c = i ? &functions->at[i - 1] : &total;

        /* Exactly the allowed growth passes, whatever the rounding. */
        if (growth(d, c) <= allowed + 1e-9 * (allowed + 1))
            continue;
        samp_put_text(r, i ? c->keys[0].as.text : "");
        samp_put_text(r, i ? c->keys[1].as.text : "[total]");
        put_figures(d, c);
    }
}

static samp_status find_scale(struct differ *d, samp_error *err)
{
    const samp_profile *base = d->profiles[0];
    const samp_profile *now = d->profiles[1];

    d->scale = 1;
    if (base->unit_nanoseconds > 0 && now->unit_nanoseconds > 0)
        d->scale = base->unit_nanoseconds / now->unit_nanoseconds;
    else if (base->unit != now->unit)
        return samp_fail(err, SAMP_E_CONFLICT,
                         "its %s cannot be compared with the %s in %s%s", now->facts.unit,
                         base->facts.unit, base->source,
                         samp_unit_is_time(base->unit) && samp_unit_is_time(now->unit)
                             ? "; give --tick-rate"
                             : "");
    else if (base->unit_nanoseconds > 0 || now->unit_nanoseconds > 0)
        samp_note(
            d->report->options, (base->unit_nanoseconds > 0 ? now : base)->source,
            "it has no timer rate, so counts are compared as they are; give --tick-rate");
    return SAMP_OK;
}

static bool note_missing_modules(struct differ *d)
{
    for (size_t side = 0; side < SAMP_COUNT(d->profiles); side++)
        for (size_t i = 0; i < d->profiles[side]->functions.count; i++)
            if (!*d->profiles[side]->functions.at[i].module)
                samp_intern_text(&d->without_module,
                                 d->profiles[side]->functions.at[i].name);
    return !d->without_module.failed;
}

samp_status samp_diff_tables(samp_report *r, const samp_profile *base, samp_error *err)
{
    enum samp_grouping by = r->options->by ? r->options->by : SAMP_BY_FUNCTION;
    struct differ d = {.report = r, .profiles = {base, r->profile}};
    changes functions = {0};
    changes rows = {0};

    if (!base->total && !r->profile->total)
        return samp_fail(err, SAMP_E_NO_DATA, "neither side has samples to compare");
    SAMP_TRY(find_scale(&d, err));
    samp_status status = note_missing_modules(&d)
                             ? compare(&d, SAMP_BY_FUNCTION, &functions, err)
                             : samp_no_memory(err);
    if (status == SAMP_OK && by != SAMP_BY_FUNCTION)
        status = compare(&d, by, &rows, err);
    if (status == SAMP_OK) {
        put_rows(&d, by, by == SAMP_BY_FUNCTION ? &functions : &rows);
        put_verdict(&d, &functions);
    }
    samp_pool_free(&d.without_module);
    free(functions.at);
    free(rows.at);
    return status;
}
