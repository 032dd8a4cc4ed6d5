/* Recognising what takes several instructions to see: a switch's jump table, and the
 * segment that a register holds. */
#ifndef SAMP_CODE_IDIOMS_H
#define SAMP_CODE_IDIOMS_H

#include "code/decode.h"

#define SAMP_LONGEST_TRAIL 24

/* The instructions that led to one, backwards from it. */
struct samp_trail {
    uint64_t link_addrs[SAMP_LONGEST_TRAIL];
    unsigned count;
    uint64_t function;
};

struct samp_switch {
    uint64_t start;   /* of its data: the values to scan for, or else the entries */
    uint64_t entries; /* offsets in the code segment */
    uint32_t count;   /* or 0 if the code does not say */
    uint32_t bias;    /* to add to each, in position-independent code */
    uint8_t width;
};

/* Whether the indirect jump at the head of the trail goes through a table. */
bool samp_find_switch(const struct samp_code *code, const struct samp_trail *trail,
                      struct samp_switch *found);

/* Corrects `memory` in a 16-bit function that points DS or ES elsewhere than at DGROUP.
 */
void samp_follow_segment_registers(const struct samp_code *code,
                                   struct samp_instruction *instructions, size_t count);

#endif
