/* The frames of the two sides of a comparison.
 *
 * A demo that is played in real time lasts as long however fast the program is, and only
 * draws more frames or fewer. So where the counts of frames differ, the comparison is of
 * the time per frame: it leaves out the samples before the first frame and after the
 * last, and scales the base to as many frames as there are now. */
#ifndef SAMP_ANALYSIS_DIFF_FRAMES_H
#define SAMP_ANALYSIS_DIFF_FRAMES_H

#include "analysis/diff.h"
#include "analysis/frames.h"

enum samp_figure_kind {
    SAMP_FIGURE_IS_COUNT, /* per run */
    SAMP_FIGURE_IS_RATE,
    SAMP_FIGURE_IS_SECONDS
};

/* A row of the table that text, CSV, JSON and the page all show. */
struct samp_game_frame_figure {
    const char *name, *label; /* for scripts, and for people */
    enum samp_figure_kind kind;
    double values[2];
};

struct samp_game_frame_diff {
    struct samp_game_frames sides[2];
    SAMP_ARRAY(struct samp_game_frame_figure)
    figures; /* empty unless both sides have frames */
    /* If time per frame is compared, the frames of one run now; else 0. */
    double per_frame;
    bool includes_rest;     /* time outside the frames, as a side lacks the time order */
    double left_out[2];     /* or else that time, in seconds per run */
    samp_profile *views[2]; /* the samples in frames */
};

/* Fills zeroed `frames` for a `diff` that has been started, and starts that again by time
 * per frame if the counts differ. `frames` must be freed whatever happens, and not before
 * `diff` is done with. */
samp_status samp_game_frame_diff_make(struct samp_diff *diff, const samp_options *options,
                                      struct samp_game_frame_diff *frames,
                                      samp_error *err);
void samp_game_frame_diff_free(struct samp_game_frame_diff *frames);

/* Appends "12.50 ms", for a weight that samp_diff_measure() gave. */
void samp_game_frame_diff_put_time(const struct samp_game_frame_diff *frames,
                                   const struct samp_diff *diff, double weight,
                                   struct samp_buffer *text);

/* Appends what the reader has to know of the frames, such as that the time per frame is
 * compared. The sentence before lacks its full stop, and so does the last of these. */
void samp_game_frame_diff_remark(const struct samp_game_frame_diff *frames,
                                 struct samp_buffer *text);

#endif
