/* Whether a call can have led to a frame, and through which tail calls. */
#ifndef SAMP_UNWIND_CALLS_H
#define SAMP_UNWIND_CALLS_H

#include "unwind/stack_frame.h"

/* A call may go to a thunk, from there through a pointer, and on by more jumps. */
struct samp_call_path {
    struct samp_tail_calls after_pointer; /* in the callee's image */
    struct samp_tail_calls after_call;    /* in the caller's */
};

/* Whether a call through a pointer can end up in the frame's routine. */
bool samp_pointer_leads_to(const struct samp_stack_frame *callee,
                           struct samp_call_path *path);

/* For samp_call_leads_to(). */
bool samp_call_leads_on_to(const struct samp_address_info *call,
                           const struct samp_stack_frame *callee, bool is_slot_known,
                           struct samp_call_path *path);

/* `is_slot_known` says that the return address lies where the callee's code says that it
 * must. `path` is only good for a true result. */
static inline bool samp_call_leads_to(const struct samp_address_info *call,
                                      const struct samp_stack_frame *callee,
                                      bool is_slot_known, struct samp_call_path *path)
{
    path->after_pointer.count = path->after_call.count = 0;
    return (call->image == callee->info.image && !samp_is_foreign(callee) &&
            call->call.callee == callee->info.routine) ||
           samp_call_leads_on_to(call, callee, is_slot_known, path);
}

#endif
