/* What the offsets and segments in code stand for. */
#ifndef SAMP_CODE_SEGMENTS_H
#define SAMP_CODE_SEGMENTS_H

#include "code/decode.h"

/* Fills in `segment_bases`, `data` and `relocates_offsets`. False when memory runs out.
 */
bool samp_find_segments(struct samp_code *code);

/* Each of these is the link address that the code at `from` means, or SAMP_NO_ADDR. */

/* By an offset in its own segment. */
uint64_t samp_code_offset(const struct samp_code *code, uint64_t from, uint32_t offset);
/* By a near jump, which in 16-bit code wraps round within the segment. */
uint64_t samp_near_target(const struct samp_code *code, uint64_t from, int64_t distance,
                          bool wraps);
/* By the far pointer at `from`, whose offset has `width` bytes. */
uint64_t samp_far_target(const struct samp_code *code, uint64_t from, unsigned width);

/* Where the overlay vector at `link_addr` leads, or SAMP_NO_ADDR if there is none. A
 * vector is a call to the overlay manager, the number of an overlay, and a jump with a
 * relocation. */
uint64_t samp_vector_target(const struct samp_code *code, uint64_t link_addr);

#endif
