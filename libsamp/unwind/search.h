/* Finding a return address whose slot is not known, by ruling out all others. */
#ifndef SAMP_UNWIND_SEARCH_H
#define SAMP_UNWIND_SEARCH_H

#include "unwind/step.h"

/* Turns a step that needs a search into one that goes to the caller, or ends. Returns the
 * innermost slot that held a possible return address, or 0. */
uint32_t samp_search_caller(struct samp_unwind_context *context,
                            const struct samp_stack_frame *frame,
                            struct samp_unwind_step *step);

#endif
