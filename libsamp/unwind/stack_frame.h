/* A frame of a sample's call stack, and what it takes to find the next. */
#ifndef SAMP_UNWIND_STACK_FRAME_H
#define SAMP_UNWIND_STACK_FRAME_H

#include "unwind/address_info.h"
#include "unwind/scanned_stack.h"

/* Heights are as in scanned_stack.h. */
struct samp_stack_frame {
    struct samp_address_info info;
    samp_address address;
    uint32_t slot;   /* the height at which `address` was found; 0 for the sample */
    uint32_t height; /* from which the depths of the address's rule count */
    uint32_t bp;     /* the height that its BP or EBP points at; 0 if unknown */
    enum samp_address_role role;
    bool was_interrupted; /* by a device, and so is no caller of the frame inside it */
};

/* Searches stop when the allowance has fallen to this, and leave the rest to the steps
 * that need none. */
#define SAMP_ALLOWANCE_KEPT (16 << 20)

/* Zero one, and set `addresses.locator`. */
struct samp_unwind_context {
    struct samp_scanned_stack stack;
    /* How many more slots may be read. Each sample adds to it, and only a file that is
     * made to waste time uses it up. */
    int64_t allowance;
    struct samp_address_cache addresses;
};

/* Whether no code is at hand for the frame: it is in the system, in a library that was
 * not found, or in code that the program has made. */
static inline bool samp_is_foreign(const struct samp_stack_frame *frame)
{
    return frame->info.routine == SAMP_NONE;
}

/* The run-time address of `link_addr`, which is in the same section as the frame. */
static inline samp_address samp_address_near(const struct samp_stack_frame *frame,
                                             uint64_t link_addr)
{
    uint32_t distance = (uint32_t)(link_addr - frame->info.link_addr);
    samp_address address = {frame->address.offset + distance, frame->address.segment};
    uint32_t linear = (uint32_t)samp_linear(frame->address) + distance;

    if (frame->info.image->code->exe.addressing == SAMP_REAL_MODE &&
        address.offset > UINT16_MAX)
        return (samp_address){linear % 16, (uint16_t)(linear / 16)};
    return address;
}

/* Fills in all of `frame` but `bp`, for an address that was found at `slot`. Returns
 * whether that is in a routine, and in the role of a return address follows a call. */
static inline bool samp_make_stack_frame(struct samp_unwind_context *context,
                                         samp_address address,
                                         enum samp_address_role role, uint32_t slot,
                                         struct samp_stack_frame *frame)
{
    const struct samp_address_info *info =
        samp_find_address_info(&context->addresses, address, role);
    bool is_in_routine = info->routine != SAMP_NONE;

    frame->info = *info;
    frame->address = address;
    frame->slot = frame->height = slot;
    frame->role = role;
    frame->was_interrupted = false;
    return is_in_routine;
}

#endif
