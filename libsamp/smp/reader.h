/* The reader's insides, shared by reader.c and salvage.c, and its extra services for
 * the rest of the library. */
#ifndef SAMP_SMP_READER_H
#define SAMP_SMP_READER_H

#include "smp/header.h"
#include "smp/quota.h"
#include "smp/resync.h"
#include "smp/scans.h"

struct samp_reader {
    samp_input *input;
    samp_options *options; /* a copy, as the caller's may go first */
    samp_header header;
    void *banner;
    bool salvage;
    uint64_t faults;

    /* The next block, found but not yet decoded. It takes up `upcoming_size` bytes. */
    struct samp_raw_block upcoming;
    size_t upcoming_size;
    bool has_upcoming;
    bool no_stacks_follow; /* the block after it can be seen, and has none */

    samp_block block;
    samp_block samples; /* the latest SAMPLES block */
    bool started, ended;
    bool trailer_done; /* checked, or known to be missing */
    bool cut_short;    /* the end of the file has been reported already */
    bool stacks_lost;  /* no further stack can be trusted */
    bool stacks_dropped;
    struct samp_history history;
    struct samp_quota quota;
    struct samp_depth {
        uint16_t now, deepest;
    } * depths; /* of each thread's stack; made when needed */
    size_t deepest_sum;

    struct samp_block_space *space;
    struct samp_scans scans; /* of the latest CANDIDATES block */
};

/* samp_reader_next(), but SAMPLES stay undecoded: `addresses` is NULL, and `extra` holds
 * their bytes. */
samp_status samp_reader_skim(samp_reader *reader, const samp_block **block,
                             samp_error *err);

/* A skimmed block. Samples are little-endian, for samp_packed_at(), and their CALLGRAPH
 * or CANDIDATES block is not a step of its own but comes with them. */
struct samp_step {
    const samp_block *block;          /* NULL at the end */
    const samp_stack_change *changes; /* one per sample, or NULL */
    struct samp_scans *scans;         /* likewise */
};

samp_status samp_reader_step(samp_reader *reader, struct samp_step *step,
                             samp_error *err);

/* The start of a block that is yet to be read, unchecked. All 0 past the end. */
struct samp_block_start {
    uint32_t tick;
    uint16_t length, kind;
    uint16_t thread; /* of SAMPLES */
};

/* Looks `offset` bytes past the latest step, which stays valid. */
samp_status samp_reader_peek(samp_reader *reader, size_t offset,
                             struct samp_block_start *start, samp_error *err);

/* Looks at the bytes at the current position. */
samp_status samp_reader_look(samp_reader *reader, size_t count, struct samp_cursor *ahead,
                             samp_error *err);

/* Counts a fault that the reader gets past, and tells the caller. */
void samp_reader_fault(samp_reader *reader, uint64_t offset, const char *format, ...)
    SAMP_PRINTF(3, 4);

/* Deals with the faulty block at the current position: skips it, or makes what is left
 * of it the upcoming block. */
samp_status samp_salvage_block(samp_reader *reader, const char *fault, samp_error *err);

/* Shortens upcoming SAMPLES that other blocks turn out to start in the middle of. */
samp_status samp_salvage_overlong(samp_reader *reader, samp_error *err);

#endif
