/* How far two recordings of one build can differ. */
#ifndef SAMP_ANALYSIS_NOISE_H
#define SAMP_ANALYSIS_NOISE_H

#include <stddef.h>

/* A mean of runs, with two estimates of its variance. */
struct samp_estimate {
    double mean;
    double sampling; /* from the number of samples */
    double spread;   /* from how the runs differ; 0 if that is not known */
    size_t runs;
};

/* The gap that two such means of one build stay within, 19 times out of 20. It is never
 * less than their sampling errors make it. */
double samp_noise_margin(struct samp_estimate a, struct samp_estimate b);

enum {
    /* The runs that each side needs for Welch's test to have any power. */
    SAMP_FEWEST_RUNS = 3
};

#endif
