/* The functions of an executable as call stacks see them: how each is entered and left.
 * A routine is one of the function finder's pieces, and so nearly always a function. */
#ifndef SAMP_UNWIND_ROUTINES_H
#define SAMP_UNWIND_ROUTINES_H

#include "code/find.h"
#include "code/flow.h"
#include "unwind/frame_rule.h"

/* Tail calls in a row. Longer chains are not found. */
#define SAMP_MOST_TAIL_CALLS 8

/* As a routine's `pointer_target`: pointers lead to several routines that jump to it. */
#define SAMP_SEVERAL_ROUTINES (SAMP_NONE - 1)

/* A tail call, or a jump or fall into code that functions share. */
struct samp_jump_out {
    uint64_t from, to;
    uint32_t routine;       /* that holds `to` */
    uint32_t next_to_start; /* another jump to that routine's start, or SAMP_NONE */
};

enum samp_rules_state {
    SAMP_RULES_UNMADE,
    SAMP_RULES_IN_MAKING,
    SAMP_RULES_DRAFTED, /* made while a routine that it jumps to had none yet */
    SAMP_RULES_MADE
};

struct samp_routine {
    uint64_t start, end;
    uint64_t entry; /* of its function */
    uint32_t first_jump, jump_count;
    uint32_t first_jump_to_start;    /* of this routine, from another; or SAMP_NONE */
    uint32_t first_rule, rule_count; /* see rules.h */
    int32_t popped; /* as it returns, with the address; or SAMP_NO_DEPTH */
    /* Where a call through a pointer goes that ends up here: to this routine if it can,
     * or else to one that jumps here. SAMP_NONE if no pointer is seen to. */
    uint32_t pointer_target;
    uint64_t indirect_jump; /* one that may go wherever a pointer does, or SAMP_NO_ADDR */
    bool is_called;
    bool returns_near, returns_far; /* by an instruction of its own */
    bool is_handler;                /* of an interrupt */
    bool is_start; /* the executable starts here, or jumps here from there */
    uint8_t rules_state;
};

struct samp_instruction_rule {
    uint64_t link_addr;
    struct samp_frame_rule rule;
    uint8_t size;
};

/* A zeroed one is empty. */
struct samp_routines {
    struct samp_code *code;
    SAMP_ARRAY(struct samp_routine) all; /* by address */
    SAMP_ARRAY(struct samp_jump_out) jumps;
    SAMP_ARRAY(struct samp_instruction_rule) rules;
};

/* Borrows `code`. The routines must be freed whatever happens. */
samp_status samp_routines_make(struct samp_routines *routines, struct samp_code *code,
                               const samp_found_functions *found, samp_error *err);
void samp_routines_free(struct samp_routines *routines);

/* The index of the one that holds `link_addr`, or SAMP_NONE. */
uint32_t samp_routine_at(const struct samp_routines *routines, uint64_t link_addr);

samp_status samp_routine_flow(const struct samp_routines *routines, uint32_t index,
                              struct samp_flow *flow, samp_error *err);

#endif
