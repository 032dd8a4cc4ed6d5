/* DWARF's line programs. */
#include "symbols/readers/dwarf_line.h"

#include "base/path.h"

enum opcode {
    OP_EXTENDED,
    OP_COPY,
    OP_ADVANCE_PC,
    OP_ADVANCE_LINE,
    OP_SET_FILE,
    OP_CONST_ADD_PC = 8,
    OP_FIXED_ADVANCE_PC
};

/* Watcom sets the segment with 4, which DWARF 4 later gave another meaning, and has
 * reserved 0x80 to replace it. */
enum extended {
    END_SEQUENCE = 1,
    SET_ADDRESS,
    DEFINE_FILE,
    SET_SEGMENT,
    SET_SEGMENT_LATER = 0x80
};

struct registers {
    uint64_t address, file, line;
    uint16_t segment;
    bool has_segment;
};

struct line_program {
    struct samp_dwarf *dwarf;
    uint32_t module;
    struct samp_cursor code, operand_counts;
    uint8_t instruction_size, line_range, opcode_base;
    int line_base;
    SAMP_ARRAY(struct samp_span) folders;
    samp_texts files;
    struct samp_buffer path;
    struct registers now;
};

static const struct registers initial = {.file = 1, .line = 1};

/* Signed LEB128, in two's complement. */
static uint64_t take_signed(struct samp_cursor *c)
{
    size_t start = c->pos;
    uint64_t value = samp_take_varint(c);
    size_t bits = 7 * (c->pos - start);

    return bits && bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value;
}

static void define_file(struct line_program *p, struct samp_cursor *c,
                        struct samp_span name)
{
    struct samp_symtab *table = p->dwarf->table;
    uint64_t folder = samp_take_varint(c);

    samp_take_varint(c); /* its date and size */
    samp_take_varint(c);
    if (!samp_symtab_admits(table, p->files.count, "source files"))
        return;
    samp_buffer_cut(&p->path, 0);
    if (folder >= 1 && folder <= p->folders.count) {
        samp_buffer_span(&p->path, p->folders.at[folder - 1]);
        if (samp_base_name(samp_buffer_contents(&p->path)).size)
            samp_buffer_char(&p->path, samp_span_has(samp_buffer_contents(&p->path), "\\")
                                           ? '\\'
                                           : '/');
    }
    samp_buffer_span(&p->path, name);
    c->overrun |= !samp_spend(&p->dwarf->budget, p->path.count);
    const char *file =
        samp_intern_escaped(table->strings, samp_buffer_contents(&p->path));
    table->failed |= p->path.failed || !SAMP_PUSH(&p->files, file);
}

static bool read_header(struct line_program *p, struct samp_cursor program)
{
    uint16_t version = samp_take_u16(&program);
    struct samp_cursor c = samp_take_slice(&program, samp_take_u32(&program));

    p->code = program;
    p->instruction_size = samp_take_u8(&c);
    samp_take_u8(&c); /* is_stmt, which Watcom does not keep */
    p->line_base = (samp_take_u8(&c) ^ 0x80) - 0x80;
    p->line_range = samp_take_u8(&c);
    p->opcode_base = samp_take_u8(&c);
    p->operand_counts = samp_take_slice(&c, p->opcode_base - 1U);
    for (struct samp_span folder; (folder = samp_take_cstr(&c)).size;)
        if (samp_symtab_admits(p->dwarf->table, p->folders.count, "folders"))
            p->dwarf->table->failed |= !SAMP_PUSH(&p->folders, folder);
    for (struct samp_span name; (name = samp_take_cstr(&c)).size;)
        define_file(p, &c, name);
    return version == 2 && !c.overrun && p->line_range;
}

static void emit(struct line_program *p)
{
    const struct registers *r = &p->now;

    if (r->file >= 1 && r->file <= p->files.count && r->line <= UINT32_MAX)
        samp_symtab_line(
            p->dwarf->table,
            samp_dwarf_link_addr(p->dwarf, r->has_segment, r->segment, r->address),
            p->module, p->files.at[r->file - 1], (uint32_t)r->line);
}

static void run_extended(struct line_program *p)
{
    struct samp_cursor c = samp_take_slice(&p->code, samp_take_varint(&p->code));
    uint8_t opcode = samp_take_u8(&c);

    /* The end of a sequence is no row: Watcom does not advance it past the last one. */
    if (opcode == END_SEQUENCE) {
        p->now = initial;
    } else if (opcode == SET_ADDRESS) {
        /* The operand may be narrower than the unit's addresses, so its size is taken
         * from the record's length. */
        p->now.address = samp_take_le(&c, samp_left(&c));
    } else if (opcode == DEFINE_FILE) {
        define_file(p, &c, samp_take_cstr(&c));
    } else if (opcode == SET_SEGMENT || opcode == SET_SEGMENT_LATER) {
        p->now.segment = samp_take_u16(&c);
        p->now.has_segment = true;
    }
}

static void advance(struct line_program *p, uint8_t opcode)
{
    p->now.address +=
        (uint64_t)((opcode - p->opcode_base) / p->line_range) * p->instruction_size;
}

static void run_standard(struct line_program *p, uint8_t opcode)
{
    struct samp_cursor count = samp_slice(&p->operand_counts, opcode - 1U, 1);

    if (opcode == OP_COPY)
        emit(p);
    else if (opcode == OP_ADVANCE_PC)
        p->now.address += samp_take_varint(&p->code) * p->instruction_size;
    else if (opcode == OP_ADVANCE_LINE)
        p->now.line += take_signed(&p->code);
    else if (opcode == OP_SET_FILE)
        p->now.file = samp_take_varint(&p->code);
    else if (opcode == OP_CONST_ADD_PC)
        advance(p, UINT8_MAX);
    else if (opcode == OP_FIXED_ADVANCE_PC) /* though the header says it has no operand */
        p->now.address += samp_take_u16(&p->code);
    else
        for (unsigned operands = samp_take_u8(&count); operands > 0; operands--)
            samp_take_varint(&p->code);
}

static bool run(struct line_program *p)
{
    while (samp_left(&p->code) && !p->dwarf->table->failed) {
        uint8_t opcode = samp_take_u8(&p->code);

        if (opcode == OP_EXTENDED) {
            run_extended(p);
        } else if (opcode < p->opcode_base) {
            run_standard(p, opcode);
        } else {
            advance(p, opcode);
            p->now.line += (uint64_t)(int64_t)(p->line_base +
                                               (opcode - p->opcode_base) % p->line_range);
            emit(p);
        }
    }
    return !p->code.overrun;
}

samp_status samp_dwarf_read_lines(struct samp_dwarf *dwarf, uint64_t offset,
                                  uint32_t module, samp_error *err)
{
    struct line_program p = {.dwarf = dwarf, .module = module, .now = initial};
    struct samp_cursor program =
        samp_slice(&dwarf->lines, offset + 4, samp_u32_at(&dwarf->lines, offset));
    bool good = samp_spend(&dwarf->budget, program.size * 4ULL) &&
                read_header(&p, program) && run(&p);

    free(p.folders.at);
    free(p.files.at);
    free(p.path.at);
    return good ? SAMP_OK
                : samp_fail(err, SAMP_E_DAMAGED, "a DWARF line table is corrupt");
}
