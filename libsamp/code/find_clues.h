/* What a few bytes suggest about where functions start, by the habits of compilers. */
#ifndef SAMP_CODE_FIND_CLUES_H
#define SAMP_CODE_FIND_CLUES_H

#include "code/decode.h"

/* Whether the code saves a register, or makes a frame. */
bool samp_has_prologue(const struct samp_code *code, uint64_t link_addr);

/* Inline assembly may call just ahead, to a helper that it then jumps over or falls into,
 * or only to learn its own address. */
bool samp_is_local_call(const struct samp_code *code,
                        const struct samp_instruction *call);

/* Whether the instruction is more likely a character of a string: its opcode is a letter
 * or sign whose instruction compilers never use. */
bool samp_looks_like_text(const struct samp_code *code,
                          const struct samp_instruction *at);

/* The end of the switch's table that seems to lie at `link_addr`, or else `link_addr`.
 * Watcom puts it just before its function, so the entries lead a little way ahead. */
uint64_t samp_pass_table(const struct samp_code *code, uint64_t link_addr,
                         uint64_t limit);

/* The size of the padding or the pointer at `link_addr`; else 0. */
unsigned samp_filler_size(const struct samp_code *code, uint64_t link_addr);

#endif
