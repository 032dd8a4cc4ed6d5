/* wlink's map files. Columns shift and titles get translated, so lines are told apart by
 * their shape. */
#include "base/input.h"
#include "base/path.h"
#include "smp/space.h"
#include "symbols/readers/readers.h"

enum {
    VECTOR_SIZE = 10
};

struct map_address {
    bool is_flat;
    uint16_t segment;
    uint32_t offset;
};

struct map_reader {
    struct samp_symtab *table;
    uint64_t origin; /* the lowest flat address of a segment */
    uint16_t section;
    uint32_t module;
    const char *lines_file; /* inside a block of line numbers, else NULL */
    bool skipping;          /* a part that has nothing for us */
    bool saw_statics;
    bool saw_part_after_symbols;
    uint64_t last_stored_segment; /* the link address of the latest one that the file may
                                     hold */
    uint64_t vectors_start, vectors_end;
};

static bool skip_nocase(struct samp_span *line, const char *words)
{
    struct samp_span wanted = samp_span_of(words);

    if (!samp_span_equal_nocase(samp_span_head(*line, wanted.size), wanted))
        return false;
    *line = samp_span_trim(samp_span_from(*line, wanted.size));
    return true;
}

static bool take_hex(struct samp_span *text, size_t digits, uint64_t *value)
{
    if (text->size < digits ||
        !samp_span_is_number(samp_span_head(*text, digits), 16, value))
        return false;
    *text = samp_span_from(*text, digits);
    samp_span_skip(text, "h");
    return true;
}

/* ssss:oooo, ssss:oooooooo, aaaaaaaa, or NetWare's CODE:aaaaaaaa */
static bool take_address(struct samp_span *line, struct map_address *address)
{
    struct samp_span rest = *line;
    uint64_t segment = 1;
    uint64_t offset;

    address->is_flat = take_hex(&rest, 8, &offset);
    if (!address->is_flat) {
        if (samp_span_skip(&rest, "DATA"))
            segment = 2;
        else if (!samp_span_skip(&rest, "CODE") && !take_hex(&rest, 4, &segment))
            return false;
        if (!samp_span_skip(&rest, ":") ||
            (!take_hex(&rest, 8, &offset) && !take_hex(&rest, 4, &offset)))
            return false;
    }
    address->segment = (uint16_t)segment;
    address->offset = (uint32_t)offset;
    *line = rest;
    return true;
}

static uint64_t link_addr_of(const struct map_reader *r, struct map_address address)
{
    if (address.is_flat)
        return samp_symtab_flat_link_addr(r->table, address.offset, r->origin);
    return samp_symtab_link_addr(r->table, r->section, address.segment, address.offset);
}

/* NAME CLASS [GROUP] ADDRESS SIZE; leaves the class and group in *line. */
static bool take_segment(struct samp_span *line, struct map_address *address,
                         uint64_t *size)
{
    struct samp_span rest = *line;
    struct samp_span size_word = samp_span_last_word(&rest);

    if (size_word.size != 8 || !samp_span_is_number(size_word, 16, size))
        return false;
    struct samp_span address_word = samp_span_last_word(&rest);
    samp_span_word(&rest);
    if (!take_address(&address_word, address) || address_word.size ||
        !samp_span_trim(rest).size)
        return false;
    *line = rest;
    return true;
}

/* Assembly code can be in a class of any name, so what is not plainly data is code. */
static bool is_data_class(struct samp_span class_and_group)
{
    static const char *const signs[] = {"DATA", "BSS", "STACK", "CONST", "DGROUP"};

    if (samp_span_has_nocase(class_and_group, "CODE"))
        return false;
    for (size_t i = 0; i < SAMP_COUNT(signs); i++)
        if (samp_span_has_nocase(class_and_group, signs[i]))
            return true;
    return false;
}

/* FILE(NAME), where either may hold parentheses. */
static void read_module(struct map_reader *r, struct samp_span line)
{
    size_t open = line.size;

    for (int depth = 0; open > 0 && !(depth == 0 && open < line.size);) {
        char c = line.at[--open];

        if (c == ')')
            depth++;
        else if (c == '(')
            depth--;
    }

    struct samp_span file = samp_span_head(line, open);

    if (samp_span_char(line, open) == '(' && samp_span_ends_nocase(line, ")"))
        line = samp_span_from(samp_span_head(line, line.size - 1), open + 1);
    r->module = samp_symtab_linked_module(
        r->table, line, samp_span_ends_nocase(file, ".lib") ? file : samp_span_of(""));
}

static bool is_vector(struct samp_span name)
{
    uint64_t section;

    return skip_nocase(&name, "section ") && samp_span_number(&name, 10, &section) &&
           samp_span_starts(samp_span_trim(name), ":");
}

static void read_symbol(struct map_reader *r, struct map_address address,
                        struct samp_span rest)
{
    char flag = samp_lower(samp_span_char(rest, 0));
    struct samp_span name = samp_span_trim(samp_span_from(rest, 1));
    uint64_t link_addr = link_addr_of(r, address);

    /* After the address, wlink puts * for an unreferenced symbol, + for one that only its
     * own module refers to, s for a static one, or a blank. */
    if (!flag || !strchr(" \t*+s", flag))
        return;
    r->saw_statics |= flag == 's';

    r->saw_part_after_symbols = false;
    if (is_vector(name)) {
        r->vectors_start =
            r->vectors_end ? SAMP_MIN(r->vectors_start, link_addr) : link_addr;
        r->vectors_end = SAMP_MAX(r->vectors_end, link_addr + VECTOR_SIZE);
    } else {
        samp_symtab_linker_symbol(r->table, link_addr, r->module, name, flag == 's');
    }
}

static void read_line_numbers(struct map_reader *r, struct samp_span line)
{
    uint64_t number;
    struct map_address address;

    while (samp_span_is_number(samp_span_word(&line), 10, &number)) {
        struct samp_span word = samp_span_word(&line);

        if (!take_address(&word, &address))
            return;
        samp_symtab_line(r->table, link_addr_of(r, address), SAMP_NONE, r->lines_file,
                         (uint32_t)number);
    }
}

/* yy/mm/dd hh:mm:ss as seconds since 1970, or 0 */
static int64_t parse_date(struct samp_span text)
{
    uint64_t part[6];

    for (size_t i = 0; i < SAMP_COUNT(part); i++) {
        if (!samp_span_number(&text, 10, &part[i]) || part[i] > 9999)
            return 0;
        text = samp_span_trim(samp_span_from(text, 1));
    }
    if (part[1] < 1 || part[1] > 12 || part[2] > 31)
        return 0;
    /* Days since 1970. Counting years from March puts the leap day last, so that one
     * formula gives the days before any month. */
    int64_t year = (int64_t)part[0] + (part[0] < 80 ? 2000 : 0) +
                   (part[0] >= 80 && part[0] < 200 ? 1900 : 0) - (part[1] <= 2);
    int64_t month = (int64_t)(part[1] + 9) % 12;
    int64_t days = year * 365 + year / 4 - year / 100 + year / 400 +
                   (153 * month + 2) / 5 + (int64_t)part[2] - 719469;
    return days * 86400 + (int64_t)(part[3] * 3600 + part[4] * 60 + part[5]);
}

static void read_link_time(struct map_reader *r, struct samp_span text)
{
    uint64_t seconds = 0;
    uint64_t part;

    while (samp_span_number(&text, 10, &part) && seconds < 100000 && part < 100) {
        seconds = seconds * 60 + part;
        samp_span_skip(&text, ":");
    }
    r->table->link_seconds = (uint32_t)seconds + 1;
}

/* `kind` is the kind of executable that the linker was "creating". */
static enum samp_dos_kind dos_kind_of(struct samp_span kind)
{
    return samp_span_has_nocase(kind, ".COM") ? SAMP_DOS_COM : SAMP_DOS_EXE;
}

static void read_kind(struct map_reader *r, struct samp_span kind)
{
    if (samp_span_has_nocase(kind, "Phar Lap"))
        r->origin = 0;
    r->table->dos_kind = dos_kind_of(kind);
}

static void read_entry(struct map_reader *r, struct samp_span text)
{
    struct map_address address;

    r->section = 0;
    if (take_address(&text, &address))
        r->table->entry = link_addr_of(r, address);
}

static void read_data_group(struct map_reader *r, struct samp_span line)
{
    struct map_address address;

    if (take_address(&line, &address))
        r->table->data_group = link_addr_of(r, address);
}

/* Lines that start with a keyword. */
static bool read_statement(struct map_reader *r, struct samp_span line)
{
    uint64_t number;

    if (skip_nocase(&line, "Executable Image:")) {
        r->table->image_name = samp_intern_lower(r->table->strings, samp_base_name(line));
        r->lines_file = NULL;
    } else if (skip_nocase(&line, "Module:")) {
        read_module(r, line);
    } else if (skip_nocase(&line, "Overlay section ")) {
        if (samp_span_number(&line, 10, &number))
            r->section = (uint16_t)number;
        r->module = SAMP_NONE;
    } else if (skip_nocase(&line, "Line numbers for")) {
        r->lines_file = samp_intern_escaped(r->table->strings, line);
        r->section = 0;
    } else if (skip_nocase(&line, "DGROUP ")) {
        read_data_group(r, line);
    } else if (skip_nocase(&line, "creating ")) {
        read_kind(r, line);
    } else if (skip_nocase(&line, "Created on:")) {
        r->table->linked_at = parse_date(line);
    } else if (skip_nocase(&line, "Entry point address:")) {
        read_entry(r, line);
    } else if (skip_nocase(&line, "Link time:")) {
        read_link_time(r, line);
    } else if (skip_nocase(&line, "s = ")) {
        r->saw_statics = true;
    } else if (samp_span_starts(line, "|")) {
        r->lines_file = NULL;
        r->saw_part_after_symbols = true;
        r->skipping = samp_span_has_nocase(line, "Imported") ||
                      samp_span_has_nocase(line, "Libraries") ||
                      samp_span_has_nocase(line, "Unresolved") ||
                      samp_span_has_nocase(line, "Module Segments");
    } else {
        return false;
    }
    return true;
}

/* A file has no bytes for the segments of class BSS at its end. In a program without
 * any, variables that have no initial value may end the file early in any segment. */
static void read_segment(struct map_reader *r, uint64_t start, uint64_t size,
                         struct samp_span class_and_group)
{
    struct samp_symtab *table = r->table;

    samp_symtab_range(table, start, size, SAMP_NONE, is_data_class(class_and_group));
    if (samp_span_has_nocase(class_and_group, "BSS")) {
        if (size && !table->lowest_file_end)
            table->lowest_file_end = r->last_stored_segment;
    } else if (!table->lowest_file_end ||
               (size && !samp_span_has_nocase(class_and_group, "STACK"))) {
        table->highest_file_end = SAMP_MAX(table->highest_file_end, start + size);
        r->last_stored_segment = size ? start : r->last_stored_segment;
    }
}

static void read_line(struct map_reader *r, struct samp_span line)
{
    struct map_address address;
    uint64_t size;

    if (read_statement(r, line))
        return;
    if (r->lines_file)
        read_line_numbers(r, line);
    else if (r->skipping)
        return;
    else if (take_segment(&line, &address, &size))
        read_segment(r, link_addr_of(r, address), size, line);
    else if (take_address(&line, &address))
        read_symbol(r, address, line);
}

static bool is_map(struct samp_span text)
{
    return samp_is_text_with(text, "Watcom Linker");
}

uint64_t samp_wlink_map_origin(struct samp_span text)
{
    uint64_t origin = UINT64_MAX;
    struct map_address address;
    uint64_t size;

    if (!is_map(text))
        return origin;
    while (text.size) {
        struct samp_span line = samp_span_until(&text, '\n');

        if (samp_span_starts(line, "Module:"))
            break;
        if (take_segment(&line, &address, &size) && address.is_flat && size)
            origin = SAMP_MIN(origin, address.offset);
    }
    return origin;
}

enum samp_dos_kind samp_wlink_map_dos_kind(struct samp_span text)
{
    if (!is_map(text))
        return SAMP_DOS_KIND_UNKNOWN;
    while (text.size) {
        struct samp_span line = samp_span_trim(samp_span_until(&text, '\n'));

        if (skip_nocase(&line, "creating "))
            return dos_kind_of(line);
    }
    return SAMP_DOS_KIND_UNKNOWN;
}

bool samp_wlink_map_output(struct samp_span text, struct samp_wlink_output *output)
{
    uint64_t origin = samp_wlink_map_origin(text);

    *output = (struct samp_wlink_output){.name = samp_span_of("")};
    for (text = samp_span_head(text, is_map(text) ? SAMP_HEAD_SIZE : 0); text.size;) {
        struct samp_span line = samp_span_trim(samp_span_until(&text, '\n'));

        if (skip_nocase(&line, "Executable Image:"))
            output->name = line;
        if (!skip_nocase(&line, "creating "))
            continue;
        if (samp_span_has_nocase(line, "a DOS "))
            output->addressing = SAMP_REAL_MODE;
        else if (samp_span_has(line, "ELF") || samp_span_has_nocase(line, "Linux"))
            output->addressing = SAMP_ABSOLUTE;
        if (origin <= UINT32_MAX && !samp_span_has_nocase(line, "Phar Lap"))
            output->origin = (uint32_t)origin;
        return true;
    }
    return false;
}

samp_status samp_read_wlink_map(struct samp_symtab *table, struct samp_cursor file,
                                samp_error *err)
{
    struct samp_span text = samp_text_in(samp_rest(&file));

    struct map_reader r = {.table = table, .module = SAMP_NONE};

    (void)err;
    if (!is_map(text))
        return SAMP_E_FORMAT;
    r.origin = samp_wlink_map_origin(text);
    while (text.size && !table->failed)
        read_line(&r, samp_span_trim(samp_span_until(&text, '\n')));
    if (r.vectors_end) {
        samp_symtab_range(table, r.vectors_start, r.vectors_end - r.vectors_start,
                          SAMP_NONE, false);
        samp_symtab_symbol(table, r.vectors_start, 0, SAMP_NONE,
                           samp_span_of("[overlay vectors]"), SAMP_SPELT_VERBATIM);
    }
    table->lacks_statics = !r.saw_statics;
    /* A whole map has statistics after its symbols. Without them it may be cut, and its
     * last symbol would then cover all the code that is missing from it. */
    table->seems_cut = !r.saw_part_after_symbols;
    return SAMP_OK;
}
