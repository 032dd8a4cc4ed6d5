/* The body of a WEIGHTS block, which is little endian in any file. */
#ifndef SAMP_SMP_WEIGHTS_H
#define SAMP_SMP_WEIGHTS_H

#include "base/cursor.h"

#include <samp/smp.h>

enum {
    SAMP_WEIGHTS_SIZE = 27
};

/* False if the block's body is garbled. */
bool samp_weights_decode(struct samp_cursor body, samp_weights_body *weights);

void samp_weights_encode(const samp_weights_body *weights,
                         uint8_t body[SAMP_WEIGHTS_SIZE]);

#endif
