/* Where one run of a merged file ends and the next begins.
 *
 * A RUN block says so. It follows a mark, the run boundary ("seam" in smp(5)), which is
 * for people to see and to filter by. Files of the first releases have the mark alone,
 * and a program can set one just like it, so there the blocks around it have to tell;
 * smp(5) has the rules. */
#ifndef SAMP_SMP_RUN_BOUNDARY_H
#define SAMP_SMP_RUN_BOUNDARY_H

#include "smp/reader.h"

/* With the number of the input, from 1, and the SAMP_SPAN_ARGS of its file's name. */
#define SAMP_RUN_BOUNDARY_FORMAT "run %zu: %.*s"

/* Whether a file without RUN blocks could be split at a mark with this text. */
bool samp_looks_like_run_boundary(const char *text);

/* What the blocks so far show of a file without RUN blocks. Zero one, and set
 * `is_merged` if INFO rules out smprec. */
struct samp_old_boundaries {
    bool is_merged, is_recording; /* neither, until that is known */
    bool seems_merged, has_candidates;
    uint64_t samples_end; /* the tick after all samples so far */
    uint64_t next_tick;   /* that after the latest block, if it had room for more */
    uint16_t thread;      /* of that block */
    uint32_t mark_tick;   /* of the latest mark that is like a run boundary */
    bool mark_waits;      /* no samples have come since */
};

/* Takes each block that the reader gives, and tells whether it is a run boundary. It may
 * look ahead, so the block is not valid afterwards if it is a mark. */
samp_status samp_old_boundaries_feed(struct samp_old_boundaries *boundaries,
                                     samp_reader *reader, const struct samp_step *step,
                                     bool *is_boundary, samp_error *err);

#endif
