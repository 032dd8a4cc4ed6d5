/* Matching images across recordings. */
#include "smp/builds.h"

#include "base/input.h"
#include "base/path.h"

#include <inttypes.h>

static struct samp_span name_of(const struct samp_build *build)
{
    return samp_base_name(samp_image_path(build->path));
}

/* Whether each input has an executable of its own, and the two have the same contents.
 * One file that is found for both proves nothing: it may have been rebuilt in between. */
static samp_status are_copies(struct samp_builds *builds, struct samp_known_build *known,
                              const struct samp_build *build, const samp_options *options,
                              bool *are, samp_error *err)
{
    struct samp_found_program own = {0};

    if (!known->was_looked_for)
        SAMP_TRY(builds->find_program(known->first.input, known->first.path, options,
                                      &known->program, err));
    known->was_looked_for = true;
    if (known->program.checksum)
        SAMP_TRY(builds->find_program(build->input, build->path, options, &own, err));
    *are = own.checksum && own.checksum == known->program.checksum &&
           !samp_same_id(own.file, known->program.file);
    return SAMP_OK;
}

static samp_status refuse_or_force(struct samp_builds *builds,
                                   const struct samp_build *known,
                                   const struct samp_build *build,
                                   const samp_options *options, samp_error *err)
{
    bool is_sure = build->checksum && known->checksum;
    struct samp_span name = name_of(build);
    const char *former = samp_input_name(known->input);

    if (options->force) {
        builds->has_forced = true;
        samp_note(
            options, samp_input_name(build->input),
            "%.*s is another build than in %s%s; its samples may get the wrong names",
            SAMP_SPAN_ARGS(name), former, is_sure ? "" : ", or lost its date in copying");
        return SAMP_OK;
    }
    if (is_sure)
        return samp_fail(err, SAMP_E_CONFLICT,
                         "%.*s (checksum %016" PRIx64 ") is another build than in %s "
                         "(%016" PRIx64 "); use --force to merge them anyway",
                         SAMP_SPAN_ARGS(name), build->checksum, former, known->checksum);
    return samp_fail(err, SAMP_E_CONFLICT,
                     "%.*s (time stamp %08" PRIx32 ") is another build than in %s "
                     "(%08" PRIx32 "), or lost its date in copying; use --force to merge "
                     "them anyway",
                     SAMP_SPAN_ARGS(name), build->time_stamp, former, known->time_stamp);
}

/* For an image that has the name of `known`, and comes from another input. */
static samp_status accept_as_same(struct samp_builds *builds,
                                  struct samp_known_build *known,
                                  const struct samp_build *build,
                                  const samp_options *options, samp_error *err)
{
    struct samp_build *first = &known->first;
    bool is_same = false;

    if (build->checksum && first->checksum) {
        is_same = build->checksum == first->checksum;
    } else if (build->time_stamp == first->time_stamp) {
        is_same = true;
    } else if (!build->time_stamp || !first->time_stamp) {
        is_same = true;
        samp_note(options, samp_input_name(build->input),
                  "taking %.*s for the build in %s; one has no time stamp",
                  SAMP_SPAN_ARGS(name_of(build)), samp_input_name(first->input));
    } else {
        SAMP_TRY(are_copies(builds, known, build, options, &is_same, err));
    }
    known->is_mixed |= build->checksum != first->checksum;
    if (!is_same)
        return samp_blame(refuse_or_force(builds, first, build, options, err),
                          samp_input_name(build->input), err);
    /* Later inputs have to agree with the first checksum or stamp that is known. */
    if (!first->checksum && (build->checksum || !first->time_stamp))
        *first = (struct samp_build){build->path, build->time_stamp, build->checksum,
                                     build->input, first->run};
    return SAMP_OK;
}

samp_status samp_builds_find(struct samp_builds *builds, const struct samp_build *build,
                             const samp_options *options, uint32_t *index,
                             samp_error *err)
{
    struct samp_build kept = *build;
    const char *name = samp_intern_lower(&builds->names, name_of(build));
    uint32_t name_id = samp_string_id(name);
    uint32_t identity =
        samp_string_id(samp_intern_printf(&builds->names, "%" PRIx32 " %" PRIx64 " %s",
                                          build->time_stamp, build->checksum, name));

    kept.path = samp_intern_text(&builds->names, build->path);
    SAMP_TRY(samp_allocated(!builds->names.failed, err));
    if ((*index = samp_hash_get(&builds->by_identity, identity)) != SAMP_NONE)
        return SAMP_OK;
    uint32_t namesake = *index = samp_hash_get(&builds->by_name, name_id);
    /* One run may well load two libraries of the same name. */
    if (namesake != SAMP_NONE && builds->list.at[namesake].first.run != build->run) {
        SAMP_TRY(accept_as_same(builds, &builds->list.at[namesake], &kept, options, err));
    } else {
        *index = (uint32_t)builds->list.count;
        if (!SAMP_PUSH(&builds->list, (struct samp_known_build){.first = kept}) ||
            (namesake == SAMP_NONE && !samp_hash_put(&builds->by_name, name_id, *index)))
            return samp_no_memory(err);
    }
    return samp_allocated(samp_hash_put(&builds->by_identity, identity, *index), err);
}

void samp_builds_free(struct samp_builds *builds)
{
    free(builds->list.at);
    samp_pool_free(&builds->names);
    samp_hash_free(&builds->by_name);
    samp_hash_free(&builds->by_identity);
}
