/* How many stacks are cut, and why. The unwinder has counted the causes, but only for the
 * whole recording. So the weight is taken from the [cut] frames themselves, which a view
 * or a converted profile still has. */
#include "analysis/cut_stacks.h"

#include "analysis/groups.h"
#include "symbols/naming.h"

enum {
    WARNING_PERCENT = 5
};

static const char *const causes[SAMP_STACK_ENDS] = {
    [SAMP_CUT_BY_SCAN] =
        "smprec stopped scanning a large or busy stack; move large buffers off it",
    [SAMP_CUT_NO_STACK] = "the system was on its own stack; --image leaves that out",
    [SAMP_CUT_NOT_RECORDED] =
        "the samples were salvaged, or recorded without stacks; record again with smprec",
    [SAMP_CUT_NO_CODE] =
        "the code that ran is not at hand, as the system's is not; put your own "
        "libraries beside the recording",
    [SAMP_CUT_AMBIGUOUS] = "several words could be the return address of a frame that "
                           "varies in size; record "
                           "with this version of smprec, and compile with -of+",
    [SAMP_CUT_STACK_MISUSED] = "assembly code puts the stack pointer to other uses; its "
                               "self time is right, but its callers cannot be known",
    [SAMP_CUT_NO_CALLER] =
        "the stack was not as the code says that it must be; make sure "
        "that the program is the build that ran",
    [SAMP_CUT_TOO_DEEP] = "the calls go too deep; the innermost are right"};

static samp_status weigh_cut_frames(const samp_profile *p, uint64_t *weight,
                                    samp_error *err)
{
    const char *name = samp_zone_name(SAMP_IN_CUT);
    struct samp_groups groups = {0};
    bool has_any = false;

    for (size_t i = 0; i < p->shared.functions.count; i++)
        has_any |= strcmp(p->shared.functions.at[i].name, name) == 0;

    samp_status status =
        has_any ? samp_groups_make(p, SAMP_BY_FUNCTION, &groups, err) : SAMP_OK;

    for (size_t i = 0; status == SAMP_OK && i < groups.list.count; i++)
        if (strcmp(samp_function_at(p, groups.list.at[i].location)->name, name) == 0)
            *weight += groups.list.at[i].total;
    samp_groups_free(&groups);
    return status;
}

/* `cause` may be NULL. */
static void describe(const samp_profile *p, const char *cause,
                     struct samp_cut_stacks *cuts)
{
    /* Unless all stacks are cut, both shares are kept at 0.1% or more, so that neither
     * prints as 0. */
    double percent = 100.0 * (double)cuts->weight / (double)p->total;

    if (cuts->weight < p->total)
        percent = SAMP_MAX(0.1, SAMP_MIN(percent, 99.9));
    snprintf(cuts->text, sizeof cuts->text,
             "%.1f%% are whole, and %.1f%% start at [cut]%s%s", 100 - percent, percent,
             cause ? ", mostly as " : "", cause ? cause : "");
}

samp_status samp_cut_stacks_find(const samp_profile *p, struct samp_cut_stacks *cuts,
                                 samp_error *err)
{
    const uint64_t *ends = p->stack_ends;
    size_t main_cause = SAMP_WHOLE_STACK + 1;
    uint64_t unwound = 0;

    *cuts = (struct samp_cut_stacks){0};
    if (!p->has_stacks || !p->total)
        return SAMP_OK;
    for (size_t i = 0; i < SAMP_STACK_ENDS; i++) {
        unwound += ends[i];
        if (i != SAMP_WHOLE_STACK && ends[i] > ends[main_cause])
            main_cause = i;
    }
    if (unwound == p->total && !p->filters.count)
        cuts->weight = unwound - ends[SAMP_WHOLE_STACK];
    else
        SAMP_TRY(weigh_cut_frames(p, &cuts->weight, err));
    if (cuts->weight)
        describe(p, ends[main_cause] ? causes[main_cause] : NULL, cuts);
    else if (unwound)
        snprintf(cuts->text, sizeof cuts->text, "all are whole");
    return SAMP_OK;
}

samp_status samp_warn_of_cut_stacks(const samp_profile *p, const samp_options *options,
                                    samp_error *err)
{
    struct samp_cut_stacks cuts;

    SAMP_TRY(samp_cut_stacks_find(p, &cuts, err));
    if ((double)cuts.weight * 100 > (double)p->total * WARNING_PERCENT)
        samp_note(options, p->source, "callers' totals are too low: of the stacks, %s",
                  cuts.text);
    return SAMP_OK;
}
