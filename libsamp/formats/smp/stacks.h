/* Following a sample file's call stacks. Only frames that changed are looked at. */
#ifndef SAMP_FORMATS_SMP_STACKS_H
#define SAMP_FORMATS_SMP_STACKS_H

#include "formats/smp/resolver.h"

/* Zero one, and set `resolver`. */
struct samp_stack_follower {
    struct samp_resolver *resolver;
    bool ends_in_sample; /* the innermost frame is always the sample itself */
    SAMP_ARRAY(struct samp_recorded_stack) stacks; /* by thread */
    samp_indexes callers;   /* the locations of the current stack, for the log */
    samp_indexes as_caller; /* by function: how often it is one in the current stack */
    uint32_t thread;        /* whose totals are being added up */
    struct samp_hash
        parts;   /* of the profile's `thread_callees`, by thread and function */
    bool failed; /* memory ran out for those */
};

/* Samples of one thread, each with the change to its stack and its own location. */
struct samp_stacked_samples {
    uint32_t thread;
    size_t count;
    const samp_stack_change *changes;
    uint32_t *leaves;      /* those that a wait has called are replaced by waiting ones */
    const uint8_t *packed; /* their addresses */
};

/* Stores each sample's node in the profile's tree. The profile's total must be that of
 * the samples before these. */
samp_status samp_follow_stacks(struct samp_stack_follower *follower,
                               struct samp_stacked_samples samples, uint32_t *nodes,
                               samp_error *err);

/* Much quicker, where only each function's total is needed: adds to profile->in_callees,
 * and leaves the tree alone. */
samp_status samp_follow_totals(struct samp_stack_follower *follower,
                               struct samp_stacked_samples samples, samp_error *err);

void samp_stack_follower_free(struct samp_stack_follower *follower);

#endif
