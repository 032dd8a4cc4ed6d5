/* A data set in memory, and what the library's own code knows about data sets. */
#ifndef SAMP_KPRF_SET_H
#define SAMP_KPRF_SET_H

#include "base/hash.h"
#include "base/input.h"

#include <samp/kprf.h>

enum {
    SAMP_KPRF_MAGIC = 0x19700101,
    SAMP_KPRF_HEADER_SIZE = 96,
    SAMP_KPRF_TERMINATED = 4
};

struct samp_kprf {
    samp_kprf_header header;
    struct samp_pool strings;
    SAMP_ARRAY(samp_kprf_segment) segments;
    SAMP_ARRAY(samp_kprf_function) functions;
    samp_indexes lookup;
    SAMP_ARRAY(samp_kprf_thread) threads;
    SAMP_ARRAY(samp_kprf_stack) stacks;
    SAMP_ARRAY(samp_kprf_frame) frames; /* of all stacks */

    /* For building */
    bool changed;
    bool lookup_is_stale;
    uint32_t wanted_functions, wanted_segment_bytes, wanted_threads;
    uint64_t segment_bytes;
    struct samp_pool segment_keys;
    samp_indexes segment_of_key;
    struct samp_hash function_at;
    samp_keyed_list sorted; /* reserved, so that sorting cannot fail */
};

bool samp_kprf_recognise(const samp_input *input, struct samp_cursor head);

/* Turns a set as it was read into one as it would be written. */
samp_status samp_kprf_begin_change(samp_kprf *set, samp_error *err);

static inline size_t samp_kprf_pointer_size(const samp_kprf *set)
{
    return set->header.bits / 8;
}

static inline uint64_t samp_kprf_address_mask(const samp_kprf *set)
{
    return UINT64_MAX >> (64 - set->header.bits);
}

/* The bytes of a segment record with a path of `length` bytes. */
uint64_t samp_kprf_segment_size(const samp_kprf *set, size_t length);

/* We write a function without a finished call as all zeros; this restores the producer's
 * mark, so that the zero is not taken for a minimum. */
samp_kprf_function samp_kprf_flag_unfinished(samp_kprf_function function);

/* Adds the figures of `more` to `sum`. SAMP_E_LIMIT if one would overflow. */
samp_status samp_kprf_combine(samp_kprf_function *sum, const samp_kprf_function *more,
                              samp_error *err);

/* Where a function is: its segment, or NULL if it has none or lies far outside it, and
 * its offset there. Without a segment, the offset is its run-time address. */
const samp_kprf_segment *samp_kprf_locate(const samp_kprf *set,
                                          const samp_kprf_function *function,
                                          uint64_t *offset);

/* Writes one data set with the sums of `count` inputs. If their ticks turn out not to be
 * of one kind, this clears *are_alike and writes nothing. Each input has an id, for
 * samp_runs_identify(). */
samp_status samp_kprf_merge(samp_input *const *inputs, const uint64_t *ids, size_t count,
                            samp_output *output, const samp_options *options,
                            bool *are_alike, samp_error *err);

/* SAMP_E_LIMIT if the set has more of anything than we would read. */
samp_status samp_kprf_check_limits(const samp_kprf *set, samp_error *err);

#endif
