/* Remarks at the end of the command line of a data set that this library wrote. They hold
 * what the format has no field for. Users' files contain these words, so the words must
 * never change. */
#ifndef SAMP_KPRF_REMARKS_H
#define SAMP_KPRF_REMARKS_H

#include "base/run_text.h"
#include "kprf/set.h"

/* The first of `microseconds`, `has_only_sums` and `unit` that is set says what a tick
 * is. Without any, it is the processor's, as kProfiler measured it. */
struct samp_kprf_remarks {
    struct samp_span program;       /* the rest of the command line */
    struct samp_run_count runs;     /* one, if nothing is said */
    struct samp_span run_ids;       /* see samp_run_ids_write(); may be empty */
    uint32_t stamp;                 /* of the sidecar map, or 0 */
    uint32_t microseconds;          /* per sample; a tick is then a microsecond */
    bool has_only_sums, lacks_self; /* as in Watcom's instrumented profiles */
    uint64_t hertz;                 /* of their cycles; 0 if unknown */
    struct samp_span unit;
};

/* The texts are the set's. */
struct samp_kprf_remarks samp_kprf_read_remarks(const samp_kprf *set);

/* Writes the remarks into the set's command line. The count and ids of runs are taken
 * from `runs`, not from `remarks`. */
samp_status samp_kprf_write_remarks(samp_kprf *set,
                                    const struct samp_kprf_remarks *remarks,
                                    const samp_run_list *runs, samp_error *err);

/* Whether the set was converted from another format, as any remark other than that on
 * runs shows. */
static inline bool samp_kprf_is_converted(const struct samp_kprf_remarks *remarks)
{
    return remarks->stamp || remarks->microseconds || remarks->has_only_sums ||
           remarks->unit.size;
}

/* Whether the set was made from samples or other weights, which know nothing of calls. */
static inline bool samp_kprf_has_estimates(const struct samp_kprf_remarks *remarks)
{
    return remarks->microseconds || remarks->unit.size;
}

/* In a converted set, the number of a segment whose offsets are an ELF file's own
 * addresses, unless its base of 0 shows that. */
#define SAMP_KPRF_MOVED_ELF 0xFFFFU

#endif
