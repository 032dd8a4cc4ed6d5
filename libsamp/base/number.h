/* Arithmetic on weights that must not wrap. */
#ifndef SAMP_BASE_NUMBER_H
#define SAMP_BASE_NUMBER_H

#include <stdint.h>

static inline uint64_t samp_add_capped(uint64_t a, uint64_t b)
{
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

/* The nearest whole number to a value that is not negative, at most UINT64_MAX. */
static inline uint64_t samp_round(double value)
{
    return value < 0x1p64 ? (uint64_t)(value + 0.5) : UINT64_MAX;
}

/* Exact for a whole factor, which a double's 53 bits would not always be. */
static inline uint64_t samp_scale(uint64_t value, double factor)
{
    uint64_t whole = samp_round(factor);

    if ((double)whole == factor && whole && value <= UINT64_MAX / whole)
        return value * whole;
    return samp_round((double)value * factor);
}

/* `unit` is a power of two. */
static inline uint64_t samp_align_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

#endif
