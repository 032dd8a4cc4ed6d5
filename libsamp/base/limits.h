/* What input may ask of us. libsamp(3) states these; keep the two in step. */
#ifndef SAMP_BASE_LIMITS_H
#define SAMP_BASE_LIMITS_H

#include "base/error.h"

/* Bytes of any input, after decompression. A sample file cannot count more than 4 GiB
 * of samples and as much of call stacks. */
#define SAMP_MAX_INPUT (8ULL << 30)
/* Bytes of an input that has to be held or digested whole: all but sample files. */
#define SAMP_MAX_WHOLE_INPUT (512U << 20)
#define SAMP_MAX_LINE (64U << 20)
#define SAMP_MAX_NAME (128U << 10)
/* Frames in a stack. All of them must fit into one CALLGRAPH block. */
#define SAMP_MAX_DEPTH 10000U
/* Images in a recording, and ADDR_MAP pairs in it. */
#define SAMP_MAX_MAPPINGS 32768U
/* Samples made up from weights, or by changing the timer rate. */
#define SAMP_MAX_SYNTHESISED 100000000U
/* The sum of a profile's weights. */
#define SAMP_MAX_WEIGHT (1ULL << 62)
/* Strings, functions or locations in a pprof file. */
#define SAMP_MAX_RECORDS (1U << 24)
/* Distinct call paths in a profile. */
#define SAMP_MAX_NODES (1U << 27)

/* SAMP_E_LIMIT above SAMP_MAX_DEPTH and SAMP_MAX_NAME. */
samp_status samp_check_depth(size_t depth, samp_error *err);
samp_status samp_check_name(size_t size, samp_error *err);

#endif
