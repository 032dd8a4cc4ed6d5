/* Which functions a pprof profile asks to have cut from its stacks. */
#include "formats/pprof/pprof.h"
#include "symbols/demangle/demangle.h"

/* Why a pattern cannot be used, by the status of compiling it. */
static const char *obstacle(samp_status status)
{
    if (status == SAMP_E_UNSUPPORTED)
        return "needs regular expressions, which this system lacks";
    return status == SAMP_E_LIMIT ? "is past the limit for patterns"
                                  : "is not understood";
}

samp_status samp_pprof_read_drop(struct samp_pprof *pp, const samp_options *options,
                                 samp_error *err)
{
    uint64_t top[PB_KEEP_FRAMES + 1] = {0};
    struct samp_span drop;
    struct samp_span keep;

    samp_pprof_numbers(pp, top, SAMP_COUNT(top));
    SAMP_TRY(
        samp_at_offset(samp_pprof_string(pp, top[PB_DROP_FRAMES], &drop, err), 0, err));
    if (!drop.size)
        return SAMP_OK;
    SAMP_TRY(
        samp_at_offset(samp_pprof_string(pp, top[PB_KEEP_FRAMES], &keep, err), 0, err));

    samp_status status = samp_pattern_compile(drop, &pp->drop);
    if (status == SAMP_OK && keep.size)
        status = samp_pattern_compile(keep, &pp->keep);
    if (status == SAMP_OK || status == SAMP_E_MEMORY)
        return samp_allocated(status == SAMP_OK, err);
    samp_pattern_free(pp->drop);
    pp->drop = NULL;
    samp_note(options, pp->names.profile->source,
              "its drop_frames or keep_frames %s, so all frames are kept",
              obstacle(status));
    return SAMP_OK;
}

/* Without its arguments, and without the dot of PowerPC's entry points. */
static struct samp_span bare_name(struct samp_span name)
{
    samp_span_skip(&name, ".");
    for (struct samp_span rest = name; rest.size;) {
        if (samp_span_skip(&rest, "(anonymous namespace)") ||
            samp_span_skip(&rest, "operator()"))
            continue;
        if (rest.at[0] == '(')
            return samp_span_head(name, name.size - rest.size);
        rest = samp_span_from(rest, 1);
    }
    return name;
}

samp_status samp_pprof_judge(struct samp_pprof *pp, struct samp_pprof_function *function,
                             bool is_system_name, samp_error *err)
{
    struct samp_buffer demangled = {0};
    bool is_kept = false;

    if (!pp->drop || !function->name.size)
        return SAMP_OK;
    /* pprof demangles a name first, unless the profile has its own spelling of it. */
    struct samp_span name =
        bare_name(is_system_name && samp_demangle_gcc(function->name, false, &demangled)
                      ? samp_buffer_contents(&demangled)
                      : function->name);
    samp_status status =
        demangled.failed ? samp_no_memory(err)
                         : samp_pattern_match(pp->drop, name, &function->is_dropped, err);
    if (status == SAMP_OK && function->is_dropped)
        status = samp_pattern_match(pp->keep, name, &is_kept, err);
    function->is_dropped &= !is_kept;
    free(demangled.at);
    return status;
}
