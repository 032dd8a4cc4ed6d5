/* The maps of Microsoft's linker and lld-link, for kProfiler data sets from Windows. */
#include "base/input.h"
#include "base/path.h"
#include "symbols/readers/readers.h"

struct msvc_reader {
    struct samp_symtab *table;
    struct samp_hash module_of; /* by name */
    enum samp_spelling spelling;
};

/* LIBRARY:OBJECT ends the line, after the flags f and i. */
static uint32_t find_module(struct msvc_reader *r, struct samp_span rest)
{
    for (rest = samp_span_trim(rest);
         samp_span_skip(&rest, "f ") || samp_span_skip(&rest, "i ");)
        rest = samp_span_trim(rest);
    size_t colon = samp_span_find_last(rest, ':');
    struct samp_span object = colon < rest.size ? samp_span_from(rest, colon + 1) : rest;
    struct samp_span library = samp_span_head(rest, colon < rest.size ? colon : 0);
    uint32_t id = samp_string_id(samp_intern(r->table->strings, rest));
    uint32_t module = samp_hash_get(&r->module_of, id);

    if (module == SAMP_NONE &&
        (module = samp_symtab_linked_module(r->table, object, library)) != SAMP_NONE)
        r->table->failed |= !samp_hash_put(&r->module_of, id, module);
    return module;
}

/* SECTION:OFFSET and then either SIZEH NAME CLASS, or NAME ADDRESS OBJECT. */
static void read_line(struct msvc_reader *r, struct samp_span line)
{
    struct samp_span address = samp_span_word(&line);
    struct samp_span word = samp_span_word(&line);
    uint64_t section;
    uint64_t offset;
    uint64_t number;

    if (samp_span_is(address, "Preferred") &&
        samp_span_is_number(samp_span_last_word(&line), 16, &number))
        r->spelling = number > UINT32_MAX ? SAMP_SPELT_BY_MSVC_64 : SAMP_SPELT_BY_MSVC;
    if (!samp_span_is_number(samp_span_until(&address, ':'), 16, &section) ||
        !samp_span_is_number(address, 16, &offset) || !section)
        return;
    uint64_t link_addr = samp_segment_link_addr((uint16_t)section, (uint32_t)offset);
    if (word.size == 9 && samp_span_ends_nocase(word, "H") &&
        samp_span_is_number(samp_span_head(word, 8), 16, &number))
        samp_symtab_range(r->table, link_addr, number, SAMP_NONE,
                          !samp_span_has_nocase(samp_span_last_word(&line), "CODE"));
    else if (samp_span_is_number(samp_span_word(&line), 16, &number))
        samp_symtab_symbol(r->table, link_addr, 0, find_module(r, line), word,
                           r->spelling);
}

samp_status samp_read_msvc_map(struct samp_symtab *table, struct samp_cursor file,
                               samp_error *err)
{
    struct samp_span text = samp_text_in(samp_rest(&file));
    struct msvc_reader r = {.table = table, .spelling = SAMP_SPELT_BY_MSVC};

    (void)err;
    if (!samp_is_text_with(text, "Publics by Value"))
        return SAMP_E_FORMAT;
    while (text.size && !table->failed)
        read_line(&r, samp_span_until(&text, '\n'));
    table->is_foreign = true;
    samp_hash_free(&r.module_of);
    return SAMP_OK;
}
