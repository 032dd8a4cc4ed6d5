/* Reading pprof. Its fields may come in any order and refer to each other, so the file is
 * gone over once for each kind: tables.c reads what samples refer to, and
 * import.c the samples. */
#ifndef SAMP_FORMATS_PPROF_PPROF_H
#define SAMP_FORMATS_PPROF_PPROF_H

#include "base/limits.h"
#include "formats/common/import_names.h"
#include "formats/pprof/pattern.h"
#include "formats/pprof/protobuf.h"

struct samp_pprof_mapping {
    uint32_t image;
    /* Subtracting this from an address gives its offset in the file. */
    uint64_t bias;
};

struct samp_pprof_function {
    struct samp_span name;
    const char *file, *module;
    uint32_t image, index; /* what it became last time */
    bool is_dropped;
};

struct samp_pprof_frame {
    uint32_t location; /* ours */
    bool is_dropped;
};

struct samp_pprof_location {
    uint64_t id;
    uint32_t first, count;
};

struct samp_pprof {
    struct samp_import_names names;
    struct samp_cursor file;
    size_t samples_end; /* of their first unbroken run in the file; 0 if there is none */
    SAMP_ARRAY(struct samp_span) strings;

    SAMP_ARRAY(struct samp_pprof_mapping) mappings;
    SAMP_ARRAY(struct samp_pprof_function) functions;
    /* A location is several of ours if functions were inlined. */
    SAMP_ARRAY(struct samp_pprof_location) locations;
    SAMP_ARRAY(struct samp_pprof_frame) frames; /* those, innermost first */
    struct samp_hash mapping_ids, function_ids, location_ids;
    struct samp_pattern *drop, *keep;
};

/* Fails for a file of pprof's forerunner, which could pass for another format. */
samp_status samp_pprof_refuse_legacy(struct samp_cursor head, samp_error *err);

typedef samp_status samp_pprof_visit_fn(void *context, struct samp_cursor message,
                                        samp_error *err);

/* Calls `visit` for each top-level field with this number, and adds its offset to a
 * failure. */
samp_status samp_pprof_each(const struct samp_pprof *pprof, unsigned number,
                            samp_pprof_visit_fn *visit, void *context, samp_error *err);

/* Stores the numbers in the top-level fields below `count`, and leaves the rest alone. */
void samp_pprof_numbers(const struct samp_pprof *pprof, uint64_t *values, size_t count);

samp_status samp_pprof_string(const struct samp_pprof *pprof, uint64_t index,
                              struct samp_span *text, samp_error *err);

samp_status samp_pprof_read_tables(struct samp_pprof *pprof, const samp_options *options,
                                   samp_error *err);

/* Reads drop_frames and keep_frames, which needs the strings. */
samp_status samp_pprof_read_drop(struct samp_pprof *pprof, const samp_options *options,
                                 samp_error *err);

/* Sets the function's `is_dropped` by the profile's drop_frames and keep_frames patterns.
 * `is_system_name` says that the name is the linker's. */
samp_status samp_pprof_judge(struct samp_pprof *pprof,
                             struct samp_pprof_function *function, bool is_system_name,
                             samp_error *err);

void samp_pprof_free(struct samp_pprof *pprof);

static inline samp_status samp_pprof_check_table(size_t count, samp_error *err)
{
    return samp_check_count(count, SAMP_MAX_RECORDS, "entries in a table", err);
}

#endif
