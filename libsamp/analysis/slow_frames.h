/* What slow frames do that the others do not.
 *
 * Each sample is charged to one function, so that the rows add up. That is its innermost
 * function, unless this is only a helper: part of a library, or a routine that slow
 * frames reach through another caller than typical ones do. A helper's samples are its
 * caller's, but never main's, which would say nothing. */
#ifndef SAMP_ANALYSIS_SLOW_FRAMES_H
#define SAMP_ANALYSIS_SLOW_FRAMES_H

#include "analysis/frames.h"

enum {
    SAMP_WORST_FRAMES = 10,
    SAMP_HOT_IN_FRAME = 3
};

/* Weights per frame, as means. */
struct samp_contrast {
    double slow, typical;
};

static inline double samp_extra(struct samp_contrast c)
{
    return c.slow - c.typical;
}

struct samp_suspect {
    struct samp_contrast weight;
    uint32_t function;
    uint32_t helper; /* that most of its extra weight is in, or SAMP_NONE */
    /* The function's shares of each slow frame's extra time, added up. Every slow frame
     * thus counts the same, and one long pause for loading does not outrank a stutter. */
    double blame;
    size_t slow_frames;   /* those in which it takes notably longer than is typical */
    double extra_in_them; /* together */
};

struct samp_worst_frame {
    uint32_t index;
    uint64_t weight; /* with its waiting, which is never among the hot */
    struct {
        uint64_t weight; /* 0 if there are no more */
        uint32_t function;
    } hot[SAMP_HOT_IN_FRAME];
};

struct samp_slow_frames {
    SAMP_ARRAY(struct samp_suspect) suspects; /* for free(); greatest blame first */
    struct samp_worst_frame worst[SAMP_WORST_FRAMES]; /* longest first */
    size_t worst_count;
    /* How many threads were left out as idle: they stay in one function in every frame,
     * so their time only follows the frame's length. */
    size_t idle_threads;
};

/* Fills zeroed `slow`. There must be frames. */
samp_status samp_slow_frames_explain(const samp_profile *profile,
                                     const struct samp_game_frames *frames,
                                     struct samp_slow_frames *slow, samp_error *err);

#endif
