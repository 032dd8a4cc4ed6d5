/* From smprec's candidates to call stacks, in the form that a CALLGRAPH block has. */
#ifndef SAMP_UNWIND_UNWIND_H
#define SAMP_UNWIND_UNWIND_H

#include "symbols/locator.h"

struct samp_unwinder;

/* Borrows all it is given. `source` is the recording's name, for notes. NULL when memory
 * runs out. */
struct samp_unwinder *samp_unwinder_new(struct samp_locator *locator, const char *source);
void samp_unwinder_free(struct samp_unwinder *unwinder);

/* After each change of the space, once the locator has followed it. */
void samp_unwinder_follow_loads(struct samp_unwinder *unwinder);

/* Before each run of one thread's samples, once the locator has judged them. Tells
 * whether their candidates can be checked, and says once why not. */
samp_status samp_unwinder_prepare(struct samp_unwinder *unwinder, bool *can,
                                  samp_error *err);

/* The next sample's stack, valid until the next call. It has no `pop`, and the first of a
 * run keeps nothing. */
samp_status samp_unwind(struct samp_unwinder *unwinder, samp_address sample,
                        const samp_scan *scan, samp_stack_change *change,
                        samp_error *err);

#endif
