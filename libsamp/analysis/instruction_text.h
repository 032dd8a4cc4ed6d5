/* Instructions as text, with names for what they refer to. */
#ifndef SAMP_ANALYSIS_INSTRUCTION_TEXT_H
#define SAMP_ANALYSIS_INSTRUCTION_TEXT_H

#include "analysis/function_code.h"
#include "analysis/ranking.h"

/* The texts go into `strings`, whose `failed` is set if memory runs out. */

/* "name+0x1a", or "name-0x1a" for an offset that has wrapped round. */
const char *samp_offset_text(struct samp_pool *strings, const char *name,
                             uint32_t offset);

/* `labels` has a name or NULL for each block of the function, or is NULL. */
const char *samp_instruction_text(const struct samp_function_code *code,
                                  uint32_t instruction, const char *const *labels,
                                  struct samp_pool *strings);

/* Gives the rows of a ranking by address their instructions, where those are known. */
samp_status samp_ranking_decode(const samp_profile *profile, struct samp_ranking *ranking,
                                struct samp_pool *strings, samp_error *err);

#endif
