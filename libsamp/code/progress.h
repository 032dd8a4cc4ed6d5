/* Whether a cycle through a loop makes progress by itself, or only waits for something
 * outside to change. */
#ifndef SAMP_CODE_PROGRESS_H
#define SAMP_CODE_PROGRESS_H

#include "code/decode.h"

enum {
    SAMP_LONGEST_CYCLE = 192 /* instructions, with those of the functions that it calls */
};

/* What an instruction means to a loop that may be waiting. */
enum samp_role {
    SAMP_WORKS, /* counts, copies, writes to a port, or is not understood */
    SAMP_COMPUTES,
    SAMP_READS_MEMORY,    /* other than the stack */
    SAMP_WRITES_VARIABLE, /* from a register */
    SAMP_POLLS            /* a port, DOS or the BIOS; or it halts */
};

/* The role of the instruction at `link_addr`. `written` has a bit for each register that
 * earlier instructions of the cycle have set, and gets this instruction's. Adding to a
 * register that is not among them advances a counter, which is work. */
enum samp_role samp_role_at(const struct samp_code *code, uint64_t link_addr,
                            unsigned *written);

bool samp_writes_memory(const struct samp_code *code, uint64_t link_addr);

/* A routine of a library, which is known by its name and so is not followed. */
struct samp_known_routine {
    const char *name;
    enum {
        SAMP_CHECKS_STACK,
        SAMP_TELLS_STATE, /* of the clock or the keyboard */
        SAMP_BLOCKS
    } kind;
    uint8_t popped; /* bytes of arguments */
};

struct samp_cycle_step {
    struct samp_instruction instruction;
    enum samp_role role;
    const struct samp_known_routine *routine; /* that it calls, or NULL */
    uint32_t caller; /* the step that called its function, or SAMP_NONE */
};

enum samp_cycle_kind {
    SAMP_PROGRESSES,
    SAMP_STANDS_STILL, /* only a change from outside can end it */
    SAMP_CANNOT_REPEAT /* it branches on a constant of its own, such as a flag it set */
};

/* Judges steps that lead from a loop's header back to it. None of them SAMP_WORKS. */
enum samp_cycle_kind samp_judge_cycle(const struct samp_code *code,
                                      const struct samp_cycle_step *steps, size_t count);

#endif
