/* The flow graph of a function: the instructions that can run, in blocks. */
#ifndef SAMP_CODE_FLOW_H
#define SAMP_CODE_FLOW_H

#include "code/decode.h"

/* Code that belongs to a function which starts elsewhere. It need not have a name. */
struct samp_label {
    uint64_t start, end;
    uint64_t function;
};

typedef SAMP_ARRAY(struct samp_label) samp_labels; /* by link address */

/* The label whose code includes `link_addr`, or NULL. */
const struct samp_label *samp_label_at(const samp_labels *labels, uint64_t link_addr);

/* The function to follow. Flow that leaves start..limit and its labels ends there. */
struct samp_flow_bounds {
    uint64_t start, limit;
    /* Where else code is known to be, such as sampled addresses. Those that lie inside an
     * instruction or a table, or out of bounds, are ignored. */
    const uint64_t *known;
    size_t known_count;
    const samp_labels *labels; /* of all functions, or NULL */
    bool is_limit_guessed;     /* other functions may lie below it */
};

struct samp_flow_block {
    uint64_t link_addr;
    uint32_t first, count;           /* of the instructions */
    uint32_t first_edge, edge_count; /* of the edges */
    bool is_jumped_to;               /* and so needs a label */
    bool jumps_indirectly;
};

/* A switch's table, which is no code. */
struct samp_flow_table {
    uint64_t start, end;
};

/* A jump or fall that leaves the function: a tail call, or the way to shared code. */
struct samp_flow_exit {
    uint64_t to;
    uint64_t from; /* the instruction that leads there */
};

/* A zeroed one is empty. */
struct samp_flow {
    SAMP_ARRAY(struct samp_instruction) instructions; /* by link address */
    SAMP_ARRAY(struct samp_flow_block) blocks;        /* by link address */
    samp_indexes edges;                               /* the blocks that they lead to */
    SAMP_ARRAY(struct samp_flow_exit) exits;          /* by where they lead */
    SAMP_ARRAY(struct samp_flow_table) tables;
    uint32_t entry;      /* the block at the start: 0, unless labels lie before it */
    bool meets_bad_code; /* some path runs into bytes that are no instruction */
};

/* Replaces what `flow` held, and reuses its memory. It takes time for the instructions
 * that it finds, however far away the limit is. `code` learns which calls never return.
 */
samp_status samp_flow_make(struct samp_flow *flow, struct samp_code *code,
                           const struct samp_flow_bounds *bounds, samp_error *err);

/* The index of the instruction or block whose bytes include `link_addr`, or SAMP_NONE. */
uint32_t samp_flow_instruction_at(const struct samp_flow *flow, uint64_t link_addr);
uint32_t samp_flow_block_at(const struct samp_flow *flow, uint64_t link_addr);

void samp_flow_free(struct samp_flow *flow);

#endif
