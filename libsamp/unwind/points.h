/* What the code says of an address that was sampled, or found on a stack. */
#ifndef SAMP_UNWIND_POINTS_H
#define SAMP_UNWIND_POINTS_H

#include "unwind/routines.h"

/* The instruction that ends at an address. */
enum samp_call_kind {
    SAMP_NO_CALL,
    SAMP_DIRECT_CALL,
    SAMP_POINTER_CALL,
    SAMP_IMPORT_CALL,
    SAMP_INTERRUPT_CALL
};

struct samp_point {
    uint32_t routine; /* or SAMP_NONE */
    /* Bytes up to the routine's own return address, or SAMP_NO_DEPTH: from the stack
     * pointer if it was running here, or else from where this address was pushed. */
    int32_t depth;
    uint32_t callee; /* a routine, or SAMP_NONE */
    uint8_t call;    /* an enum samp_call_kind */
    bool calls_main; /* as it seems: this is start-up code, and it exits afterwards */
};

/* For an instruction that was about to run. */
samp_status samp_point_running(struct samp_routines *routines, uint64_t key,
                               struct samp_point *point, samp_error *err);

/* For a return address. It has no routine unless it follows a call. */
samp_status samp_point_returned_to(struct samp_routines *routines, uint64_t key,
                                   struct samp_point *point, samp_error *err);

#endif
