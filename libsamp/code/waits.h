/* Finding where a function waits: at a halt, in a call that blocks, or in a loop that
 * polls and makes no progress of its own. Work that was taken for waiting could hide a
 * regression, so whatever is in doubt counts as work. */
#ifndef SAMP_CODE_WAITS_H
#define SAMP_CODE_WAITS_H

#include "code/loops.h"

/* An instruction of a wait, in the function itself or in one that the wait calls. */
struct samp_wait_span {
    uint64_t start, end;
    bool covers_callees; /* it calls the system or a library, where all is waiting */
};

typedef SAMP_ARRAY(struct samp_wait_span) samp_wait_spans;

struct samp_wait_finder {
    const struct samp_code *code;
    void *context;
    /* The name of the library's function that starts at `link_addr`, or NULL. */
    const char *(*name_at)(void *context, uint64_t link_addr);
    /* Whether an interrupt handler writes the variable at `link_addr`. */
    bool (*is_set_by_handler)(void *context, uint64_t link_addr);
    uint64_t effort; /* instructions left to follow, which hostile code would exhaust */
};

/* Fills empty `spans`, by start. False when memory runs out. */
bool samp_find_waits(struct samp_wait_finder *finder, const struct samp_flow *flow,
                     const struct samp_loops *loops, samp_wait_spans *spans);

#endif
