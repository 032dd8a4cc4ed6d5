/* The callers of samples, for recordings in which nearly every stack is a new one. A tree
 * saves nothing on those, and takes ten times the memory for each frame.
 *
 * A logged sample still has a node, right below its thread, which bears its weight and
 * stands for it in the order. So whatever asks only where samples were taken needs to
 * know nothing of the log. Whatever asks for their callers uses profile/stacks.h. */
#ifndef SAMP_PROFILE_STACK_LOG_H
#define SAMP_PROFILE_STACK_LOG_H

#include "profile/tree.h"

/* A zeroed one is empty. */
struct samp_stack_log {
    /* For each sample: how many unlogged ones came before it, its node less `first_node`,
     * how many callers it keeps from the entry before, how many it adds, and those. Each
     * number takes 15 bits to a word, with the top bit set if more follow. */
    SAMP_ARRAY(uint16_t) words;
    uint64_t frames;     /* in all of its stacks together */
    uint32_t end_sample; /* the number of the last sample, plus one */
    uint32_t first_node;
    SAMP_ARRAY(bool) is_logged; /* by node; may end early */
    struct samp_hash node_of;   /* by root and location */
    samp_indexes callers;       /* of the last entry */
};

struct samp_logged_sample {
    uint32_t number; /* among all samples, as in the order */
    uint32_t root, leaf;
    const uint32_t *callers; /* locations, outermost first */
    size_t caller_count;
};

/* Whether the next sample with callers is better off in the log than in the tree. */
bool samp_stack_log_is_due(const struct samp_stack_log *log,
                           const struct samp_tree *tree);

/* Stores the sample's node, for the caller to weigh. */
samp_status samp_stack_log_add(struct samp_stack_log *log, struct samp_tree *tree,
                               const struct samp_logged_sample *sample, uint32_t *node,
                               samp_error *err);

static inline bool samp_is_logged(const struct samp_stack_log *log, size_t node)
{
    return node < log->is_logged.count && log->is_logged.at[node];
}

/* A position in the log. A zeroed one is at its start. */
struct samp_log_entry {
    size_t next_word;
    uint32_t end_sample, node;
    size_t caller_count, kept;
};

/* Moves to the next entry, and updates `callers`, which are those of the one before.
 * False after the last. */
bool samp_stack_log_next(const struct samp_stack_log *log, struct samp_log_entry *entry,
                         uint32_t *callers);

void samp_stack_log_free(struct samp_stack_log *log);

#endif
