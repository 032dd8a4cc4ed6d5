/* How a call stack ends at its outer end: whole, or why it is cut. */
#ifndef SAMP_UNWIND_STACK_END_H
#define SAMP_UNWIND_STACK_END_H

enum samp_stack_end {
    SAMP_WHOLE_STACK,
    SAMP_CUT_BY_SCAN,       /* smprec stopped scanning short of the top */
    SAMP_CUT_NO_STACK,      /* smprec could not see the program's stack */
    SAMP_CUT_NOT_RECORDED,  /* the sample was salvaged, or is another sampler's */
    SAMP_CUT_NO_CODE,       /* no one call is proved to have led into code not at hand */
    SAMP_CUT_AMBIGUOUS,     /* several words could be a frame's return address */
    SAMP_CUT_STACK_MISUSED, /* the code has put the stack pointer to other uses */
    SAMP_CUT_NO_CALLER,     /* the stack does not hold what the code says that it must */
    SAMP_CUT_TOO_DEEP,
    SAMP_STACK_ENDS
};

#endif
