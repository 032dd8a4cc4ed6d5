/* The COFF symbol table that GNU ld leaves in a PE file, 32- or 64-bit. */
#include "base/path.h"
#include "exe/pe.h"
#include "symbols/readers/readers.h"

enum {
    SYMBOL_SIZE = 18,
    EXTERNAL = 2,
    STATIC = 3,
    FUNCTION = 0x20
};

struct coff {
    struct samp_symtab *table;
    struct samp_pe pe;
    struct samp_cursor names;
    uint32_t module;
    uint64_t budget;
};

/* Where a data set has no segments, addresses are those of the link, and how far they
 * moved is guessed. A 64-bit base does not fit into a link address, and counts as a move.
 */
static uint64_t link_addr_of(const struct coff *c, uint16_t section, uint32_t offset)
{
    uint32_t base = c->pe.base <= UINT32_MAX ? (uint32_t)c->pe.base : 0;

    if (c->table->target->addressing != SAMP_ABSOLUTE)
        return samp_segment_link_addr(section, offset);
    return samp_segment_link_addr(1,
                                  base + samp_pe_section(&c->pe, section).rva + offset);
}

static void add_symbol(const struct coff *c, uint64_t link_addr, struct samp_span name)
{
    /* The 32-bit compiler puts an underscore before every name, even a mangled one. */
    bool is_mangled = !c->pe.is_64_bit && samp_span_starts(name, "__Z");

    samp_symtab_symbol(
        c->table, link_addr, 0, c->module, samp_span_from(name, is_mangled),
        c->pe.is_64_bit || is_mangled ? SAMP_SPELT_BY_GCC : SAMP_SPELT_BY_MSVC);
}

/* Adds the symbols whose type is "function" if `wants_functions`, and otherwise all the
 * others. */
static bool read_symbols(struct coff *c, struct samp_cursor symbols, bool wants_functions)
{
    while (samp_left(&symbols) && !c->table->failed) {
        struct samp_cursor record = samp_take_slice(&symbols, SYMBOL_SIZE);
        struct samp_cursor text = samp_slice_from(&c->names, samp_u32_at(&record, 4));
        bool is_long = !samp_u32_at(&record, 0);
        struct samp_span name = samp_take_text(&record, 8);
        uint32_t offset = samp_take_u32(&record);
        uint16_t number = samp_take_u16(&record);
        bool is_function = samp_take_u16(&record) == FUNCTION;
        uint8_t storage = samp_take_u8(&record);
        struct samp_pe_section section = samp_pe_section(&c->pe, number);

        samp_take(&symbols, (uint64_t)samp_take_u8(&record) * SYMBOL_SIZE);
        if (is_function != wants_functions || offset >= section.size ||
            (storage != EXTERNAL && storage != STATIC) ||
            (!section.is_code && samp_target_is_traced(c->table->target)))
            continue;
        name = is_long ? samp_take_cstr(&text) : samp_span_until(&name, '\0');
        if ((is_long && text.overrun) || !samp_spend(&c->budget, name.size))
            return false;
        /* Each object file's part of a section has a symbol too. */
        if (!samp_span_starts(name, "."))
            add_symbol(c, link_addr_of(c, number, offset), name);
    }
    return true;
}

samp_status samp_read_coff_symbols(struct samp_symtab *table, struct samp_cursor file,
                                   samp_error *err)
{
    struct coff c = {.table = table, .budget = samp_budget_for(file)};

    if (samp_pe_open(&c.pe, file, NULL) != SAMP_OK ||
        table->target->addressing == SAMP_REAL_MODE)
        return SAMP_E_FORMAT;
    uint32_t start = samp_u32_at(&c.pe.header, 12);
    uint64_t size = (uint64_t)samp_u32_at(&c.pe.header, 16) * SYMBOL_SIZE;
    struct samp_cursor symbols = samp_slice(&file, start, size);

    if (!start || !size)
        return SAMP_E_FORMAT;
    c.names = samp_slice_from(&file, start + size);
    c.module = samp_symtab_module(table, samp_image_path(table->target->path));
    /* Of several names for one address the last is shown, so functions are read after the
     * other symbols. */
    if (symbols.overrun || !read_symbols(&c, symbols, false) ||
        !read_symbols(&c, symbols, true))
        return samp_fail(err, SAMP_E_DAMAGED, "the COFF symbol table is cut or corrupt");
    for (uint16_t number = 1; number <= c.pe.section_count; number++) {
        struct samp_pe_section section = samp_pe_section(&c.pe, number);

        samp_symtab_range(table, link_addr_of(&c, number, 0), section.size, c.module,
                          !section.is_code);
    }
    table->is_foreign = true;
    return SAMP_OK;
}
