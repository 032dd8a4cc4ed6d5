/* Cutting a function's instructions into blocks, and finding both by link address. */
#include "code/blocks.h"

#include "code/returns.h"

uint32_t samp_flow_instruction_at(const struct samp_flow *flow, uint64_t link_addr)
{
    size_t rank = SAMP_RANK(&flow->instructions, link_addr);

    return rank && link_addr - flow->instructions.at[rank - 1].link_addr <
                       flow->instructions.at[rank - 1].size
               ? (uint32_t)rank - 1
               : SAMP_NONE;
}

uint32_t samp_flow_block_at(const struct samp_flow *flow, uint64_t link_addr)
{
    return samp_flow_instruction_at(flow, link_addr) == SAMP_NONE
               ? SAMP_NONE
               : (uint32_t)SAMP_RANK(&flow->blocks, link_addr) - 1;
}

enum {
    STARTS_BLOCK = 1,
    IS_JUMPED_TO = 2
};

static void mark(const struct samp_flow *flow, uint8_t *marks, uint64_t link_addr,
                 uint8_t how)
{
    uint32_t index = samp_flow_instruction_at(flow, link_addr);

    if (index != SAMP_NONE && flow->instructions.at[index].link_addr == link_addr)
        marks[index] |= how;
}

static void mark_starts(const struct samp_flow *flow, const samp_jumps *jumps,
                        uint8_t *marks)
{
    for (size_t i = 0; i < jumps->count; i++)
        mark(flow, marks, jumps->at[i].to, STARTS_BLOCK | IS_JUMPED_TO);
    for (size_t i = 0; i + 1 < flow->instructions.count; i++) {
        const struct samp_instruction *one = &flow->instructions.at[i];
        bool overlaps = one[1].link_addr < samp_end_of(one);

        if (!samp_goes_on(one) || one->step == SAMP_BRANCHES ||
            one[1].link_addr != samp_end_of(one))
            marks[i + 1] |= STARTS_BLOCK;
        if (overlaps)
            mark(flow, marks, samp_end_of(one), STARTS_BLOCK);
    }
}

static bool cut_blocks(struct samp_flow *flow, const samp_jumps *jumps, uint64_t entry)
{
    uint8_t *marks = samp_zeroed(flow->instructions.count, 1);
    bool ok = marks != NULL;

    if (ok) {
        mark(flow, marks, entry, STARTS_BLOCK);
        mark_starts(flow, jumps, marks);
    }
    for (uint32_t i = 0; ok && i < flow->instructions.count; i++) {
        struct samp_flow_block block = {.link_addr = flow->instructions.at[i].link_addr,
                                        .first = i,
                                        .is_jumped_to = marks[i] & IS_JUMPED_TO};

        if (block.link_addr == entry)
            flow->entry = (uint32_t)flow->blocks.count;
        if (i == 0 || marks[i])
            ok = SAMP_PUSH(&flow->blocks, block);
        if (ok)
            flow->blocks.at[flow->blocks.count - 1].count++;
    }
    free(marks);
    return ok;
}

static bool add_edge(struct samp_flow *flow, uint64_t to)
{
    size_t rank = SAMP_RANK(&flow->blocks, to);

    return !rank || flow->blocks.at[rank - 1].link_addr != to ||
           SAMP_PUSH(&flow->edges, (uint32_t)rank - 1);
}

static bool link_blocks(struct samp_flow *flow, const samp_jumps *jumps)
{
    size_t next = 0;
    bool ok = true;

    for (size_t i = 0; ok && i < flow->blocks.count; i++) {
        struct samp_flow_block *block = &flow->blocks.at[i];
        const struct samp_instruction *last =
            &flow->instructions.at[block->first + block->count - 1];

        block->first_edge = (uint32_t)flow->edges.count;
        block->jumps_indirectly = last->step == SAMP_JUMPS && last->is_indirect;
        if (samp_goes_on(last))
            ok = add_edge(flow, samp_end_of(last));
        for (; ok && next < jumps->count && jumps->at[next].from <= last->link_addr;
             next++)
            ok = add_edge(flow, jumps->at[next].to);
        block->edge_count = (uint32_t)flow->edges.count - block->first_edge;
    }
    return ok;
}

/* Orders jumps by both ends, so that the order of edges does not depend on qsort. */
static int compare_jumps(const void *a, const void *b)
{
    const struct samp_jump *x = a;
    const struct samp_jump *y = b;

    return x->from != y->from ? SAMP_ORDER(x->from, y->from) : SAMP_ORDER(x->to, y->to);
}

bool samp_flow_cut(struct samp_flow *flow, samp_jumps *jumps, uint64_t entry)
{
    SAMP_SORT(jumps, compare_jumps);
    return cut_blocks(flow, jumps, entry) && link_blocks(flow, jumps);
}
