/* Watcom's dialect of DWARF 2, which the usual libraries misread. This file reads units
 * and address ranges; it, dwarf_entry.c and dwarf_line.c each note where Watcom departs
 * from the standard. A unit is made by the compiler, with functions under their source
 * names, or by the linker, with labels under their linker names. */
#include "exe/elf.h"
#include "exe/trailers.h"
#include "symbols/readers/dwarf_entry.h"
#include "symbols/readers/dwarf_line.h"
#include "symbols/readers/dwarf_variables.h"

enum tag {
    TAG_CLASS = 0x02,
    TAG_LABEL = 0x0A,
    TAG_STRUCTURE = 0x13,
    TAG_UNION = 0x17,
    TAG_SUBPROGRAM = 0x2E,
    TAG_WATCOM_NAMESPACE = 0x4101
};

enum {
    LANGUAGE_CPP = 4,
    DEEPEST_SCOPE = 32
};

/* A class or namespace. */
struct scope {
    struct samp_span name;
    uint32_t parent;
};

struct pending_function {
    struct samp_dwarf_entry entry;
    uint32_t scope; /* the one that it is written in */
};

struct unit_reader {
    struct samp_dwarf *dwarf;
    uint32_t module;
    bool is_cpp;
    SAMP_ARRAY(struct scope) scopes;
    struct samp_hash scope_at;
    samp_indexes open; /* the scope in force at each level of nesting */
    SAMP_ARRAY(struct pending_function) functions; /* their classes may come later */
    struct samp_dwarf_variables variables;
    struct samp_buffer name;
};

static void qualify(struct unit_reader *r, uint32_t scope)
{
    uint32_t chain[DEEPEST_SCOPE];
    size_t count = 0;

    for (; scope != SAMP_NONE && count < DEEPEST_SCOPE;
         scope = r->scopes.at[scope].parent)
        chain[count++] = scope;
    while (count > 0) {
        samp_buffer_span(&r->name, r->scopes.at[chain[--count]].name);
        samp_buffer_text(&r->name, "::");
    }
}

static bool add_function(struct unit_reader *r, const struct pending_function *function)
{
    const struct samp_dwarf_entry *entry = &function->entry;
    /* 16-bit C++ has mangled names even here. */
    bool by_linker = entry->tag == TAG_LABEL || samp_span_char(entry->name, 1) == '?';
    uint32_t class_scope = samp_hash_get(&r->scope_at, entry->containing_type);
    uint64_t link_addr =
        samp_dwarf_link_addr(r->dwarf, entry->has_segment, entry->segment, entry->low);

    samp_buffer_cut(&r->name, 0);
    if (r->is_cpp && !by_linker)
        qualify(r, class_scope != SAMP_NONE ? class_scope : function->scope);
    samp_buffer_span(&r->name, entry->name);
    if (entry->tag == TAG_LABEL)
        samp_symtab_linker_symbol(r->dwarf->table, link_addr, r->module, entry->name,
                                  !entry->is_external);
    else
        samp_symtab_symbol(r->dwarf->table, link_addr,
                           entry->high > entry->low ? entry->high - entry->low : 0,
                           r->module, samp_buffer_contents(&r->name),
                           by_linker ? SAMP_SPELT_BY_WATCOM : SAMP_SPELT_IN_SOURCE);
    r->dwarf->table->failed |= r->name.failed;
    return samp_spend(&r->dwarf->budget, r->name.count);
}

static bool note_entry(struct unit_reader *r, const struct samp_dwarf_unit *unit,
                       const struct samp_dwarf_entry *entry, bool by_compiler)
{
    uint32_t scope = r->open.count ? r->open.at[r->open.count - 1] : SAMP_NONE;
    uint64_t tag = entry->tag;

    if (!samp_symtab_admits(
            r->dwarf->table,
            SAMP_MAX(r->functions.count, SAMP_MAX(r->scopes.count, r->open.count)),
            "symbols"))
        return false;
    if (!tag) {
        /* A unit may have more terminators than open entries. */
        if (r->open.count)
            r->open.count--;
        return true;
    }
    samp_dwarf_note_variable(&r->variables, r->dwarf, unit, entry);
    /* In a unit that the linker made, functions appear as labels. In a compiler's unit a
     * label is only the target of a goto. */
    if (tag == (by_compiler ? TAG_SUBPROGRAM : TAG_LABEL) && entry->has_address &&
        !SAMP_PUSH(&r->functions, ((struct pending_function){*entry, scope})))
        return false;
    if (entry->name.size && (tag == TAG_CLASS || tag == TAG_STRUCTURE ||
                             tag == TAG_UNION || tag == TAG_WATCOM_NAMESPACE)) {
        if (!SAMP_PUSH(&r->scopes, ((struct scope){entry->name, scope})))
            return false;
        scope = (uint32_t)r->scopes.count - 1;
        if (!samp_hash_put(&r->scope_at, entry->offset, scope))
            return false;
    }
    return !entry->has_children || SAMP_PUSH(&r->open, scope);
}

static samp_status read_entries(struct unit_reader *r, struct samp_dwarf_unit *unit,
                                samp_error *err)
{
    struct samp_dwarf_entry top;
    struct samp_dwarf_entry entry;

    SAMP_TRY(samp_dwarf_load_abbreviations(r->dwarf, unit->abbreviations, err));
    bool good = samp_dwarf_take_entry(r->dwarf, unit, &top);
    r->module = samp_symtab_module(r->dwarf->table, top.name);
    r->is_cpp = top.language == LANGUAGE_CPP;
    while (good && samp_left(&unit->entries))
        if ((good = samp_dwarf_take_entry(r->dwarf, unit, &entry)))
            SAMP_TRY(samp_allocated(note_entry(r, unit, &entry, top.language != 0), err));
    for (size_t i = 0; good && i < r->functions.count; i++)
        good = add_function(r, &r->functions.at[i]);
    if (!good || !samp_dwarf_add_variables(&r->variables, r->dwarf))
        return samp_fail(err, SAMP_E_DAMAGED, "the DWARF unit '%.*s' is corrupt",
                         SAMP_SPAN_ARGS(samp_span_head(top.name, 200)));
    if (top.has_lines && r->dwarf->lines.size)
        return samp_dwarf_read_lines(r->dwarf, top.lines, r->module, err);
    return SAMP_OK;
}

static samp_status read_unit(struct samp_dwarf *dwarf, struct samp_hash *module_at,
                             samp_error *err)
{
    size_t offset = dwarf->info.pos;
    struct samp_dwarf_unit unit = {
        .entries =
            samp_take_slice(&dwarf->info, 4ULL + samp_u32_at(&dwarf->info, offset))};
    struct unit_reader r = {.dwarf = dwarf, .module = SAMP_NONE};

    samp_take_u32(&unit.entries);
    uint16_t version = samp_take_u16(&unit.entries);
    unit.abbreviations = samp_take_u32(&unit.entries);
    unit.address_size = samp_take_u8(&unit.entries);
    if (unit.entries.overrun || version != 2 || !unit.address_size)
        return samp_fail(err, SAMP_E_DAMAGED, "the header of a DWARF unit is corrupt");
    samp_status status =
        samp_left(&unit.entries) ? read_entries(&r, &unit, err) : SAMP_OK;
    free(r.scopes.at);
    free(r.open.at);
    free(r.functions.at);
    free(r.name.at);
    samp_dwarf_variables_free(&r.variables);
    samp_hash_free(&r.scope_at);
    SAMP_TRY(status);
    return samp_allocated(
        r.module == SAMP_NONE || samp_hash_put(module_at, offset, r.module), err);
}

/* Unlike the standard's, these sets have no padding, put the segment after the address,
 * and end by their length, as 0:0 is a real address. */
static bool read_ranges(struct samp_dwarf *dwarf, struct samp_cursor sets,
                        const struct samp_hash *module_at)
{
    while (samp_left(&sets)) {
        struct samp_cursor set = samp_take_slice(&sets, samp_take_u32(&sets));

        samp_take_u16(&set);
        uint32_t module = samp_hash_get(module_at, samp_take_u32(&set));
        size_t address_size = samp_take_u8(&set);
        size_t segment_size = samp_take_u8(&set);
        if (!address_size)
            return false;
        dwarf->table->has_flat_ranges |= !segment_size;
        while (samp_left(&set) >= 2 * address_size + segment_size) {
            uint64_t address = samp_take_le(&set, address_size);
            uint16_t segment = (uint16_t)samp_take_le(&set, segment_size);

            samp_symtab_range(
                dwarf->table,
                samp_dwarf_link_addr(dwarf, segment_size > 0, segment, address),
                samp_take_le(&set, address_size), module, false);
        }
    }
    return !sets.overrun;
}

static samp_status read_sections(struct samp_dwarf *dwarf, const struct samp_elf *elf,
                                 struct samp_hash *module_at, samp_error *err)
{
    dwarf->abbreviations = samp_elf_named_section(elf, ".debug_abbrev");
    dwarf->lines = samp_elf_named_section(elf, ".debug_line");
    dwarf->strings = samp_elf_named_section(elf, ".debug_str");
    dwarf->budget = samp_budget_for(elf->file);
    if (!samp_left(&dwarf->info))
        return samp_fail(err, SAMP_E_DAMAGED, "the DWARF information is cut or corrupt");
    while (samp_left(&dwarf->info) && !dwarf->table->failed)
        SAMP_TRY(read_unit(dwarf, module_at, err));
    if (!read_ranges(dwarf, samp_elf_named_section(elf, ".debug_aranges"), module_at))
        return samp_fail(err, SAMP_E_DAMAGED, "the DWARF address ranges are corrupt");
    return SAMP_OK;
}

samp_status samp_read_dwarf(struct samp_symtab *table, struct samp_cursor file,
                            samp_error *err)
{
    struct samp_dwarf dwarf = {.table = table};
    struct samp_hash module_at = {0};
    struct samp_cursor block;
    struct samp_elf elf;
    bool is_appended = samp_find_debug_block(file, SAMP_DEBUG_DWARF, &block);
    bool is_elf32 = samp_elf_open(&elf, is_appended ? block : file) && elf.word == 4;

    dwarf.info = samp_elf_named_section(&elf, ".debug_info");
    /* Other compilers' ELF files have later versions, or no DWARF at all. */
    if (!is_appended &&
        (!is_elf32 || (!dwarf.info.overrun && samp_u16_at(&dwarf.info, 4) != 2)))
        return SAMP_E_FORMAT;
    samp_status status = read_sections(&dwarf, &elf, &module_at, err);
    samp_hash_free(&dwarf.abbreviation_at);
    samp_hash_free(&module_at);
    return status;
}
