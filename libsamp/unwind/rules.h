/* The frame rule of each instruction. A routine's are made when they are first needed. */
#ifndef SAMP_UNWIND_RULES_H
#define SAMP_UNWIND_RULES_H

#include "unwind/routines.h"

samp_status samp_make_rules(struct samp_routines *routines, uint32_t routine,
                            samp_error *err);

/* The routine's instruction whose bytes include `link_addr`. NULL if its flow graph has
 * none. Valid until more rules are made. */
const struct samp_instruction_rule *samp_rule_around(const struct samp_routines *routines,
                                                     uint32_t routine,
                                                     uint64_t link_addr);

/* The rule for the instruction that starts at `link_addr`, or SAMP_UNKNOWN_FRAME. */
struct samp_frame_rule samp_rule_at(const struct samp_routines *routines,
                                    uint32_t routine, uint64_t link_addr);

#endif
