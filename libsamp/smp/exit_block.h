/* Writing how a run ended. */
#ifndef SAMP_SMP_EXIT_BLOCK_H
#define SAMP_SMP_EXIT_BLOCK_H

#include <samp/smp.h>

enum {
    SAMP_EXIT_SIZE = 8
};

/* An EXIT block to write, which points into `body`. */
samp_block samp_exit_block(samp_exit_body ending, uint32_t tick, bool big_endian,
                           uint8_t body[SAMP_EXIT_SIZE]);

#endif
