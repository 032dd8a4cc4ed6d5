/* The export table of a PE file. It names few functions and gives no sizes, so it is the
 * last resort, and its names say that they are only the nearest export. */
#include "exe/pe.h"
#include "symbols/readers/readers.h"

static void add_export(struct samp_symtab *table, struct samp_span name,
                       uint64_t link_addr)
{
    const char *shown =
        samp_intern_printf(table->strings, "%s (nearest export)",
                           samp_spell(table->strings, name, SAMP_SPELT_BY_WATCOM).brief);

    samp_symtab_symbol(table, link_addr, 0, SAMP_NONE, samp_span_of(shown),
                       SAMP_SPELT_VERBATIM);
}

static bool read_exports(struct samp_symtab *table, const struct samp_pe *pe,
                         struct samp_pe_extent exports)
{
    struct samp_cursor directory = samp_pe_bytes(pe, exports.rva);
    struct samp_cursor addresses = samp_pe_bytes(pe, samp_u32_at(&directory, 28));
    struct samp_cursor names = samp_pe_bytes(pe, samp_u32_at(&directory, 32));
    struct samp_cursor indexes = samp_pe_bytes(pe, samp_u32_at(&directory, 36));
    uint64_t budget = samp_budget_for(pe->file);

    for (uint32_t count = samp_u32_at(&directory, 24); count > 0; count--) {
        struct samp_cursor text = samp_pe_bytes(pe, samp_take_u32(&names));
        struct samp_span name = samp_take_cstr(&text);
        uint32_t rva = samp_u32_at(&addresses, samp_take_u16(&indexes) * 4ULL);
        uint64_t link_addr = samp_pe_link_addr(pe, rva);

        if (text.overrun || names.overrun || indexes.overrun ||
            !samp_spend(&budget, name.size))
            return false;
        /* An export whose address lies inside the export table is forwarded to another
         * library, and has no code here. */
        if (link_addr != SAMP_NO_ADDR && rva - exports.rva >= exports.size)
            add_export(table, name, link_addr);
    }
    return !directory.overrun;
}

samp_status samp_read_pe_exports(struct samp_symtab *table, struct samp_cursor file,
                                 samp_error *err)
{
    struct samp_pe pe;
    samp_status status = samp_pe_open(&pe, file, err);

    if (status == SAMP_E_FORMAT || !samp_pe_table(&pe, SAMP_PE_EXPORTS).size)
        return SAMP_E_FORMAT;
    if (status != SAMP_OK ||
        !read_exports(table, &pe, samp_pe_table(&pe, SAMP_PE_EXPORTS)))
        return samp_fail(err, SAMP_E_DAMAGED, "the export table is corrupt");
    for (uint16_t number = 1; number <= pe.section_count; number++) {
        struct samp_pe_section section = samp_pe_section(&pe, number);

        samp_symtab_range(table, samp_segment_link_addr(number, 0), section.size,
                          SAMP_NONE, !section.is_code);
    }
    table->only_exports = true;
    return table->symbols.count ? SAMP_OK
                                : samp_fail(err, SAMP_E_FORMAT, "it has no symbols");
}
