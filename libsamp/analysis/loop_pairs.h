/* Which loop of one build is which loop of another. */
#ifndef SAMP_ANALYSIS_LOOP_PAIRS_H
#define SAMP_ANALYSIS_LOOP_PAIRS_H

#include "analysis/loop_groups.h"

/* A loop, or the function around it, on one side of a comparison. */
struct samp_side_loop {
    uint32_t function; /* the same number on both sides */
    int side;
    struct samp_loop_info *info;
};

/* Sorts the loops, and changes their entries so that partners have one `number`, which no
 * other loop of their function has. Where both sides of a function have loops without a
 * partner, those may or may not be the same, so they all get the function's own entry.
 * *unpaired is the number of such functions. False when memory runs out. */
bool samp_loops_pair(struct samp_side_loop *loops, size_t count, size_t *unpaired);

#endif
