/* Following each piece that may be assembly, to see which others it refers to. */
#include "code/pieces.h"

#include "code/returns.h"
#include "code/segments.h"
#include "code/tables.h"

enum {
    OP_LEA = 0x8D,
    OPERAND_SIZE_PREFIX = 0x66,
    MOST_TABLE_ENTRIES = 1 << 21 /* that are read in all */
};

struct survey {
    struct samp_pieces *pieces;
    struct samp_code *code;
    const samp_found_functions *functions;
    struct samp_flow flow;
    uint32_t from; /* the piece at hand */
    uint32_t entries_read;
    bool failed;
};

static uint32_t piece_at(const struct survey *s, uint64_t link_addr)
{
    size_t rank = SAMP_RANK(s->functions, link_addr);

    return rank && link_addr < s->functions->at[rank - 1].end ? (uint32_t)rank - 1
                                                              : SAMP_NONE;
}

static uint32_t piece_starting_at(const struct survey *s, uint64_t link_addr)
{
    uint32_t index = piece_at(s, link_addr);

    return index != SAMP_NONE && s->functions->at[index].start == link_addr ? index
                                                                            : SAMP_NONE;
}

/* Whether the piece is known to be in another module than the one being followed. A piece
 * without a name never is, since other modules could not refer to it. */
static bool is_in_other_module(const struct survey *s, uint32_t index)
{
    const struct samp_code_symbol *own = s->pieces->list.at[s->from].symbol;
    const struct samp_code_symbol *other = s->pieces->list.at[index].symbol;

    return own && other && own->module != other->module;
}

static void count_entry(struct samp_piece *piece, uint64_t link_addr)
{
    if (!piece->table_entries)
        piece->lowest_entry = piece->highest_entry = link_addr;
    else if (link_addr >= piece->lowest_entry && link_addr <= piece->highest_entry)
        return;
    piece->lowest_entry = SAMP_MIN(piece->lowest_entry, link_addr);
    piece->highest_entry = SAMP_MAX(piece->highest_entry, link_addr);
    piece->table_entries++;
}

static void refer(struct survey *s, uint64_t link_addr, enum samp_reference_kind kind)
{
    struct samp_reference reference = {piece_at(s, link_addr), kind};

    if (reference.to == SAMP_NONE)
        return;

    struct samp_piece *to = &s->pieces->list.at[reference.to];
    bool is_start = s->functions->at[reference.to].start == link_addr;

    if (is_in_other_module(s, reference.to)) {
        to->is_function |= is_start && kind != SAMP_BY_TABLE;
        return;
    }
    to->is_jumped_to |= kind == SAMP_BY_JUMP;
    to->is_branched_to |= kind == SAMP_BY_BRANCH;
    to->is_pointed_at |= is_start && kind == SAMP_BY_POINTER;
    if (kind == SAMP_BY_TABLE)
        count_entry(to, link_addr);
    if (reference.to != s->from)
        s->failed |= !SAMP_PUSH(&s->pieces->references, reference);
}

/* Notes a reference for each entry of the table at `at`. Where no relocations show the
 * table's length, it ends at the first entry that does not lead to the start of a
 * piece. */
static void read_table(struct survey *s, const struct samp_instruction *user, uint64_t at)
{
    bool is_32_bit = samp_exe_section(s->code->exe, user->link_addr)->is_32_bit;
    struct samp_switch table = {at, at, .width = is_32_bit ? 4 : 2};
    uint32_t i = 0;

    s->failed |= !samp_measure_table(s->code, &table, &table.count);
    for (; s->entries_read < MOST_TABLE_ENTRIES; i++, s->entries_read++) {
        uint64_t link_addr = samp_table_entry(s->code, &table, i, user->link_addr);
        uint32_t index = piece_starting_at(s, link_addr);

        if (table.count ? i == table.count : index == SAMP_NONE)
            break;
        refer(s, link_addr, SAMP_BY_TABLE);
    }
    /* In `jmp [table+4+eax*4]` the address is that of the second entry, so the word
     * before it is looked at too. */
    table.entries -= table.width;

    uint32_t first =
        piece_starting_at(s, samp_table_entry(s->code, &table, 0, user->link_addr));

    if (i > 1 && first != SAMP_NONE)
        s->pieces->list.at[first].is_pointed_at = true;
}

static uint8_t opcode_of(const struct survey *s, const struct samp_instruction *at)
{
    struct samp_cursor bytes = samp_exe_bytes(s->code->exe, at->link_addr);
    uint8_t first = samp_take_u8(&bytes);

    return first == OPERAND_SIZE_PREFIX ? samp_take_u8(&bytes) : first;
}

/* An offset in 16-bit code has no relocation, and is known by leading to a piece. */
static uint64_t immediate_of(const struct survey *s, const struct samp_instruction *at)
{
    if (at->immediate != SAMP_NO_ADDR || at->size != 3 ||
        (opcode_of(s, at) & ~7) != SAMP_OP_MOVE_TO_AX)
        return at->immediate;

    struct samp_cursor bytes = samp_exe_bytes(s->code->exe, at->link_addr + 1);
    uint64_t link_addr = samp_code_offset(s->code, at->link_addr, samp_take_u16(&bytes));
    uint32_t index = piece_starting_at(s, link_addr);

    return index == SAMP_NONE || is_in_other_module(s, index) ? SAMP_NO_ADDR : link_addr;
}

static void note_operands(struct survey *s, const struct samp_instruction *at)
{
    uint64_t immediate = immediate_of(s, at);

    if (immediate != SAMP_NO_ADDR) {
        refer(s, immediate, SAMP_BY_POINTER);
        read_table(s, at, immediate);
    }
    if (at->memory == SAMP_NO_ADDR)
        return;

    uint32_t accessed = piece_starting_at(s, at->memory);

    if (opcode_of(s, at) == OP_LEA)
        refer(s, at->memory, SAMP_BY_POINTER);
    else if (accessed != SAMP_NONE)
        s->pieces->list.at[accessed].is_read_or_written = true;
    read_table(s, at, at->memory);
}

static void note_exit(struct survey *s, const struct samp_flow_exit *exit)
{
    struct samp_piece *piece = &s->pieces->list.at[s->from];
    const struct samp_instruction *from =
        &s->flow.instructions.at[samp_flow_instruction_at(&s->flow, exit->from)];

    if (from->step == SAMP_JUMPS)
        refer(s, exit->to, from->is_indirect ? SAMP_BY_TABLE : SAMP_BY_JUMP);
    else if (from->step == SAMP_BRANCHES && from->target == exit->to)
        refer(s, exit->to, SAMP_BY_BRANCH);
    if (samp_goes_on(from) && samp_end_of(from) == exit->to)
        piece->falls_through = exit->to == s->functions->at[s->from].end;
}

/* Decides anew whether a piece's last call returns. flow.c takes a call before padding
 * for one that never does, but in assembly the padding may only align a loop. */
static void note_last_call(struct survey *s, struct samp_instruction call)
{
    struct samp_piece *piece = &s->pieces->list.at[s->from];

    s->failed |= !samp_note_return(s->code, &call, SAMP_NO_ADDR);
    piece->ends_in_call = true;
    piece->falls_through = !call.never_returns;
}

static samp_status follow(struct survey *s, samp_error *err)
{
    struct samp_piece *piece = &s->pieces->list.at[s->from];
    const struct samp_flow *flow = &s->flow;
    struct samp_flow_bounds bounds = {.start = s->functions->at[s->from].start,
                                      .limit = s->functions->at[s->from].end};

    SAMP_TRY(samp_flow_make(&s->flow, s->code, &bounds, err));
    if (!flow->instructions.count || flow->meets_bad_code)
        return SAMP_OK;
    piece->is_branched_to |= flow->blocks.at[0].is_jumped_to;
    for (size_t i = 0; i < flow->exits.count; i++)
        note_exit(s, &flow->exits.at[i]);
    for (size_t i = 0; i < flow->instructions.count; i++) {
        const struct samp_instruction *at = &flow->instructions.at[i];

        piece->jumps_indirectly |= at->step == SAMP_JUMPS && at->is_indirect;
        if (at->step == SAMP_CALLS && i + 1 == flow->instructions.count)
            note_last_call(s, *at);
        note_operands(s, at);
    }
    return samp_allocated(!s->failed, err);
}

static void name_pieces(struct survey *s, const struct samp_code_symbols *symbols)
{
    for (size_t i = 0; i < s->functions->count; i++)
        s->pieces->list.at[i].is_function = s->functions->at[i].is_called;
    for (size_t i = 0; i < symbols->list.count; i++) {
        uint32_t index = piece_starting_at(s, symbols->list.at[i].start);

        if (index == SAMP_NONE)
            continue;
        s->pieces->list.at[index].symbol = &symbols->list.at[i];
        s->pieces->list.at[index].is_function |= symbols->list.at[i].is_function;
    }
}

/* Whether the current piece must be followed. Only a routine with a name can have labels,
 * and a compiled one has none. */
static bool is_of_interest(const struct survey *s)
{
    const struct samp_piece *piece = &s->pieces->list.at[s->from];

    if (samp_exe_relocation(s->code->exe, s->functions->at[s->from].start))
        return false; /* a table among the code */
    return piece->symbol ? piece->symbol->language != SAMP_COMPILED : !piece->is_function;
}

/* Where the module ends that starts at piece `first`. Stores whether a label may be in
 * it. A piece without a name may belong to the module on either side. */
static uint32_t module_end(const struct survey *s, uint32_t first, bool *has_doubt)
{
    const struct samp_piece *pieces = s->pieces->list.at;
    const struct samp_code_symbol *named = NULL;
    uint32_t end = first;

    *has_doubt = false;
    for (uint32_t i = first; i > 0 && !pieces[i - 1].symbol; i--)
        *has_doubt |= !pieces[i - 1].is_function;
    for (; end < s->functions->count; end++) {
        if (named && pieces[end].symbol && pieces[end].symbol->module != named->module)
            break;
        named = named ? named : pieces[end].symbol;
        *has_doubt |= !pieces[end].is_function;
    }
    return end;
}

samp_status samp_pieces_survey(struct samp_pieces *pieces, struct samp_code *code,
                               const struct samp_code_symbols *symbols,
                               const samp_found_functions *functions, samp_error *err)
{
    struct survey s = {.pieces = pieces, .code = code, .functions = functions};
    samp_status status = SAMP_OK;
    bool has_doubt = false;

    SAMP_TRY(samp_allocated(SAMP_EXTEND(&pieces->list, functions->count + 1) &&
                                SAMP_RESERVE(&pieces->references, 1),
                            err));
    name_pieces(&s, symbols);
    for (uint32_t end = 0; status == SAMP_OK && s.from < functions->count; s.from++) {
        if (s.from == end)
            end = module_end(&s, s.from, &has_doubt);
        if (has_doubt && is_of_interest(&s))
            status = follow(&s, err);
        pieces->list.at[s.from + 1].first_reference = (uint32_t)pieces->references.count;
    }
    samp_flow_free(&s.flow);
    return status;
}
