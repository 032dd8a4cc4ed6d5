/* Watcom's own debug format: a section per overlay, each with tables of modules, global
 * symbols and address ranges. Version 2 follows the published layout; no file of it was
 * at hand. */
#include "exe/trailers.h"
#include "symbols/readers/readers.h"

enum {
    MASTER_HEADER_SIZE = 14,
    SECTION_HEADER_SIZE = 18,
    OUTSIDE_OVERLAYS = 0x8000,
    FIRST_CUE = 0x8000
};
enum {
    KIND_STATIC = 1,
    KIND_DATA = 2,
    KIND_CODE = 4
};
enum {
    TYPE_CUE_TABLE = 0x13,
    TYPE_END = 0x14
};

/* Where a module's types or lines are. */
struct demand {
    uint32_t offset;
    uint16_t count;
};

struct debug_module {
    uint32_t index; /* in the symbol table */
    struct demand types, lines;
};

struct debug_reader {
    struct samp_symtab *table;
    unsigned version;
    uint64_t budget;
    bool has_statics;

    /* The current section */
    struct samp_cursor section;
    size_t surplus; /* bytes beyond its stated size; see take_section() */
    uint16_t overlay;
    SAMP_ARRAY(struct debug_module) modules;
    struct samp_hash module_of;  /* by the number that other records use */
    struct samp_hash range_at;   /* by offset in the address table */
    SAMP_ARRAY(uint64_t) starts; /* of those ranges */

    /* The current module's cues: lines in other files than its own */
    struct samp_buffer types;
    struct samp_cursor cues, file_offsets, file_names;
};

static struct demand take_demand(struct samp_cursor *c)
{
    struct demand demand = {.offset = samp_take_u32(c)};

    demand.count = samp_take_u16(c);
    return demand;
}

static unsigned chunk_count(const struct debug_reader *r, struct demand demand)
{
    return r->version == 2 ? demand.count > 0 : demand.count;
}

static struct samp_cursor chunk_of(struct debug_reader *r, struct demand demand,
                                   unsigned index)
{
    uint32_t start = samp_u32_at(&r->section, demand.offset + 4ULL * index);
    uint32_t end = samp_u32_at(&r->section, demand.offset + 4ULL * index + 4);
    struct samp_cursor chunk =
        r->version == 2 ? samp_slice(&r->section, demand.offset, demand.count)
                        : samp_slice(&r->section, start, (uint64_t)end - start);

    chunk.overrun |= !samp_spend(&r->budget, chunk.size + 1ULL);
    return chunk;
}

static bool read_modules(struct debug_reader *r, struct samp_cursor c)
{
    while (samp_left(&c) && !r->table->failed) {
        uint32_t number = (uint32_t)(r->version == 2 ? c.pos : r->modules.count);
        struct debug_module module;

        samp_take(&c, 8); /* its language and locals */
        module.types = take_demand(&c);
        module.lines = take_demand(&c);
        module.index = samp_symtab_module(r->table, samp_take_pstr(&c));
        r->table->failed |= !SAMP_PUSH(&r->modules, module) ||
                            module.index == SAMP_NONE ||
                            !samp_hash_put(&r->module_of, number, module.index);
    }
    return !c.overrun;
}

static bool is_intact(unsigned kind, struct samp_span name)
{
    for (size_t i = 0; i < name.size; i++)
        if ((unsigned char)name.at[i] < ' ')
            return false;
    return name.size && kind <= (KIND_STATIC | KIND_DATA | KIND_CODE);
}

static bool read_globals(struct debug_reader *r, struct samp_cursor c)
{
    while (samp_left(&c)) {
        uint32_t offset = samp_take_u32(&c);
        uint16_t segment = samp_take_u16(&c);
        uint32_t module = samp_hash_get(&r->module_of, samp_take_u16(&c));
        unsigned kind = r->version == 2 ? KIND_CODE : samp_take_u8(&c);
        struct samp_span name = samp_take_pstr(&c);

        if (r->surplus && c.pos + r->surplus > c.size &&
            (c.overrun || !is_intact(kind, name))) {
            r->table->lost_symbols = true;
            return true;
        }
        r->has_statics |= kind & KIND_STATIC;

        uint64_t link_addr = samp_symtab_link_addr(r->table, r->overlay, segment, offset);

        if (kind & KIND_CODE || !(kind & KIND_DATA))
            samp_symtab_linker_symbol(r->table, link_addr, module, name,
                                      kind & KIND_STATIC);
        else
            samp_symtab_variable(r->table, link_addr, 0, name, SAMP_SPELT_BY_WATCOM);
    }
    return !c.overrun;
}

static bool read_ranges(struct debug_reader *r, struct samp_cursor c)
{
    while (samp_left(&c)) {
        uint32_t offset = samp_take_u32(&c);
        uint16_t segment = samp_take_u16(&c);
        unsigned count = samp_take_u16(&c);
        uint16_t overlay = count & OUTSIDE_OVERLAYS ? 0 : r->overlay;

        for (count %= OUTSIDE_OVERLAYS; count > 0 && !c.overrun; count--) {
            uint64_t start = samp_symtab_link_addr(r->table, overlay, segment, offset);

            if (!samp_symtab_admits(r->table, r->starts.count, "address ranges"))
                return false;
            r->table->failed |=
                !SAMP_PUSH(&r->starts, start) ||
                !samp_hash_put(&r->range_at, c.pos, (uint32_t)r->starts.count - 1);
            uint32_t size = samp_take_u32(&c);
            samp_symtab_range(r->table, start, size,
                              samp_hash_get(&r->module_of, samp_take_u16(&c)), false);
            offset += size;
        }
    }
    return !c.overrun;
}

/* The cue table is among the module's types, which may come in several chunks. */
static void find_cues(struct debug_reader *r, struct demand demand)
{
    r->cues = samp_cursor_over(NULL, 0);
    samp_buffer_cut(&r->types, 0);
    for (unsigned i = 0; i < chunk_count(r, demand); i++) {
        struct samp_cursor chunk = chunk_of(r, demand, i);

        /* Chunks can add up to more than their section only by overlapping. The file is
         * then damaged, and reading on could use any amount of memory. */
        if (chunk.size > r->section.size - r->types.count)
            return;
        samp_buffer_span(&r->types, samp_rest(&chunk));
    }
    r->table->failed |= r->types.failed;
    struct samp_cursor types = samp_cursor_over(r->types.at, r->types.count);
    while (samp_left(&types)) {
        struct samp_cursor record = samp_take_slice(&types, samp_take_u8(&types) - 1U);
        uint8_t kind = samp_take_u8(&record);

        if (kind == TYPE_CUE_TABLE) {
            struct samp_cursor c = samp_slice_from(&types, samp_take_u32(&record));

            r->cues = samp_take_slice(&c, samp_take_u16(&c) * 8ULL);
            r->file_offsets = samp_take_slice(&c, samp_take_u16(&c) * 2ULL);
            r->file_names = samp_take_slice(&c, samp_left(&c));
        }
        if (kind == TYPE_CUE_TABLE || kind == TYPE_END)
            return;
    }
}

/* NULL if there is no such file. */
static const char *cue_file(struct debug_reader *r, unsigned index)
{
    struct samp_cursor name =
        samp_slice_from(&r->file_names, samp_u16_at(&r->file_offsets, index * 2ULL));
    struct samp_span text = samp_take_cstr(&name);

    if (!r->cues.size || index * 2ULL >= r->file_offsets.size || !text.size ||
        !samp_spend(&r->budget, text.size / 16))
        return NULL;
    return samp_intern_escaped(r->table->strings, text);
}

static void add_cue(struct debug_reader *r, uint64_t link_addr, uint32_t module,
                    unsigned cue)
{
    size_t low = 0;

    for (size_t high = r->cues.size / 8; low < high;) {
        size_t middle = (low + high) / 2;

        if (samp_u16_at(&r->cues, middle * 8) <= cue)
            low = middle + 1;
        else
            high = middle;
    }
    struct samp_cursor entry = samp_slice(&r->cues, (uint64_t)low * 8 - 8, 8);
    unsigned first = samp_take_u16(&entry);
    const char *file = cue_file(r, samp_take_u16(&entry));
    if (file && !entry.overrun)
        samp_symtab_line(r->table, link_addr, module, file,
                         samp_take_u16(&entry) + cue - first);
}

static bool read_line_chunk(struct debug_reader *r, struct samp_cursor c, uint32_t module,
                            const char *file)
{
    while (samp_left(&c)) {
        uint32_t range =
            samp_hash_get(&r->range_at, samp_take_le(&c, r->version == 2 ? 2 : 4));
        struct samp_cursor rows = samp_take_slice(&c, samp_take_u16(&c) * 6ULL);

        while (range != SAMP_NONE && samp_left(&rows)) {
            unsigned line = samp_take_u16(&rows);
            uint64_t link_addr = r->starts.at[range] + samp_take_u32(&rows);

            if (line < FIRST_CUE)
                samp_symtab_line(r->table, link_addr, module, file, line);
            else
                add_cue(r, link_addr, module, line - FIRST_CUE);
        }
    }
    return !c.overrun;
}

static bool read_lines(struct debug_reader *r, const struct debug_module *module)
{
    if (!module->lines.count)
        return true;
    find_cues(r, module->types);
    /* The module may be named after its object file; the cues know the source. */
    const char *file = cue_file(r, 0);
    for (unsigned i = 0; i < chunk_count(r, module->lines); i++)
        if (!read_line_chunk(r, chunk_of(r, module->lines, i), module->index,
                             file ? file : r->table->modules.at[module->index].file))
            return false;
    return true;
}

static bool read_section(struct debug_reader *r)
{
    struct samp_cursor header = r->section;
    uint64_t modules = samp_take_u32(&header);
    uint64_t globals = samp_take_u32(&header);
    uint64_t ranges = samp_take_u32(&header) + (uint64_t)r->surplus;

    samp_take_u32(&header);
    r->overlay = samp_take_u16(&header);
    r->modules.count = r->starts.count = 0;
    samp_hash_free(&r->module_of);
    samp_hash_free(&r->range_at);
    if (header.overrun || modules == globals) /* the latter is a placeholder */
        return !header.overrun;
    bool good = read_modules(r, samp_slice(&r->section, modules, globals - modules)) &&
                read_globals(r, samp_slice(&r->section, globals, ranges - globals)) &&
                read_ranges(r, samp_slice_from(&r->section, ranges));
    for (size_t i = 0; good && !r->table->failed && i < r->modules.count; i++)
        good = read_lines(r, &r->modules.at[i]);
    return good;
}

/* Whether a section of debug information starts at `c`: a section's header has three
 * offsets and a size, in rising order. */
static bool starts_with_section(struct samp_cursor c)
{
    size_t left = samp_left(&c);
    uint32_t end = 0;

    for (int i = 0; i < 4; i++) {
        uint32_t next = samp_take_u32(&c);

        if (next < end)
            return false;
        end = next;
    }
    return end >= SECTION_HEADER_SIZE && end <= left;
}

/* wlink leaves no room for the symbols of a 'libfile' that comes before 'debug', and
 * writes them all the same. The table of symbols is then longer than the header says, its
 * end is overwritten, and the address table comes that much later. */
static void take_section(struct debug_reader *r, struct samp_cursor *sections)
{
    uint64_t size = samp_u32_at(sections, sections->pos + 12ULL);
    struct samp_cursor rest = *sections;

    samp_take(&rest, size);
    r->surplus = rest.overrun || starts_with_section(rest) ? 0 : samp_left(&rest);
    r->section = samp_take_slice(sections, size + r->surplus);
}

samp_status samp_read_watcom_debug(struct samp_symtab *table, struct samp_cursor file,
                                   samp_error *err)
{
    struct debug_reader r = {.table = table};
    struct samp_cursor block;

    if (!samp_find_debug_block(file, SAMP_DEBUG_WATCOM, &block))
        return SAMP_E_FORMAT;
    struct samp_cursor master =
        samp_slice_from(&block, (uint64_t)block.size - MASTER_HEADER_SIZE);
    struct samp_cursor sections =
        samp_slice(&block, 0, (uint64_t)block.size - MASTER_HEADER_SIZE);
    r.version = samp_u16_at(&master, 2) & 0xFFU;
    r.budget = samp_budget_for(block);
    samp_take(&sections, (uint64_t)samp_u16_at(&master, 6) + samp_u16_at(&master, 8));
    bool good = !block.overrun && !sections.overrun && (r.version == 2 || r.version == 3);
    while (good && samp_left(&sections)) {
        take_section(&r, &sections);
        good = read_section(&r);
    }
    table->guesses_base = samp_target_lacks_groups(table->target);
    table->lacks_statics = r.version == 3 && !r.has_statics;
    free(r.modules.at);
    free(r.starts.at);
    free(r.types.at);
    samp_hash_free(&r.module_of);
    samp_hash_free(&r.range_at);
    return good ? SAMP_OK
                : samp_fail(err, SAMP_E_DAMAGED,
                            "the Watcom debug information is corrupt");
}
