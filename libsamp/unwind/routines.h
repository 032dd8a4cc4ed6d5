/* The functions of an executable as call stacks see them: how each is entered and left.
 */
#ifndef SAMP_UNWIND_ROUTINES_H
#define SAMP_UNWIND_ROUTINES_H

#include "code/find.h"
#include "unwind/depths.h"

/* Tail calls in a row. Longer routes are not found. */
#define SAMP_LONGEST_ROUTE 8

/* A tail call, or a jump or fall into code that functions share. */
struct samp_tail {
    uint64_t from, to;
    uint32_t routine; /* that holds `to` */
};

struct samp_routine {
    uint64_t start, end;
    uint32_t first_tail, tail_count;
    uint32_t first_step, step_count; /* see points.h */
    int32_t popped; /* as it returns, with the address; or SAMP_NO_DEPTH */
    /* Where a pointer leads that ends up here: to itself if possible, or else to a
     * routine that jumps here. SAMP_NONE if none is seen to. */
    uint32_t pointee;
    uint64_t open_jump; /* one that may lead to any pointee, or SAMP_NO_KEY */
    bool is_called, is_jumped_to;
    bool is_handler; /* of an interrupt */
    bool is_entry;   /* the executable starts here, or jumps here from there */
    bool is_measured;
};

struct samp_step_depth {
    uint64_t key;
    int32_t depth;
    uint8_t size;
};

/* A zeroed one is empty. */
struct samp_routines {
    struct samp_code *code;
    SAMP_ARRAY(struct samp_routine) all; /* by address */
    SAMP_ARRAY(struct samp_tail) tails;
    SAMP_ARRAY(struct samp_step_depth) steps;
};

/* Borrows `code`. The routines must be freed whatever happens. */
samp_status samp_routines_make(struct samp_routines *routines, struct samp_code *code,
                               const samp_found_functions *found, samp_error *err);
void samp_routines_free(struct samp_routines *routines);

/* The index of the one that holds `key`, or SAMP_NONE. */
uint32_t samp_routine_at(const struct samp_routines *routines, uint64_t key);

samp_status samp_routine_flow(const struct samp_routines *routines, uint32_t index,
                              struct samp_flow *flow, samp_error *err);

/* The jumps by which one routine hands over to another, the last one first. */
struct samp_route {
    struct samp_tail tails[SAMP_LONGEST_ROUTE];
    unsigned count;
};

/* Finds the shortest. With SAMP_NONE for `to`, it is one that ends in an open jump, whose
 * `routine` is SAMP_NONE too. */
bool samp_find_route(const struct samp_routines *routines, uint32_t from, uint32_t to,
                     struct samp_route *route);

#endif
