/* Matching images across recordings. */
#include "smp/builds.h"

#include "base/path.h"

#include <inttypes.h>

/* For an image that has the name of `known`, but not its time stamp. */
static samp_status accept_as_same(struct samp_builds *builds, struct samp_build *known,
                                  struct samp_span name, uint32_t time_stamp,
                                  const char *source, const samp_options *options,
                                  samp_error *err)
{
    if (!time_stamp || !known->time_stamp) {
        samp_note(options, source,
                  "taking %.*s for the build in %s; one has no time stamp",
                  SAMP_SPAN_ARGS(name), known->source);
        /* Later inputs have to agree with the first stamp that is known. */
        if (time_stamp)
            *known = (struct samp_build){time_stamp, source, known->run};
        return SAMP_OK;
    }
    if (options->force) {
        builds->has_forced = true;
        samp_note(options, source,
                  "%.*s is another build than in %s; its samples may get the wrong names",
                  SAMP_SPAN_ARGS(name), known->source);
        return SAMP_OK;
    }
    return samp_blame(
        samp_fail(err, SAMP_E_CONFLICT,
                  "%.*s (time stamp %08" PRIx32 ") is another build than in %s "
                  "(%08" PRIx32 "); use --force to merge them anyway",
                  SAMP_SPAN_ARGS(name), time_stamp, known->source, known->time_stamp),
        source, err);
}

samp_status samp_builds_find(struct samp_builds *builds, const char *path,
                             uint32_t time_stamp, size_t run, const char *source,
                             const samp_options *options, uint32_t *index,
                             samp_error *err)
{
    struct samp_span name = samp_base_name(samp_image_path(path));
    uint32_t name_id = samp_string_id(samp_intern_lower(&builds->names, name));
    uint64_t key = samp_pair_key(name_id, time_stamp);

    SAMP_TRY(samp_allocated(!builds->names.failed, err));
    if ((*index = samp_hash_get(&builds->by_name_and_stamp, key)) != SAMP_NONE)
        return SAMP_OK;
    uint32_t namesake = *index = samp_hash_get(&builds->by_name, name_id);
    /* One run may well load two libraries of the same name. */
    if (namesake != SAMP_NONE && builds->list.at[namesake].run != run) {
        SAMP_TRY(accept_as_same(builds, &builds->list.at[namesake], name, time_stamp,
                                source, options, err));
    } else {
        *index = (uint32_t)builds->list.count;
        if (!SAMP_PUSH(&builds->list, ((struct samp_build){time_stamp, source, run})) ||
            (namesake == SAMP_NONE && !samp_hash_put(&builds->by_name, name_id, *index)))
            return samp_no_memory(err);
    }
    return samp_allocated(samp_hash_put(&builds->by_name_and_stamp, key, *index), err);
}

void samp_builds_free(struct samp_builds *builds)
{
    free(builds->list.at);
    samp_pool_free(&builds->names);
    samp_hash_free(&builds->by_name);
    samp_hash_free(&builds->by_name_and_stamp);
}
