/* The symbol table of an ELF file, 32- or 64-bit; in a stripped one, that of its exports.
 */
#include "exe/elf.h"
#include "symbols/readers/placement.h"
#include "symbols/readers/readers.h"

enum {
    STT_NOTYPE = 0,
    STT_OBJECT = 1,
    STT_FUNC = 2,
    STT_GNU_IFUNC = 10
};

/* A label that an assembler left without a type counts too. */
static bool is_function(const struct samp_elf *elf, const struct samp_elf_symbol *symbol)
{
    return (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC ||
            symbol->type == STT_NOTYPE) &&
           samp_elf_section(elf, symbol->section).is_code;
}

/* Measures the extent of the code. False if no function has a size: wlink writes such a
 * table, and it lists too few functions to be of use. */
static bool measure(const struct samp_elf *elf, struct samp_cursor symbols,
                    struct samp_placement *placement)
{
    bool has_sizes = false;

    while (samp_left(&symbols)) {
        struct samp_elf_symbol symbol = samp_elf_take_symbol(elf, &symbols);
        struct samp_elf_part section = samp_elf_section(elf, symbol.section);

        if (!is_function(elf, &symbol))
            continue;
        samp_measure_function(
            placement, symbol.value,
            symbol.size ? symbol.size : section.address + section.size - symbol.value);
        has_sizes |= symbol.size > 0;
    }
    return has_sizes;
}

/* Measures the code by the file's segments. A table of exports cannot serve, since the
 * first export need not be near the start of the code. */
static void measure_segments(const struct samp_elf *elf, struct samp_placement *placement)
{
    for (uint32_t i = 0; i < elf->segment_count; i++) {
        struct samp_elf_part segment = samp_elf_segment(elf, i);

        if (segment.is_loaded && segment.is_code)
            samp_measure_function(placement, segment.address, segment.size);
    }
}

static void add_variable(struct samp_symtab *table, const struct samp_elf_symbol *symbol,
                         uint32_t module, struct samp_span name)
{
    uint64_t link_addr = samp_symtab_flat_link_addr(table, symbol->value, 0);

    samp_symtab_range(table, link_addr, symbol->size, module, true);
    samp_symtab_variable(table, link_addr, symbol->size, name, SAMP_SPELT_BY_GCC);
}

static samp_status read_table(struct samp_symtab *table, const struct samp_elf *elf,
                              struct samp_elf_part part, samp_error *err)
{
    struct samp_cursor names = samp_elf_section(elf, part.link).bytes;
    struct samp_placement placement = {0};
    uint64_t budget = samp_budget_for(elf->file);
    /* Only instructions refer to variables, and a data set has none. */
    bool wants_variables = table->target->addressing == SAMP_ABSOLUTE &&
                           !samp_target_is_traced(table->target);

    if (!measure(elf, part.bytes, &placement))
        return SAMP_E_FORMAT;
    if (part.type == SAMP_ELF_DYNAMIC_SYMBOLS)
        measure_segments(elf, &placement);
    samp_place_code(&placement, table);
    while (samp_left(&part.bytes) && !table->failed) {
        struct samp_elf_symbol symbol = samp_elf_take_symbol(elf, &part.bytes);
        struct samp_cursor text = samp_slice_from(&names, symbol.name);
        struct samp_span name = samp_take_cstr(&text);

        if (text.overrun || !samp_spend(&budget, name.size))
            return samp_fail(err, SAMP_E_DAMAGED, "the ELF symbol table is corrupt");
        if (is_function(elf, &symbol))
            samp_place_function(&placement, table, symbol.value, symbol.size, name);
        else if (wants_variables && symbol.type == STT_OBJECT && symbol.section &&
                 symbol.size)
            add_variable(table, &symbol, placement.module, name);
    }
    table->only_exports = part.type == SAMP_ELF_DYNAMIC_SYMBOLS;
    return SAMP_OK;
}

samp_status samp_read_elf_symbols(struct samp_symtab *table, struct samp_cursor file,
                                  samp_error *err)
{
    struct samp_elf elf;
    struct samp_elf_part best = {0};

    if (!samp_elf_open(&elf, file) || !samp_can_place(table->target))
        return SAMP_E_FORMAT;
    for (uint32_t i = 0; i < elf.section_count && best.type != SAMP_ELF_SYMBOLS; i++) {
        struct samp_elf_part section = samp_elf_section(&elf, i);

        if (section.type == SAMP_ELF_SYMBOLS || section.type == SAMP_ELF_DYNAMIC_SYMBOLS)
            best = section;
    }
    if (best.bytes.overrun)
        return samp_fail(err, SAMP_E_DAMAGED, "the ELF symbol table is cut short");
    return best.type ? read_table(table, &elf, best, err) : SAMP_E_FORMAT;
}
