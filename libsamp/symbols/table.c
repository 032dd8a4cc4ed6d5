/* Filling and searching a symbol table. */
#include "symbols/table.h"

#include "base/limits.h"
#include "base/path.h"

enum {
    /* Where wlink puts the first group of an ELF file unless told otherwise. */
    ELF_CODE_BASE = 0x08048100,
    PSP_SIZE = 0x100,
    /* How many entries of other modules a search steps over before it gives up. */
    LONGEST_SCAN = 4096
};

void samp_symtab_start(struct samp_symtab *t, struct samp_pool *strings,
                       const struct samp_target *target)
{
    uint64_t first = 0;

    t->strings = strings;
    t->target = target;
    t->dos_kind = target->dos_kind;
    for (size_t i = 0; i < target->base_count; i++)
        if (target->bases[i].segment == 1)
            first = target->bases[i].address;
    for (size_t i = 0; first && i < target->base_count; i++) {
        struct samp_base base = target->bases[i];

        if (base.segment > 1 && base.address > first) {
            base.address -= first;
            t->failed |= !SAMP_PUSH(&t->deltas, base);
        }
    }
    SAMP_SORT(&t->deltas, samp_by_key);
}

/* Turns an offset in an ELF program's group into a virtual address in segment 1, as
 * samples have it. An address in a group of data is left as it is, where no sample will
 * match it. */
static samp_address leave_group(const struct samp_elf_groups *groups, samp_address link)
{
    uint32_t start = link.segment == 1 ? ELF_CODE_BASE : 0;

    if (link.segment >= 1 && link.segment <= groups->count)
        start = groups->code_at[link.segment - 1];
    return start ? (samp_address){start + link.offset, 1} : link;
}

uint64_t samp_symtab_link_addr(const struct samp_symtab *t, uint16_t section,
                               uint16_t segment, uint32_t offset)
{
    samp_address link = {offset, segment};

    /* A real-mode byte has many spellings, but only one linear address. */
    if (t->target->addressing == SAMP_REAL_MODE)
        link = (samp_address){(uint32_t)samp_linear(link), 0};
    else if (t->target->addressing == SAMP_ABSOLUTE)
        link = leave_group(&t->target->groups, link);
    return samp_link_addr(section, link);
}

uint64_t samp_symtab_flat_link_addr(const struct samp_symtab *t, uint64_t address,
                                    uint64_t origin)
{
    if (t->target->addressing == SAMP_ABSOLUTE)
        origin = 0;
    /* Segment 0 of a protected-mode image holds only constants, and never a sample. */
    if (address < origin || address - origin > UINT32_MAX)
        return 0;
    address -= origin;
    size_t rank = SAMP_RANK(&t->deltas, address);
    struct samp_base base =
        rank ? t->deltas.at[rank - 1] : (struct samp_base){.segment = 1};
    return samp_segment_link_addr(base.segment, (uint32_t)(address - base.address));
}

static bool admits(struct samp_symtab *t, size_t count, unsigned limit, const char *what)
{
    if (!t->failed && count >= limit) {
        t->excess = what;
        t->limit = limit;
    }
    t->failed |= count >= limit || samp_check_texts(t->strings, NULL) != SAMP_OK;
    return !t->failed;
}

bool samp_symtab_admits(struct samp_symtab *t, size_t count, const char *what)
{
    return admits(t, count, SAMP_MAX_SYMBOLS, what);
}

samp_status samp_symtab_status(const struct samp_symtab *t, samp_error *err)
{
    if (t->excess)
        return samp_check_count(t->limit + 1ULL, t->limit, t->excess, err);
    SAMP_TRY(samp_check_name(t->longest_name, err));
    SAMP_TRY(samp_check_texts(t->strings, err));
    return samp_allocated(!t->failed && !t->strings->failed, err);
}

size_t samp_symtab_bytes(const struct samp_symtab *t)
{
    return SAMP_BYTES(&t->modules) + SAMP_BYTES(&t->symbols) + SAMP_BYTES(&t->variables) +
           SAMP_BYTES(&t->ranges) + SAMP_BYTES(&t->lines);
}

uint32_t samp_symtab_module(struct samp_symtab *t, struct samp_span file)
{
    t->longest_name = SAMP_MAX(t->longest_name, file.size);
    if (file.size > SAMP_MAX_NAME || !samp_symtab_admits(t, t->modules.count, "modules"))
        return SAMP_NONE;
    struct samp_module module = {samp_intern_escaped(t->strings, samp_stem(file)),
                                 samp_intern_escaped(t->strings, file), NULL};

    t->failed |= !SAMP_PUSH(&t->modules, module);
    return t->failed ? SAMP_NONE : (uint32_t)t->modules.count - 1;
}

uint32_t samp_symtab_linked_module(struct samp_symtab *t, struct samp_span file,
                                   struct samp_span library)
{
    uint32_t module = samp_symtab_module(t, file);

    if (module != SAMP_NONE)
        t->modules.at[module].library = samp_intern_escaped(
            t->strings, samp_span_head(samp_stem(library), SAMP_MAX_NAME));
    return module;
}

/* The end of a range, cut so that it does not run on into the next segment. */
static uint64_t end_of(uint64_t start, uint64_t size)
{
    return start + SAMP_MIN(size, (uint64_t)UINT32_MAX - (uint32_t)start);
}

/* FIDRQQ and its kin are numbers that turn the 8087's instructions into calls of an
 * emulator. The linker lists them like addresses in the first 64 KiB. */
static bool is_emulator_constant(struct samp_span name)
{
    return name.size == 6 && samp_span_starts(samp_span_from(name, 3), "RQQ") &&
           (samp_span_starts(name, "FI") || samp_span_starts(name, "FJ"));
}

static void add_symbol(struct samp_symtab *t, samp_symbol_list *list, uint64_t start,
                       uint64_t size, uint32_t module, struct samp_span name,
                       enum samp_spelling spelling)
{
    t->longest_name = SAMP_MAX(t->longest_name, name.size);
    if (!name.size || is_emulator_constant(name) || t->longest_name > SAMP_MAX_NAME ||
        !samp_symtab_admits(t, t->symbols.count + t->variables.count, "symbols"))
        return;
    struct samp_symbol symbol = {start,
                                 size ? end_of(start, size) : 0,
                                 module,
                                 (uint32_t)list->count,
                                 samp_spell(t->strings, name, spelling),
                                 false};
    t->failed |=
        (list == &t->symbols && !samp_overloads_add(&t->overloads, &symbol.name)) ||
        !SAMP_PUSH(list, symbol);
}

void samp_symtab_symbol(struct samp_symtab *t, uint64_t start, uint64_t size,
                        uint32_t module, struct samp_span name,
                        enum samp_spelling spelling)
{
    add_symbol(t, &t->symbols, start, size, module, name, spelling);
}

void samp_symtab_linker_symbol(struct samp_symtab *t, uint64_t start, uint32_t module,
                               struct samp_span name, bool is_static)
{
    size_t index = t->symbols.count;

    samp_symtab_symbol(t, start, 0, module, name, SAMP_SPELT_BY_WATCOM);
    if (index < t->symbols.count)
        t->symbols.at[index].is_static = is_static;
}

void samp_symtab_variable(struct samp_symtab *t, uint64_t start, uint64_t size,
                          struct samp_span name, enum samp_spelling spelling)
{
    add_symbol(t, &t->variables, start, size, SAMP_NONE, name, spelling);
}

void samp_symtab_range(struct samp_symtab *t, uint64_t start, uint64_t size,
                       uint32_t module, bool is_data)
{
    struct samp_range range = {start, end_of(start, size), 0, module, is_data};

    if (size && samp_symtab_admits(t, t->ranges.count, "address ranges"))
        t->failed |= !SAMP_PUSH(&t->ranges, range);
}

void samp_symtab_line(struct samp_symtab *t, uint64_t start, uint32_t module,
                      const char *file, uint32_t number)
{
    struct samp_line line = {start, file, number, module, (uint32_t)t->lines.count};

    if (admits(t, t->lines.count, SAMP_MAX_LINE_NUMBERS, "line numbers"))
        t->failed |= !SAMP_PUSH(&t->lines, line);
}

/* Of symbols at one address the last is found. Empty marker modules come before the
 * module that owns the address, and a symbol with a size is preferred. */
static int by_symbol(const void *left, const void *right)
{
    const struct samp_symbol *a = left;
    const struct samp_symbol *b = right;

    if (a->start != b->start)
        return SAMP_ORDER(a->start, b->start);
    return !a->end != !b->end ? SAMP_ORDER(a->end, b->end)
                              : SAMP_ORDER(a->order, b->order);
}

/* Whether `label` is a lesser name for the address of `symbol`, as that of a loop at the
 * very start of a routine is. */
static bool is_label_of(const struct samp_symbol *label, const struct samp_symbol *symbol)
{
    struct samp_span rest = samp_span_of(label->name.raw);

    if (label->start != symbol->start || label->module != symbol->module || label->end)
        return false;
    return (label->is_static && !symbol->is_static) ||
           (samp_span_skip(&rest, symbol->name.raw) && samp_span_starts(rest, "."));
}

static void put_labels_first(samp_symbol_list *list)
{
    for (size_t i = 1; i < list->count; i++) {
        struct samp_symbol symbol = list->at[i - 1];

        if (is_label_of(&list->at[i], &symbol)) {
            list->at[i - 1] = list->at[i];
            list->at[i] = symbol;
        }
    }
}

static int by_line(const void *left, const void *right)
{
    const struct samp_line *a = left;
    const struct samp_line *b = right;

    return a->start != b->start ? SAMP_ORDER(a->start, b->start)
                                : SAMP_ORDER(a->order, b->order);
}

static void collect_section(struct samp_symtab *t, const struct samp_range *range)
{
    uint16_t number = samp_overlay_of(range->start);

    if (!number || range->is_data)
        return;
    if (!t->sections.count || t->sections.at[t->sections.count - 1].number != number) {
        struct samp_section fresh = {number, (uint16_t)((uint32_t)range->start / 16), 0};

        if (!SAMP_PUSH(&t->sections, fresh)) {
            t->failed = true;
            return;
        }
    }
    struct samp_section *section = &t->sections.at[t->sections.count - 1];
    section->size =
        SAMP_MAX(section->size, (uint32_t)range->end - section->paragraph * 16U);
}

static bool ranges_overlap(const struct samp_symtab *t)
{
    for (size_t i = 1; i < t->ranges.count; i++)
        if (t->ranges.at[i].start < t->ranges.at[i - 1].end)
            return true;
    return false;
}

/* Adds a range that starts no lower than the others, and takes over from the last. */
static void hand_over(struct samp_symtab *t, uint64_t start, uint64_t end,
                      uint32_t module)
{
    struct samp_range *last = t->ranges.count ? &t->ranges.at[t->ranges.count - 1] : NULL;

    if (last && last->end > start && last->module == module) {
        last->end = end;
        return;
    }
    if (last)
        last->end = SAMP_MIN(last->end, start);
    samp_symtab_range(t, start, end - start, module, false);
}

/* An NLM's code and data both start at 0, and its ranges do not say which they are.
 * Samples are code, so an address goes to the module of the nearest function below. */
static void keep_only_code(struct samp_symtab *t)
{
    struct samp_range *mixed = t->ranges.at;
    size_t count = t->ranges.count;
    uint64_t *reach = samp_zeroed(t->modules.count, sizeof *reach); /* by module */

    memset(&t->ranges, 0, sizeof t->ranges);
    t->failed |= !reach;
    for (size_t i = 0, next = 0; !t->failed && i < t->symbols.count; i++) {
        const struct samp_symbol *function = &t->symbols.at[i];

        for (; next < count && mixed[next].start <= function->start; next++)
            if (mixed[next].module != SAMP_NONE)
                reach[mixed[next].module] =
                    SAMP_MAX(reach[mixed[next].module], mixed[next].end);
        if (function->module != SAMP_NONE && reach[function->module] > function->start)
            hand_over(t, function->start, reach[function->module], function->module);
    }
    free(reach);
    free(mixed);
}

static void shift_addr(uint64_t *link_addr, int64_t shift)
{
    *link_addr =
        shift < 0 && *link_addr < (uint64_t)-shift ? 0 : *link_addr + (uint64_t)shift;
}

static void shift_symbols(samp_symbol_list *list, int64_t shift)
{
    for (size_t i = 0; i < list->count; i++) {
        shift_addr(&list->at[i].start, shift);
        if (list->at[i].end)
            shift_addr(&list->at[i].end, shift);
    }
}

/* DOS tells a .COM program by its contents, but samples are placed by its name. Where the
 * two disagree, the linker's addresses are off by the size of the PSP. */
static void shift_to_image(struct samp_symtab *t)
{
    if (t->target->addressing != SAMP_REAL_MODE || t->is_foreign ||
        t->dos_kind == SAMP_DOS_KIND_UNKNOWN)
        return;
    int64_t shift = samp_paragraphs_before(t->target->path) * 16 -
                    (t->dos_kind == SAMP_DOS_COM ? PSP_SIZE : 0);

    shift_symbols(&t->symbols, shift);
    shift_symbols(&t->variables, shift);
    for (size_t i = 0; i < t->ranges.count; i++) {
        shift_addr(&t->ranges.at[i].start, shift);
        shift_addr(&t->ranges.at[i].end, shift);
    }
    for (size_t i = 0; i < t->lines.count; i++)
        shift_addr(&t->lines.at[i].start, shift);
}

samp_status samp_symtab_finish(struct samp_symtab *t, samp_error *err)
{
    uint64_t reach = 0;

    SAMP_TRY(samp_symtab_status(t, err));
    shift_to_image(t);
    SAMP_SORT(&t->symbols, by_symbol);
    put_labels_first(&t->symbols);
    SAMP_SORT(&t->variables, by_symbol);
    SAMP_SORT(&t->lines, by_line);
    SAMP_SORT(&t->ranges, samp_by_key);
    if (t->has_flat_ranges && ranges_overlap(t))
        keep_only_code(t);
    for (size_t i = 0; i < t->ranges.count; i++) {
        t->ranges.at[i].reach = reach = SAMP_MAX(reach, t->ranges.at[i].end);
        collect_section(t, &t->ranges.at[i]);
    }
    for (size_t i = 0; t->sections.count && i < t->symbols.count; i++)
        t->has_dynamic_overlays |= strcmp(t->symbols.at[i].name.raw, "__NOVLLDR__") == 0;

    t->target = NULL;
    return samp_symtab_status(t, err);
}

void samp_symtab_free(struct samp_symtab *t)
{
    free(t->deltas.at);
    free(t->parts.at);
    free(t->modules.at);
    free(t->symbols.at);
    free(t->variables.at);
    free(t->ranges.at);
    free(t->lines.at);
    free(t->sections.at);

    samp_overloads_free(&t->overloads);
}

const struct samp_range *samp_symtab_find_range(const struct samp_symtab *t,
                                                uint64_t link_addr, const char *module)
{
    const struct samp_range *found = NULL;
    size_t i = SAMP_RANK(&t->ranges, link_addr);

    for (int steps = 0;
         i > 0 && t->ranges.at[i - 1].reach > link_addr && steps < LONGEST_SCAN;
         steps++) {
        const struct samp_range *range = &t->ranges.at[--i];
        bool has_module = range->module != SAMP_NONE;

        if (range->end <= link_addr || range->is_data ||
            (module && (!has_module || t->modules.at[range->module].name != module)))
            continue;
        if (found && has_module && found->module != range->module)
            return NULL;
        found = found ? found : range;
    }
    return found;
}

static bool belongs(uint32_t module, const struct samp_range *range)
{
    return module == range->module || module == SAMP_NONE || range->module == SAMP_NONE;
}

const struct samp_symbol *samp_symtab_find_symbol(const struct samp_symtab *t,
                                                  uint64_t link_addr,
                                                  const struct samp_range *range)
{
    size_t i = SAMP_RANK(&t->symbols, link_addr);

    for (int steps = 0;
         i > 0 && t->symbols.at[i - 1].start >= range->start && steps < LONGEST_SCAN;
         steps++) {
        const struct samp_symbol *symbol = &t->symbols.at[--i];

        if (belongs(symbol->module, range))
            return !symbol->end || link_addr < symbol->end ? symbol : NULL;
    }
    return NULL;
}

const struct samp_symbol *samp_symtab_find_function(const struct samp_symtab *t,
                                                    uint64_t link_addr)
{
    const struct samp_range *range = samp_symtab_find_range(t, link_addr, NULL);

    return range ? samp_symtab_find_symbol(t, link_addr, range) : NULL;
}

/* Whether the linker made the symbol to mark a segment's start or end. Such a symbol can
 * share its address with a real variable, whose name is the one to show. */
static bool is_boundary(const struct samp_symbol *symbol)
{
    struct samp_span name = samp_span_of(symbol->name.raw);

    return samp_span_starts(name, "__End_") || samp_span_starts(name, "__Start_") ||
           samp_span_is(name, "_edata") || samp_span_is(name, "_end") ||
           samp_span_is(name, "__bss_start");
}

static const struct samp_symbol *find_variable_in(const samp_symbol_list *list,
                                                  uint64_t link_addr)
{
    size_t rank = SAMP_RANK(list, link_addr);

    if (!rank)
        return NULL;

    const struct samp_symbol *symbol = &list->at[rank - 1];

    for (int steps = 0; steps < LONGEST_SCAN && is_boundary(symbol) &&
                        symbol > list->at && symbol[-1].start == symbol->start;
         steps++)
        symbol--;
    return symbol->start == link_addr || link_addr < symbol->end ? symbol : NULL;
}

const struct samp_symbol *samp_symtab_find_variable(const struct samp_symtab *t,
                                                    uint64_t link_addr)
{
    const struct samp_symbol *symbol = find_variable_in(&t->variables, link_addr);

    return symbol || samp_symtab_find_range(t, link_addr, NULL)
               ? symbol
               : find_variable_in(&t->symbols, link_addr);
}

const struct samp_line *samp_symtab_find_line(const struct samp_symtab *t,
                                              uint64_t link_addr,
                                              const struct samp_range *range)
{
    size_t i = SAMP_RANK(&t->lines, link_addr);

    for (int steps = 0;
         i > 0 && t->lines.at[i - 1].start >= range->start && steps < LONGEST_SCAN;
         steps++)
        if (belongs(t->lines.at[--i].module, range))
            return &t->lines.at[i];
    return NULL;
}

bool samp_symtab_reaches(const struct samp_symtab *t, uint64_t link_addr)
{
    size_t rank = SAMP_RANK(&t->ranges, link_addr | UINT32_MAX);

    return rank && t->ranges.at[rank - 1].reach > link_addr;
}
