/* The statistics of a comparison. */
#include "analysis/noise.h"

#include "base/array.h"

#include <math.h>

/* Student's t for 95%, from 2 degrees of freedom up: the start of its series in their
 * reciprocal, with the last term fitted to the exact 4.303 at 2. */
static double critical_t(double freedom)
{
    double x = 1 / freedom;

    return 1.96 + x * (2.372 + x * (2.822 + x * (2.556 + x * 2.11)));
}

/* The square of the margin of Welch's test. */
static double welch(struct samp_estimate a, struct samp_estimate b)
{
    double variance = a.spread + b.spread;

    if (variance <= 0 || SAMP_MIN(a.runs, b.runs) < SAMP_FEWEST_RUNS)
        return 0;

    double t = critical_t(variance * variance /
                          (a.spread * a.spread / (double)(a.runs - 1) +
                           b.spread * b.spread / (double)(b.runs - 1)));

    return t * t * variance;
}

/* A single run is taken to vary as much as each of the other side's does. */
static double variance_of(struct samp_estimate own, struct samp_estimate other)
{
    double spread = own.runs > 1 ? own.spread : other.spread * (double)other.runs;

    return SAMP_MAX(own.sampling, spread);
}

double samp_noise_margin(struct samp_estimate a, struct samp_estimate b)
{
    double two_deviations = 4 * (variance_of(a, b) + variance_of(b, a));
    double by_welch = welch(a, b);

    return sqrt(SAMP_MAX(two_deviations, by_welch));
}
