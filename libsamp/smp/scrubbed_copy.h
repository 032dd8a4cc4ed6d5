/* Scrubbing for a copy, which goes block by block. */
#ifndef SAMP_SMP_SCRUBBED_COPY_H
#define SAMP_SMP_SCRUBBED_COPY_H

#include "smp/scrubbing.h"

/* Zero one, and set the first three fields. */
struct samp_scrubbed_copy {
    const struct samp_scrubbing *scrubbing;
    samp_input *input;
    const samp_options *options;

    struct samp_scrubber *scrubber; /* made for the first block that needs it */
    struct samp_space space;
    bool has_new_loads;
    bool is_space_lost;                 /* the file's loads contradict each other */
    uint8_t packed[SAMP_MAX_BLOCK + 2]; /* the latest samples */
    struct samp_scans scans;
    struct samp_scans_body body;
};

/* For each block in turn. One with all words of 16-bit stacks gets another body, in the
 * same byte order, which is valid until the next call. */
samp_status samp_scrub_block(struct samp_scrubbed_copy *copy, samp_block *block,
                             bool big_endian, samp_error *err);

void samp_scrubbed_copy_free(struct samp_scrubbed_copy *copy);

#endif
