/* The contract between the 32-bit target and a source of ticks. A source makes each
 * protected-mode interrupt of the clock reach entry_address, with the frame of the code
 * that was interrupted on the stack, and routes the services through d32_wrap.c. dos32.c
 * lists the sources, and starts the clock itself. */
#ifndef SMPREC_D32_TSRC_H
#define SMPREC_D32_TSRC_H

struct tick_source {
    /* Why the source cannot work here, or NULL. It may try the clock out, and leaves it
     * stopped. */
    const char *(*obstacle)(void);
    /* These two are called with interrupts off. */
    void (*install)(void);
    void (*remove)(void);
    /* Whether a request to DOS to end the program is sure to reach entry_handle(). */
    int (*watches_dos)(void);
};

/* The one that dos32.c chose at start-up. */
static const struct tick_source *tick_source;

#endif
