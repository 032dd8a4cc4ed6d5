/* A function's instructions, with the samples of each. */
#ifndef SAMP_ANALYSIS_DISASSEMBLY_H
#define SAMP_ANALYSIS_DISASSEMBLY_H

#include "analysis/subjects.h"

/* An instruction, or else an address with samples that is in none. */
struct samp_listed {
    struct samp_location location; /* as if it had been sampled; `file` may be NULL */
    uint32_t offset; /* from the function's start; it wraps round for code before that */
    const char *label; /* its own or a made-up one; NULL if it has none and needs none */
    uint32_t depth, loop; /* of the innermost loop, and its header's offset */
    uint64_t self, total;
    struct samp_span bytes; /* in the executable, not relocated; none if no instruction */
    const char *text;
    const char *source; /* NULL if it was not found */
};

typedef SAMP_ARRAY(struct samp_listed) samp_listing;

/* Fills zeroed `rows` by function and offset, heeding the option "source". The caller
 * frees the array, even after a failure. The texts go into `strings`, whose `failed` is
 * set if memory runs out. */
samp_status samp_disassemble(const struct samp_subjects *subjects,
                             const samp_options *options, samp_listing *rows,
                             struct samp_pool *strings, samp_error *err);

#endif
