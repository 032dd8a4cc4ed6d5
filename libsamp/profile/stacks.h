/* Going through the stacks that have weight, whether the tree or the log holds them. The
 * same stack may come more than once. */
#ifndef SAMP_PROFILE_STACKS_H
#define SAMP_PROFILE_STACKS_H

#include "profile/profile.h"

struct samp_stacks {
    uint32_t *locations; /* outermost first */
    size_t depth;        /* at least 1 */
    size_t kept;         /* so many of them are as in the stack before */
    uint64_t weight;
    uint32_t node;
    uint32_t sample; /* of a stack from the log: its number */

    const samp_profile *profile;
    uint32_t next_node;
    struct samp_walk walk;
    struct samp_log_entry entry;
};

/* False when memory runs out. It must be freed either way. */
bool samp_stacks_start(struct samp_stacks *stacks, const samp_profile *profile);

/* Each is false after the last. The second leaves out those in the tree. */
bool samp_stacks_next(struct samp_stacks *stacks);
bool samp_stacks_next_logged(struct samp_stacks *stacks);

void samp_stacks_free(struct samp_stacks *stacks);

static inline uint32_t samp_stacks_function(const struct samp_stacks *stacks,
                                            size_t level)
{
    return stacks->profile->shared.function_of.at[stacks->locations[level]];
}

#endif
