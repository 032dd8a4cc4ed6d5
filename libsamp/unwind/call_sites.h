/* The instruction that ends at what may be a return address. */
#ifndef SAMP_UNWIND_CALL_SITES_H
#define SAMP_UNWIND_CALL_SITES_H

#include "unwind/routines.h"

enum samp_call_kind {
    SAMP_NO_CALL,
    SAMP_DIRECT_CALL,
    SAMP_POINTER_CALL,
    SAMP_IMPORT_CALL,
    SAMP_INTERRUPT_CALL
};

struct samp_call_site {
    uint32_t callee; /* a routine, or SAMP_NONE */
    uint8_t kind;    /* an enum samp_call_kind */
    uint8_t size;    /* of the instruction */
    uint8_t pushed;  /* bytes: the return address, and an interrupt's flags */
    bool calls_main; /* as it seems: this is start-up code, and it exits afterwards */
};

/* `routine` holds the byte before `link_addr`, and has had its rules made. */
struct samp_call_site samp_call_before(const struct samp_routines *routines,
                                       uint32_t routine, uint64_t link_addr);

#endif
