/* Names such as sub_1a0, for the functions that symbols leave out. */
#include "symbols/found.h"

#include "symbols/code_symbols.h"

#include <inttypes.h>
#include <stdio.h>

bool samp_symbols_need_finding(const struct samp_symbols *symbols)
{
    return symbols->code && !samp_symbols_have_statics(symbols);
}

/* Makes up a name such as sub_1a2b for the function at `link_addr`. Its numbers are the
 * ones that naming.c shows for an address without a name. */
static void spell(char *name, size_t size, const struct samp_exe *exe, uint64_t link_addr)
{
    samp_address link = samp_unpack_address(link_addr);
    unsigned overlay = samp_overlay_of(link_addr);

    if (overlay)
        snprintf(name, size, "sub_overlay%u_%" PRIx32, overlay,
                 link.offset -
                     (uint32_t)samp_exe_section(exe, link_addr)->start / 16 * 16);
    else if (link.segment > 1)
        snprintf(name, size, "sub_%u_%" PRIx32, link.segment, link.offset);
    else
        snprintf(name, size, "sub_%" PRIx32, link.offset);
}

/* Whether a symbol table already names a function at `start`, or covers the address with
 * a bracketed name such as [overlay vectors]. */
static bool is_settled(const struct samp_symbols *symbols, uint64_t start)
{
    struct samp_answer answer = samp_symbols_look_up(symbols, start);

    return answer.name && (answer.start == start || *answer.name == '[');
}

/* Finds the module of a function without a symbol: that of the symbol below it, unless
 * the next symbol is another module's. Returns SAMP_NONE if it cannot be told. */
static uint32_t add_module(struct samp_symtab *table, const struct samp_symbols *symbols,
                           uint64_t start)
{
    struct samp_answer below = samp_symbols_look_up(symbols, start);
    struct samp_module module = {.name = below.module, .file = below.module_file};

    if (!below.name || !below.module)
        return SAMP_NONE;

    uint64_t limit = samp_symbols_limit(symbols, below.start);
    struct samp_answer above = samp_symbols_look_up(symbols, limit);

    if (above.name && above.start == limit && above.module_file != below.module_file)
        return SAMP_NONE;
    table->failed |= !SAMP_PUSH(&table->modules, module);
    return table->failed ? SAMP_NONE : (uint32_t)table->modules.count - 1;
}

static samp_status fill(struct samp_symtab *table, const struct samp_symbols *symbols,
                        const samp_found_functions *found, samp_error *err)
{
    const struct samp_exe *exe = &symbols->code->exe;
    char name[sizeof "sub_overlay65535_ffffffff"];

    for (size_t i = 0; i < exe->sections.count; i++)
        samp_symtab_range(table, exe->sections.at[i].start, exe->sections.at[i].size,
                          SAMP_NONE, !exe->sections.at[i].is_code);
    for (size_t i = 0; i < found->count; i++) {
        struct samp_found_function function = found->at[i];

        if (samp_label_at(&symbols->labels, function.start) ||
            is_settled(symbols, function.start))
            continue;
        spell(name, sizeof name, exe, function.start);
        samp_symtab_symbol(table, function.start, function.end - function.start,
                           add_module(table, symbols, function.start), samp_span_of(name),
                           SAMP_SPELT_VERBATIM);
    }
    return samp_symtab_finish(table, err);
}

static samp_status add_table(struct samp_symbols *symbols, struct samp_pool *strings,
                             const samp_found_functions *found, samp_error *err)
{
    const struct samp_target target = {.path = "", .addressing = symbols->addressing};
    struct samp_symtab table = {.strings = strings,
                                .target = &target,
                                .path = symbols->code->exe.path,
                                .kind = "code",
                                .is_found = true};
    samp_status status = fill(&table, symbols, found, err);

    if (status == SAMP_OK)
        status = samp_allocated(SAMP_PUSH(&symbols->tables, table), err);
    if (status != SAMP_OK)
        samp_symtab_free(&table);
    return status;
}

static samp_status may_have_labels(const struct samp_symbols *symbols, bool *may,
                                   samp_error *err)
{
    struct samp_code_symbols named = {0};
    samp_error fault = {0};
    samp_status status = samp_list_code_symbols(symbols, &named, &fault);

    if (status == SAMP_OK)
        status = samp_may_have_labels(&symbols->code->code, &named, may, &fault);
    free(named.list.at);
    return samp_allocated(status != SAMP_E_MEMORY, err);
}

samp_status samp_symbols_add_found(struct samp_symbols *symbols,
                                   struct samp_pool *strings, const samp_options *options,
                                   samp_error *err)
{
    const struct samp_image_code *image = symbols->code;

    bool needs_table = samp_symbols_need_finding(symbols);
    bool needs_search = needs_table;

    if (!samp_image_code_is_decodable(image))
        return SAMP_OK;
    if (!needs_search)
        SAMP_TRY(may_have_labels(symbols, &needs_search, err));
    if (!needs_search)
        return SAMP_OK;
    SAMP_TRY(samp_image_code_find_functions(symbols, err));
    if (image->search_fault.status != SAMP_OK)
        samp_note(options, image->exe.path, "%s; not looking for functions in it",
                  image->search_fault.message);
    for (size_t i = 0; i < image->labels.count; i++)
        SAMP_TRY(samp_allocated(SAMP_PUSH(&symbols->labels, image->labels.at[i]), err));
    return needs_table && image->functions.count
               ? add_table(symbols, strings, &image->functions, err)
               : SAMP_OK;
}
