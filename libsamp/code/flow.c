/* Following a function's paths. */
#include "code/flow.h"

#include "base/limits.h"
#include "code/blocks.h"
#include "code/idioms.h"
#include "code/returns.h"
#include "code/tables.h"

enum {
    MOST_TABLES = 1024,
    MOST_ENTRIES = 16384,
    /* The most entries that are read from a table without a bound. Entries up to this
     * many are not charged to the code's `effort`. */
    SMALL_TABLE = 256,
    LONGEST_PADDING = 16
};

struct search {
    struct samp_flow *flow;
    struct samp_code *code;
    const struct samp_flow_bounds *bounds;
    struct samp_hash found; /* instructions by link address */
    samp_indexes previous;  /* of each: the one that led to it, or SAMP_NONE */
    samp_jumps jumps;       /* within bounds */
    size_t followed;        /* how many of those */
    /* The first indirect jump for which no table was found, or SAMP_NO_ADDR. */
    uint64_t unresolved_jump;
    samp_error *err;
};

const struct samp_label *samp_label_at(const samp_labels *labels, uint64_t link_addr)
{
    size_t rank = SAMP_RANK(labels, link_addr);

    return rank && link_addr < labels->at[rank - 1].end ? &labels->at[rank - 1] : NULL;
}

static bool is_inside(const struct search *s, uint64_t link_addr)
{
    if (link_addr >= s->bounds->start && link_addr < s->bounds->limit)
        return true;

    const struct samp_label *label =
        s->bounds->labels ? samp_label_at(s->bounds->labels, link_addr) : NULL;

    return label && label->function == s->bounds->start;
}

static bool add_exit(struct search *s, uint32_t index, uint64_t to)
{
    struct samp_flow_exit exit = {to, s->flow->instructions.at[index].link_addr};

    return SAMP_PUSH(&s->flow->exits, exit);
}

static samp_status add_jump(struct search *s, uint32_t index, uint64_t to)
{
    struct samp_jump jump = {s->flow->instructions.at[index].link_addr, to, index};

    if (to == SAMP_NO_ADDR)
        return SAMP_OK;
    return samp_allocated(
        is_inside(s, to) ? SAMP_PUSH(&s->jumps, jump) : add_exit(s, index, to), s->err);
}

/* A table without a count ends where code starts, or with an entry that leads outside. */
static samp_status add_cases(struct search *s, uint32_t index,
                             const struct samp_switch *table)
{
    uint64_t jump = s->flow->instructions.at[index].link_addr;
    uint32_t most = table->count ? SAMP_MIN(table->count, MOST_ENTRIES) : SMALL_TABLE;
    struct samp_flow_table extent = {table->start, table->entries};
    uint64_t last = SAMP_NO_ADDR;

    for (uint32_t i = 0; i < most; i++, extent.end += table->width) {
        uint64_t to = samp_table_entry(s->code, table, i, jump);

        if (to == SAMP_NO_ADDR || samp_hash_get(&s->found, extent.end) != SAMP_NONE ||
            (!table->count && (!is_inside(s, to) || to == s->bounds->start)) ||
            (i >= SMALL_TABLE && s->code->effort == 0))
            break;
        if (i >= SMALL_TABLE)
            s->code->effort--;
        if (to != last)
            SAMP_TRY(add_jump(s, index, to));
        last = to;
    }
    return samp_allocated(last == SAMP_NO_ADDR || SAMP_PUSH(&s->flow->tables, extent),
                          s->err);
}

/* Gives a count to a table that the code does not bound, if relocations show one. With a
 * guessed limit that is not done: the table may be one of functions, which would all be
 * taken for cases. */
static bool measure(struct search *s, struct samp_switch *table, uint64_t jump)
{
    if (s->bounds->is_limit_guessed)
        return true;
    /* In `jmp [table-4+eax*4]` the index counts from 1, and the word at index 0 is no
     * entry. The table then starts one entry later. */
    if (samp_table_entry(s->code, table, 0, jump) == SAMP_NO_ADDR)
        table->start = table->entries += table->width;
    return samp_measure_table(s->code, table, &table->count);
}

static samp_status add_switch(struct search *s, uint32_t index)
{
    struct samp_trail trail = {.function = s->bounds->start};
    size_t tables = s->flow->tables.count;
    struct samp_switch table;

    for (uint32_t i = index; i != SAMP_NONE && trail.count < SAMP_LONGEST_TRAIL;
         i = s->previous.at[i])
        trail.link_addrs[trail.count++] = s->flow->instructions.at[i].link_addr;
    if (tables < MOST_TABLES && samp_find_switch(s->code, &trail, &table)) {
        SAMP_TRY(samp_allocated(table.count || measure(s, &table, trail.link_addrs[0]),
                                s->err));
        SAMP_TRY(add_cases(s, index, &table));
    }
    if (s->flow->tables.count == tables && s->unresolved_jump == SAMP_NO_ADDR)
        s->unresolved_jump = trail.link_addrs[0];
    return SAMP_OK;
}

/* Whether nothing but padding lies between a call and the function's limit or a table,
 * which shows that the compiler expected no return. */
static bool is_last_call(const struct search *s, const struct samp_instruction *call)
{
    uint64_t end = samp_end_of(call);
    struct samp_instruction next;

    for (uint64_t link_addr = end; link_addr - end <= LONGEST_PADDING;
         link_addr += next.size) {
        if (!is_inside(s, link_addr))
            return link_addr > end;
        if (samp_exe_relocation(s->code->exe, link_addr))
            return true;
        if (!samp_decode(s->code, link_addr, &next) || !next.is_padding)
            break;
    }
    return false;
}

static samp_status add_instruction(struct search *s, struct samp_instruction *instruction,
                                   uint32_t previous)
{
    struct samp_flow *flow = s->flow;
    uint32_t index = (uint32_t)flow->instructions.count;
    uint64_t from =
        previous == SAMP_NONE ? SAMP_NO_ADDR : flow->instructions.at[previous].link_addr;

    SAMP_TRY(samp_check_count(index + s->jumps.count + flow->exits.count, SAMP_MAX_FLOW,
                              "instructions and jumps in a function", s->err));
    SAMP_TRY(samp_allocated(samp_note_return(s->code, instruction, from), s->err));
    if (instruction->step == SAMP_CALLS && is_last_call(s, instruction))
        instruction->never_returns = true;
    SAMP_TRY(samp_allocated(SAMP_PUSH(&flow->instructions, *instruction) &&
                                SAMP_PUSH(&s->previous, previous) &&
                                samp_hash_put(&s->found, instruction->link_addr, index),
                            s->err));
    if (instruction->step != SAMP_JUMPS && instruction->step != SAMP_BRANCHES)
        return SAMP_OK;
    if (!instruction->is_indirect)
        return add_jump(s, index, instruction->target);
    return instruction->import ? SAMP_OK : add_switch(s, index);
}

static samp_status follow_path(struct search *s, uint64_t link_addr, uint32_t previous)
{
    struct samp_instruction instruction;

    while (samp_hash_get(&s->found, link_addr) == SAMP_NONE) {
        if (!is_inside(s, link_addr))
            return samp_allocated(add_exit(s, previous, link_addr), s->err);
        if (!samp_decode(s->code, link_addr, &instruction)) {
            s->flow->meets_bad_code = true;
            break;
        }
        SAMP_TRY(add_instruction(s, &instruction, previous));
        if (!samp_goes_on(&instruction))
            break;
        previous = (uint32_t)s->flow->instructions.count - 1;
        link_addr += instruction.size;
    }
    return SAMP_OK;
}

static samp_status follow_from(struct search *s, uint64_t link_addr)
{
    SAMP_TRY(follow_path(s, link_addr, SAMP_NONE));
    for (; s->followed < s->jumps.count; s->followed++)
        SAMP_TRY(
            follow_path(s, s->jumps.at[s->followed].to, s->jumps.at[s->followed].index));
    return SAMP_OK;
}

static bool is_taken(const struct search *s, uint64_t link_addr)
{
    for (unsigned back = 0; back < SAMP_LONGEST_INSTRUCTION; back++) {
        uint32_t index = samp_hash_get(&s->found, link_addr - back);

        if (index != SAMP_NONE && s->flow->instructions.at[index].size > back)
            return true;
    }
    for (size_t i = 0; i < s->flow->tables.count; i++)
        if (link_addr >= s->flow->tables.at[i].start &&
            link_addr < s->flow->tables.at[i].end)
            return true;
    return false;
}

/* Follows all paths from the function's start, and then from each address that is known
 * to be code but was not reached. Those are taken for targets of the indirect jump
 * without a table, if there is one. */
static samp_status follow_all(struct search *s)
{
    if (is_inside(s, s->bounds->start))
        SAMP_TRY(follow_from(s, s->bounds->start));
    for (size_t i = 0; i < s->bounds->known_count; i++) {
        struct samp_jump jump = {s->unresolved_jump, s->bounds->known[i], SAMP_NONE};

        if (!is_inside(s, jump.to) || is_taken(s, jump.to))
            continue;
        if (jump.from != SAMP_NO_ADDR)
            SAMP_TRY(samp_allocated(SAMP_PUSH(&s->jumps, jump), s->err));
        SAMP_TRY(follow_from(s, jump.to));
    }
    return SAMP_OK;
}

static samp_status arrange(struct search *s)
{
    struct samp_flow *flow = s->flow;
    const struct samp_exe_section *section =
        samp_exe_section(s->code->exe, s->bounds->start);

    SAMP_SORT(&flow->instructions, samp_by_key);
    SAMP_SORT(&flow->exits, samp_by_key);
    if (section && !section->is_32_bit)
        samp_follow_segment_registers(s->code, flow->instructions.at,
                                      flow->instructions.count);
    return samp_allocated(samp_flow_cut(flow, &s->jumps, s->bounds->start), s->err);
}

static void empty(struct samp_flow *flow)
{
    flow->instructions.count = flow->blocks.count = flow->edges.count = 0;
    flow->exits.count = flow->tables.count = 0;
    flow->entry = 0;
    flow->meets_bad_code = false;
}

samp_status samp_flow_make(struct samp_flow *flow, struct samp_code *code,
                           const struct samp_flow_bounds *bounds, samp_error *err)
{
    struct search s = {flow, code, bounds, .unresolved_jump = SAMP_NO_ADDR, .err = err};
    samp_status status;

    empty(flow);
    status = follow_all(&s);
    samp_hash_free(&s.found);
    free(s.previous.at);
    if (status == SAMP_OK)
        status = arrange(&s);
    if (status != SAMP_OK)
        empty(flow);
    free(s.jumps.at);
    return status;
}

void samp_flow_free(struct samp_flow *flow)
{
    free(flow->instructions.at);
    free(flow->blocks.at);
    free(flow->edges.at);
    free(flow->exits.at);
    free(flow->tables.at);
    *flow = (struct samp_flow){0};
}
