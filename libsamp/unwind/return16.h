/* Reading a return address from a 16-bit stack. */
#ifndef SAMP_UNWIND_RETURN16_H
#define SAMP_UNWIND_RETURN16_H

#include "unwind/calls.h"

/* samp_read_caller() for such a stack, leaving the caller's `bp` unset. */
bool samp_read_return_16(struct samp_unwind_context *context,
                         const struct samp_stack_frame *callee, uint32_t slot,
                         bool is_slot_known, struct samp_stack_frame *caller,
                         struct samp_call_path *path);

#endif
