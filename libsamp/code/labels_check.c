/* A quick look for signs of labels, without the search for all functions. */
#include "code/labels.h"

enum {
    /* Past this many instructions for each symbol, the full search for functions is
     * quicker than this check, which then gives up and reports a sign. */
    EFFORT_PER_SYMBOL = 512
};

struct check {
    struct samp_code *code;
    const struct samp_code_symbols *symbols;
    struct samp_flow flow, other;
    size_t other_rank; /* of the symbol that `other` starts at, plus one */
    uint64_t effort;
    bool has_sign;
};

static samp_status follow(struct check *c, size_t index, struct samp_flow *flow,
                          samp_error *err)
{
    const struct samp_code_symbol *symbol = &c->symbols->list.at[index];
    struct samp_flow_bounds bounds = {.start = symbol->start,
                                      .limit = index + 1 < c->symbols->list.count
                                                   ? symbol[1].start
                                                   : symbol->start | UINT32_MAX};

    SAMP_TRY(samp_flow_make(flow, c->code, &bounds, err));
    c->effort += flow->instructions.count + flow->exits.count;
    c->has_sign |= c->effort > (c->symbols->list.count + 1000) * EFFORT_PER_SYMBOL;
    return SAMP_OK;
}

/* Sets `has_sign` unless `link_addr`, which some code leads to, lies in the flow graph of
 * a function, as a shared epilogue does. Any other target may be an assembly label. */
static samp_status check_target(struct check *c, uint64_t link_addr, samp_error *err)
{
    const struct samp_exe_section *section = samp_exe_section(c->code->exe, link_addr);
    size_t rank = SAMP_RANK(&c->symbols->list, link_addr);

    if (c->has_sign || !section || !section->is_code)
        return SAMP_OK;
    c->has_sign = !rank || !c->symbols->list.at[rank - 1].is_function;
    if (c->has_sign || c->symbols->list.at[rank - 1].start == link_addr)
        return SAMP_OK;
    if (rank != c->other_rank)
        SAMP_TRY(follow(c, rank - 1, &c->other, err));
    c->other_rank = rank;
    c->has_sign |= samp_flow_instruction_at(&c->other, link_addr) == SAMP_NONE;
    return SAMP_OK;
}

static samp_status check_symbol(struct check *c, size_t index, samp_error *err)
{
    const struct samp_flow *flow = &c->flow;

    c->has_sign = !c->symbols->list.at[index].is_function &&
                  c->symbols->list.at[index].language == SAMP_ASSEMBLY;
    SAMP_TRY(follow(c, index, &c->flow, err));
    for (size_t i = 0; i < flow->exits.count; i++)
        SAMP_TRY(check_target(c, flow->exits.at[i].to, err));
    for (size_t i = 0; i < flow->instructions.count; i++) {
        const struct samp_instruction *at = &flow->instructions.at[i];
        const struct samp_relocation *entry =
            at->memory == SAMP_NO_ADDR ? NULL
                                       : samp_exe_relocation(c->code->exe, at->memory);

        if (entry)
            SAMP_TRY(check_target(c, entry->target, err));
    }
    return SAMP_OK;
}

samp_status samp_may_have_labels(struct samp_code *code,
                                 const struct samp_code_symbols *symbols, bool *may,
                                 samp_error *err)
{
    struct check c = {.code = code, .symbols = symbols};
    samp_status status = SAMP_OK;

    for (size_t i = 0; status == SAMP_OK && !c.has_sign && i < symbols->list.count; i++)
        if (symbols->list.at[i].language != SAMP_COMPILED)
            status = check_symbol(&c, i, err);
    samp_flow_free(&c.flow);
    samp_flow_free(&c.other);
    *may = c.has_sign;
    return status;
}
