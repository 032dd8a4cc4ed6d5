/* pprof's strings, mappings, functions and locations. */
#include "base/limits.h"
#include "base/path.h"
#include "formats/pprof/pprof.h"

#include <inttypes.h>

/* Samples are nearly all of a file and usually stand together, so that a search for any
 * other field can leap over them. */
static void find_samples(struct samp_pprof *pp)
{
    struct samp_cursor c = pp->file;
    struct samp_pb_field field;

    pp->samples_end = 0;
    while (samp_pb_next(&c, &field)) {
        if (field.number == PB_SAMPLE)
            pp->samples_end = c.pos;
        else if (pp->samples_end)
            return;
    }
}

static samp_status read_string(void *context, struct samp_cursor bytes, samp_error *err)
{
    struct samp_pprof *pp = context;

    if (!pp->strings.count && bytes.size)
        return samp_fail(err, SAMP_E_DAMAGED, "the first string is not empty");
    SAMP_TRY(samp_check_name(bytes.size, err));
    return samp_allocated(SAMP_PUSH(&pp->strings, samp_rest(&bytes)), err);
}

static samp_status define_id(struct samp_hash *ids, uint64_t id, samp_error *err)
{
    if (!id || samp_hash_get(ids, id) != SAMP_NONE)
        return samp_fail(err, SAMP_E_DAMAGED, "the id %" PRIu64 " is zero or used twice",
                         id);
    return samp_allocated(samp_hash_number(ids, id) != SAMP_NONE, err);
}

static samp_status read_mapping(void *context, struct samp_cursor message,
                                samp_error *err)
{
    struct samp_pprof *pp = context;
    uint64_t fields[PB_MAPPING_FILE + 1];
    struct samp_span path;

    SAMP_TRY(samp_pb_numbers(message, fields, SAMP_COUNT(fields), err));
    struct samp_pprof_mapping mapping = {0, fields[PB_MAPPING_START] -
                                                fields[PB_MAPPING_OFFSET]};
    SAMP_TRY(define_id(&pp->mapping_ids, fields[PB_ID], err));
    SAMP_TRY(samp_pprof_string(pp, fields[PB_MAPPING_FILE], &path, err));
    SAMP_TRY(samp_profile_image(pp->names.profile, path, 0, &mapping.image, err));
    return samp_allocated(SAMP_PUSH(&pp->mappings, mapping), err);
}

static samp_status read_function(void *context, struct samp_cursor message,
                                 samp_error *err)
{
    struct samp_pprof *pp = context;
    struct samp_pprof_function function = {.image = SAMP_NONE};
    uint64_t fields[PB_FUNCTION_FILE + 1];
    struct samp_span file;

    SAMP_TRY(samp_pb_numbers(message, fields, SAMP_COUNT(fields), err));
    SAMP_TRY(define_id(&pp->function_ids, fields[PB_ID], err));
    SAMP_TRY(samp_pprof_string(
        pp, fields[fields[PB_FUNCTION_NAME] ? PB_FUNCTION_NAME : PB_FUNCTION_SYSTEM_NAME],
        &function.name, err));
    SAMP_TRY(samp_pprof_string(pp, fields[PB_FUNCTION_FILE], &file, err));
    SAMP_TRY(
        samp_pprof_judge(pp, &function,
                         !fields[PB_FUNCTION_NAME] ||
                             fields[PB_FUNCTION_NAME] == fields[PB_FUNCTION_SYSTEM_NAME],
                         err));
    function.file = samp_profile_text(pp->names.profile, file);
    function.module = samp_profile_text(pp->names.profile, samp_stem(file));
    SAMP_TRY(samp_check_texts(&pp->names.profile->shared.strings, err));
    return samp_allocated(SAMP_PUSH(&pp->functions, function), err);
}

static samp_status add_frame(struct samp_pprof *pp, struct samp_location location,
                             bool is_dropped, samp_error *err)
{
    struct samp_pprof_frame frame = {.is_dropped = is_dropped};

    SAMP_TRY(samp_pprof_check_table(pp->frames.count + 1, err));
    SAMP_TRY(samp_profile_location(pp->names.profile, location, &frame.location, err));
    return samp_allocated(SAMP_PUSH(&pp->frames, frame), err);
}

static samp_status read_line(struct samp_pprof *pp, struct samp_cursor message,
                             uint32_t image, uint64_t address, samp_error *err)
{
    uint64_t fields[PB_LINE_NUMBER + 1];

    SAMP_TRY(samp_pb_numbers(message, fields, SAMP_COUNT(fields), err));
    uint32_t index = samp_hash_get(&pp->function_ids, fields[PB_LINE_FUNCTION]);
    if (index == SAMP_NONE)
        return samp_fail(err, SAMP_E_DAMAGED, "there is no function %" PRIu64,
                         fields[PB_LINE_FUNCTION]);
    struct samp_pprof_function *f = &pp->functions.at[index];
    if (f->image != image)
        SAMP_TRY(samp_import_names_function(
            &pp->names, f->name, f->name,
            (struct samp_function){.module = f->module, .file = f->file, .image = image},
            &f->index, err));
    f->image = image;
    uint32_t line =
        fields[PB_LINE_NUMBER] <= UINT32_MAX ? (uint32_t)fields[PB_LINE_NUMBER] : 0;
    return add_frame(pp,
                     (struct samp_location){f->index, line, f->file, {0}, address, false},
                     f->is_dropped, err);
}

static samp_status find_mapping(struct samp_pprof *pp, uint64_t id,
                                struct samp_pprof_mapping *mapping, samp_error *err)
{
    uint32_t index = samp_hash_get(&pp->mapping_ids, id);

    mapping->bias = 0;
    if (!id)
        return samp_profile_image(pp->names.profile, samp_span_of(""), 0, &mapping->image,
                                  err);
    if (index == SAMP_NONE)
        return samp_fail(err, SAMP_E_DAMAGED, "there is no mapping %" PRIu64, id);
    *mapping = pp->mappings.at[index];
    return SAMP_OK;
}

static samp_status read_location(void *context, struct samp_cursor message,
                                 samp_error *err)
{
    struct samp_pprof *pp = context;
    uint32_t first = (uint32_t)pp->frames.count;
    uint64_t fields[PB_LOCATION_ADDRESS + 1];
    struct samp_pprof_mapping mapping;
    struct samp_pb_field field;

    SAMP_TRY(samp_pb_numbers(message, fields, SAMP_COUNT(fields), err));
    struct samp_location bare = {.address = fields[PB_LOCATION_ADDRESS]};
    SAMP_TRY(define_id(&pp->location_ids, fields[PB_ID], err));
    SAMP_TRY(find_mapping(pp, fields[PB_LOCATION_MAPPING], &mapping, err));
    while (samp_pb_next(&message, &field)) {
        if (field.number == PB_LOCATION_LINE)
            SAMP_TRY(read_line(pp, field.bytes, mapping.image, bare.address, err));
        SAMP_TRY(samp_check_depth(pp->frames.count - first, err));
    }
    if (pp->frames.count == first) {
        SAMP_TRY(samp_import_names_address(
            &pp->names, mapping.image, bare.address - mapping.bias, &bare.function, err));
        SAMP_TRY(add_frame(pp, bare, false, err));
    }
    struct samp_pprof_location location = {fields[PB_ID], first,
                                           (uint32_t)pp->frames.count - first};
    return samp_allocated(SAMP_PUSH(&pp->locations, location), err);
}

samp_status samp_pprof_read_tables(struct samp_pprof *pp, const samp_options *options,
                                   samp_error *err)
{
    find_samples(pp);
    SAMP_TRY(samp_pprof_each(pp, PB_STRING, read_string, pp, err));
    if (!pp->strings.count)
        return samp_fail_at(err, SAMP_E_DAMAGED, pp->file.size,
                            "the file ends without its strings");
    SAMP_TRY(samp_pprof_read_drop(pp, options, err));
    SAMP_TRY(samp_pprof_each(pp, PB_MAPPING, read_mapping, pp, err));
    SAMP_TRY(samp_pprof_each(pp, PB_FUNCTION, read_function, pp, err));
    return samp_pprof_each(pp, PB_LOCATION, read_location, pp, err);
}

void samp_pprof_free(struct samp_pprof *pp)
{
    samp_import_names_free(&pp->names);
    free(pp->strings.at);
    free(pp->mappings.at);
    free(pp->functions.at);
    free(pp->locations.at);
    free(pp->frames.at);
    samp_hash_free(&pp->mapping_ids);
    samp_hash_free(&pp->function_ids);
    samp_hash_free(&pp->location_ids);
    samp_pattern_free(pp->drop);
    samp_pattern_free(pp->keep);
}
