/* CodeView 4, as wlink writes it (NB05) and as cvpack leaves it (NB09). */
#include "exe/trailers.h"
#include "symbols/readers/readers.h"

enum subsection {
    MODULE = 0x120,
    PUBLICS = 0x123,
    SYMBOLS = 0x124,
    PACKED_SYMBOLS = 0x125,
    LINES = 0x127,
    PACKED_GLOBALS = 0x129,
    PACKED_PUBLICS = 0x12A,
    SEGMENT_MAP = 0x12D
};

enum record {
    PUBLIC_16 = 0x103,
    STATIC_PROCEDURE_16,
    PROCEDURE_16,
    PUBLIC_32 = 0x203,
    STATIC_PROCEDURE_32,
    PROCEDURE_32
};

enum {
    DIRECTORY_HEADER_SIZE = 16,
    ENTRY_SIZE = 12,
    SEGMENT_SIZE = 20
};

struct codeview {
    struct samp_symtab *table;
    struct samp_cursor block, segments;
    struct samp_hash module_of;
    uint64_t budget;
    bool has_procedures;
};

/* Segments are indexes into the segment map, which has the linker's number. */
static uint64_t link_addr_of(const struct codeview *cv, uint16_t segment, uint32_t offset)
{
    struct samp_cursor entry =
        samp_slice(&cv->segments, 4 + (segment - 1ULL) * SEGMENT_SIZE, SEGMENT_SIZE);

    /* A segment that the table lacks is mapped to one that no link address has, so its
     * symbols are never found. */
    if (entry.overrun)
        return samp_segment_link_addr(UINT16_MAX, offset);
    return samp_symtab_link_addr(cv->table, 0, samp_u16_at(&entry, 6), offset);
}

static bool read_module(struct codeview *cv, struct samp_cursor c, uint16_t number)
{
    samp_take_u32(&c);
    uint16_t count = samp_take_u16(&c);
    samp_take_u16(&c);
    struct samp_cursor ranges = samp_take_slice(&c, count * 12ULL);
    uint32_t module = samp_symtab_module(cv->table, samp_take_pstr(&c));

    cv->table->failed |=
        module == SAMP_NONE || !samp_hash_put(&cv->module_of, number, module);
    while (samp_left(&ranges)) {
        uint16_t segment = (uint16_t)samp_take_u32(&ranges);
        uint64_t start = link_addr_of(cv, segment, samp_take_u32(&ranges));

        samp_symtab_range(cv->table, start, samp_take_u32(&ranges), module, false);
    }
    return !c.overrun;
}

static void read_record(struct codeview *cv, struct samp_cursor c, uint32_t module)
{
    unsigned type = samp_take_u16(&c);
    size_t width = type >= PUBLIC_32 ? 4 : 2;
    bool is_public = type == PUBLIC_16 || type == PUBLIC_32;
    uint64_t size = 0;

    if (!(type >= PUBLIC_16 && type <= PROCEDURE_16) &&
        !(type >= PUBLIC_32 && type <= PROCEDURE_32))
        return;
    if (!is_public) {
        samp_take(&c, 12);
        size = samp_take_le(&c, width);
        samp_take(&c, 2 * width);
        cv->has_procedures = true;
    }
    uint32_t offset = (uint32_t)samp_take_le(&c, width);
    uint16_t segment = samp_take_u16(&c);
    samp_take(&c, is_public ? 2 : 3);
    samp_symtab_symbol(cv->table, link_addr_of(cv, segment, offset), size, module,
                       samp_take_pstr(&c),
                       is_public ? SAMP_SPELT_BY_WATCOM : SAMP_SPELT_IN_SOURCE);
}

static bool read_records(struct codeview *cv, struct samp_cursor c, uint32_t module)
{
    while (samp_left(&c) >= 4)
        read_record(cv, samp_take_slice(&c, samp_take_u16(&c)), module);
    return !c.overrun;
}

static bool read_line_table(struct codeview *cv, struct samp_cursor c, uint32_t module,
                            const char *file)
{
    uint16_t segment = samp_take_u16(&c);
    uint16_t count = samp_take_u16(&c);
    struct samp_cursor offsets = samp_take_slice(&c, count * 4ULL);

    if (!samp_spend(&cv->budget, count * 24ULL + 1))
        return false;
    while (samp_left(&offsets))
        samp_symtab_line(cv->table, link_addr_of(cv, segment, samp_take_u32(&offsets)),
                         module, file, samp_take_u16(&c));
    return !c.overrun;
}

static bool read_lines(struct codeview *cv, struct samp_cursor all, uint32_t module)
{
    struct samp_cursor files = samp_slice(&all, 4, samp_u16_at(&all, 0) * 4ULL);
    bool good = !files.overrun;

    while (good && samp_left(&files)) {
        struct samp_cursor c = samp_slice_from(&all, samp_take_u32(&files));
        uint16_t count = (uint16_t)samp_take_u32(&c);
        struct samp_cursor tables = samp_take_slice(&c, count * 4ULL);

        samp_take(&c, count * 8ULL);
        const char *file = samp_intern_escaped(cv->table->strings, samp_take_pstr(&c));
        for (good = !c.overrun; good && samp_left(&tables);)
            good = read_line_table(cv, samp_slice_from(&all, samp_take_u32(&tables)),
                                   module, file);
    }
    return good;
}

/* The pass in which a subsection is read. Modules need the segment map, and everything
 * else needs the modules. */
static int pass_of(unsigned kind)
{
    if (kind == SEGMENT_MAP)
        return 0;
    return kind == MODULE ? 1 : 2;
}

static bool read_subsection(struct codeview *cv, struct samp_cursor entry, int pass)
{
    unsigned kind = samp_take_u16(&entry);
    uint16_t number = samp_take_u16(&entry);
    uint32_t module = samp_hash_get(&cv->module_of, number);
    struct samp_cursor c =
        samp_slice(&cv->block, samp_u32_at(&entry, 4), samp_u32_at(&entry, 8));

    if (pass_of(kind) != pass)
        return true;
    if (c.overrun || !samp_spend(&cv->budget, c.size * 4ULL))
        return false;
    if (kind == SEGMENT_MAP)
        cv->segments = c;
    if (kind == PUBLICS || kind == SYMBOLS || kind == PACKED_SYMBOLS)
        return read_records(cv, samp_slice_from(&c, 4), module);
    if (kind == PACKED_GLOBALS || kind == PACKED_PUBLICS)
        return read_records(cv, samp_slice(&c, 16, samp_u32_at(&c, 4)), SAMP_NONE);
    if (kind == LINES)
        return read_lines(cv, c, module);
    return kind != MODULE || read_module(cv, c, number);
}

samp_status samp_read_codeview(struct samp_symtab *table, struct samp_cursor file,
                               samp_error *err)
{
    struct codeview cv = {.table = table, .segments = samp_cursor_over(NULL, 0)};

    if (!samp_find_debug_block(file, SAMP_DEBUG_CODEVIEW, &cv.block))
        return SAMP_E_FORMAT;
    struct samp_cursor directory = samp_slice_from(&cv.block, samp_u32_at(&cv.block, 4));
    struct samp_cursor entries =
        samp_slice(&directory, DIRECTORY_HEADER_SIZE,
                   (uint64_t)samp_u32_at(&directory, 4) * ENTRY_SIZE);
    /* wlink 2.0 can overwrite the directory with the segment map. */
    bool good = samp_u16_at(&directory, 0) == DIRECTORY_HEADER_SIZE &&
                samp_u16_at(&directory, 2) == ENTRY_SIZE && !entries.overrun;
    cv.budget = samp_budget_for(cv.block);
    for (int pass = 0; pass < 3; pass++)
        for (struct samp_cursor c = entries; good && samp_left(&c);)
            good = read_subsection(&cv, samp_take_slice(&c, ENTRY_SIZE), pass);
    table->lacks_statics = !cv.has_procedures;
    samp_hash_free(&cv.module_of);
    table->guesses_base = samp_target_lacks_groups(table->target);
    return good ? SAMP_OK
                : samp_fail(err, SAMP_E_DAMAGED, "the CodeView information is corrupt");
}
