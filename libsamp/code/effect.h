/* What an instruction does to the stack pointer and to the frame pointer. */
#ifndef SAMP_CODE_EFFECT_H
#define SAMP_CODE_EFFECT_H

#include "code/decode.h"

enum samp_effect_kind {
    SAMP_MOVES_STACK,    /* by `pushed`, which may be 0 */
    SAMP_GROWS_STACK,    /* by an amount that only the run knows, as alloca does */
    SAMP_RESTORES_STACK, /* from the frame pointer */
    SAMP_LOSES_STACK,    /* sets the stack pointer in any other way */
    SAMP_INTERRUPTS,
    SAMP_ENDS_INTERRUPT
};

/* "BP" is BP or EBP. Each `offset` is in bytes. */
enum samp_bp_effect {
    SAMP_KEEPS_BP,
    SAMP_PUSHES_BP, /* to `offset` below the stack pointer as it was */
    SAMP_POPS_BP,   /* from `offset` above the stack pointer as it was */
    SAMP_SETS_BP,   /* to the stack pointer plus `offset` */
    SAMP_MOVES_BP,  /* by `offset` */
    SAMP_ENTERS, /* pushes it to `offset` below the stack pointer, and points it there */
    SAMP_LEAVES, /* pops it from where it points */
    SAMP_CLOBBERS_BP
};

struct samp_effect {
    enum samp_effect_kind kind;
    /* In bytes, and negative for pops. For a call or interrupt, what it pushes itself. */
    int32_t pushed;
    enum samp_bp_effect bp;
    int32_t offset;
};

struct samp_effect samp_effect_at(const struct samp_code *code, uint64_t link_addr);

#endif
