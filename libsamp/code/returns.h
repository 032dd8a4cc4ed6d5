/* Calls and interrupts that never come back. */
#ifndef SAMP_CODE_RETURNS_H
#define SAMP_CODE_RETURNS_H

#include "code/decode.h"

/* Sets `never_returns` if that is certain. `previous` is the link address of the
 * instruction that led to it, or SAMP_NO_ADDR. False when memory runs out. */
bool samp_note_return(struct samp_code *code, struct samp_instruction *instruction,
                      uint64_t previous);

static inline bool samp_goes_on(const struct samp_instruction *instruction)
{
    return !instruction->never_returns &&
           (instruction->step == SAMP_GOES_ON || instruction->step == SAMP_CALLS ||
            instruction->step == SAMP_BRANCHES);
}

#endif
