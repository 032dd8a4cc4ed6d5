/* -etp: from the call graph to a profile, with names and self times. */
#include "base/number.h"
#include "formats/common/import_symbols.h"
#include "formats/prf/prf.h"
#include "profile/calls.h"
#include "symbols/search.h"

/* A function's calls from and to others. Those to itself overlap, so their ticks are left
 * out. */
struct traffic {
    uint64_t ticks_in, ticks_out, calls_made;
    uint32_t location;
};

struct etp_importer {
    samp_profile *profile;
    const samp_options *options;
    struct samp_prf_graph graph;
    struct samp_search search;
    struct traffic *traffic; /* by the graph's functions */
    size_t misfits, reentered, overdrawn;
};

static uint64_t ticks_of(struct samp_prf_sums sums)
{
    return sums.ticks > 0 ? (uint64_t)sums.ticks : 0;
}

/* Makes the first image that is no DLL the main program. A DLL that is unloaded early is
 * listed before its program. */
static void put_program_first(struct etp_importer *im)
{
    samp_profile *p = im->profile;
    uint32_t first = 0;

    while (first < p->shared.images.count &&
           samp_span_ends_nocase(samp_span_of(p->shared.images.at[first].name), ".dll"))
        first++;
    if (first == p->shared.images.count)
        return;
    samp_profile_put_first(p, first);
    for (size_t i = 0; i < im->graph.functions.count; i++)
        im->graph.functions.at[i].image =
            samp_index_after_putting_first(im->graph.functions.at[i].image, first);
}

static samp_status load_symbols(struct etp_importer *im, samp_error *err)
{
    samp_profile *p = im->profile;

    for (size_t i = 0; i < p->shared.images.count; i++)
        SAMP_TRY(
            samp_search_announce(&im->search, p->shared.images.at[i].recorded_path, err));
    for (uint32_t i = 0; i < p->shared.images.count; i++)
        SAMP_TRY(samp_load_image_symbols(p, i, 0, &im->search, err));
    samp_search_warn_of_unused(&im->search);
    return SAMP_OK;
}

/* Finds a function's location. Every address in the file is a function's start, so a
 * symbol that starts below it belongs to another function, and is not used. */
static samp_status locate(struct etp_importer *im, const struct samp_prf_function *f,
                          uint32_t *location, samp_error *err)
{
    samp_profile *p = im->profile;
    const struct samp_profile_image *image = &p->shared.images.at[f->image];
    const struct samp_symbols none = {0};
    struct samp_image_address resolved = {.zone = SAMP_IN_IMAGE,
                                          .image = f->image,
                                          .link = {f->offset, 1},
                                          .enclosed = true};
    bool fits =
        !samp_name_address(&resolved, &image->symbols, image->name, &p->shared.strings)
             .offset;

    im->misfits += !fits;
    return samp_location_for_address(p, &resolved, fits ? &image->symbols : &none,
                                     (uint32_t)(image->bases.at[0].address + f->offset),
                                     location, err);
}

static void count_traffic(struct etp_importer *im)
{
    for (size_t i = 0; i < im->graph.pairs.count; i++) {
        const struct samp_prf_pair *pair = &im->graph.pairs.at[i];
        struct traffic *caller = &im->traffic[pair->caller];
        struct traffic *callee = &im->traffic[pair->callee];

        caller->calls_made = samp_add_capped(caller->calls_made, pair->sums.calls);
        if (caller == callee)
            continue;
        caller->ticks_out = samp_add_capped(caller->ticks_out, ticks_of(pair->sums));
        callee->ticks_in = samp_add_capped(callee->ticks_in, ticks_of(pair->sums));
    }
}

static samp_status add_function(struct etp_importer *im, size_t index, samp_error *err)
{
    const struct samp_prf_function *f = &im->graph.functions.at[index];
    struct traffic *traffic = &im->traffic[index];
    struct samp_call_figures figures = {
        .calls = f->sums.calls,
        .calls_made = traffic->calls_made,
        .total = {.min = UINT64_MAX, .sum = ticks_of(f->sums)},
        .self.min = UINT64_MAX};
    /* When a callee calls this function again, the inner call's time is in `ticks_in` but
     * not in the function's own total. The greater figure is what its callees' time must
     * be taken from. */
    uint64_t received = SAMP_MAX(figures.total.sum, traffic->ticks_in);

    if (f->sums.ticks > 0 && received > figures.total.sum)
        im->reentered++;
    if (received < traffic->ticks_out)
        im->overdrawn++;
    else
        figures.self.sum = SAMP_MIN(received - traffic->ticks_out, figures.total.sum);
    SAMP_TRY(locate(im, f, &traffic->location, err));
    return samp_calls_add_measured(im->profile, traffic->location, &figures, err);
}

static samp_status add_pair(struct etp_importer *im, const struct samp_prf_pair *pair,
                            samp_error *err)
{
    samp_profile *p = im->profile;
    struct samp_call_pair added = {
        p->shared.function_of.at[im->traffic[pair->caller].location],
        p->shared.function_of.at[im->traffic[pair->callee].location], pair->sums.calls,
        ticks_of(pair->sums)};

    return samp_allocated(SAMP_PUSH(&p->measured.pairs, added), err);
}

static void warn_of_doubts(const struct etp_importer *im)
{
    const char *source = im->profile->source;

    if (im->misfits)
        samp_note(
            im->options, source,
            "no symbol starts where %zu of its functions do, so they go by address; "
            "the symbols lack static functions, or are another build's",
            im->misfits);
    if (im->reentered)
        samp_note(im->options, source,
                  "some functions call each other in a circle; how they share their self "
                  "time is an estimate");
    if (im->overdrawn)
        samp_note(
            im->options, source,
            "%zu of its functions took less than their callees, and get a self time "
            "of 0; a call that is still running at exit() is not timed",
            im->overdrawn);
}

static samp_status import(struct etp_importer *im, struct samp_text *text,
                          samp_error *err)
{
    samp_profile *p = im->profile;

    SAMP_TRY(samp_prf_read_graph(text, p, &im->graph, err));
    /* The file's rate may have wrapped unnoticed, so the user's comes first. */
    if (im->graph.ticks_per_second && im->options->tick_rate <= 0)
        p->unit_nanoseconds = 1e9 / (double)im->graph.ticks_per_second;
    p->kind = SAMP_CALL_GRAPH;
    p->has_links = true;
    put_program_first(im);
    SAMP_TRY(samp_search_start(&im->search, samp_input_path(text->lines.input),
                               im->options, &p->shared.strings, err));
    SAMP_TRY(load_symbols(im, err));
    im->traffic = samp_zeroed(im->graph.functions.count, sizeof *im->traffic);
    SAMP_TRY(samp_allocated(im->traffic, err));
    count_traffic(im);
    for (size_t i = 0; i < im->graph.functions.count; i++)
        SAMP_TRY(add_function(im, i, err));
    for (size_t i = 0; i < im->graph.pairs.count; i++)
        SAMP_TRY(add_pair(im, &im->graph.pairs.at[i], err));
    warn_of_doubts(im);
    return SAMP_OK;
}

samp_status samp_prf_import_etp(samp_profile *p, struct samp_text *text, samp_error *err)
{
    struct etp_importer im = {.profile = p, .options = text->options};
    samp_status status = import(&im, text, err);

    free(im.graph.functions.at);
    free(im.graph.pairs.at);
    free(im.traffic);
    samp_search_free(&im.search);
    return status;
}
