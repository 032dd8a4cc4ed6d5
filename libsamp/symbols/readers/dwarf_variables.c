/* DWARF's variables, and their sizes. A size that cannot be worked out in full comes out
 * too small or unknown, never too big. */
#include "symbols/readers/dwarf_variables.h"

enum tag {
    TAG_ARRAY = 0x01,
    TAG_POINTER = 0x0F,
    TAG_TYPEDEF = 0x16,
    TAG_CONST = 0x26,
    TAG_VARIABLE = 0x34,
    TAG_VOLATILE = 0x35
};

enum {
    DEEPEST_TYPE = 16
};

static bool is_made_of_another(uint64_t tag)
{
    return tag == TAG_ARRAY || tag == TAG_TYPEDEF || tag == TAG_CONST ||
           tag == TAG_VOLATILE;
}

void samp_dwarf_note_variable(struct samp_dwarf_variables *v, struct samp_dwarf *dwarf,
                              const struct samp_dwarf_unit *unit,
                              const struct samp_dwarf_entry *entry)
{
    struct samp_dwarf_type type = {entry->tag == TAG_POINTER ? unit->address_size
                                                             : entry->size,
                                   SAMP_MAX(entry->count, 1U), entry->type};
    struct samp_symtab *table = dwarf->table;

    if (entry->tag == TAG_VARIABLE) {
        if (entry->has_address && samp_symtab_admits(table, v->list.count, "symbols"))
            table->failed |= !SAMP_PUSH(&v->list, *entry);
    } else if ((type.size || is_made_of_another(entry->tag)) &&
               samp_symtab_admits(table, v->types.count, "types")) {
        table->failed |=
            !SAMP_PUSH(&v->types, type) ||
            !samp_hash_put(&v->type_at, entry->offset, (uint32_t)v->types.count - 1);
    }
}

static uint32_t size_of(const struct samp_dwarf_variables *v, uint64_t offset)
{
    uint32_t count = 1;

    for (int depth = 0; depth < DEEPEST_TYPE; depth++) {
        uint32_t index = samp_hash_get(&v->type_at, offset);

        if (index == SAMP_NONE)
            break;

        const struct samp_dwarf_type *type = &v->types.at[index];
        uint64_t factor = type->size ? type->size : type->count;

        if (factor > UINT32_MAX / count)
            break;
        count *= (uint32_t)factor;
        if (type->size)
            return count;
        offset = type->type;
    }
    return 0;
}

bool samp_dwarf_add_variables(const struct samp_dwarf_variables *v,
                              struct samp_dwarf *dwarf)
{
    for (size_t i = 0; i < v->list.count; i++) {
        const struct samp_dwarf_entry *entry = &v->list.at[i];
        bool is_flat =
            !entry->has_segment && dwarf->table->target->addressing == SAMP_SEGMENTED;
        /* The linker's entries have no type, and the linker's names. */
        bool by_linker = !entry->type || samp_span_char(entry->name, 1) == '?';

        if (!samp_spend(&dwarf->budget, entry->name.size))
            return false;
        samp_symtab_variable(dwarf->table,
                             is_flat ? samp_flat_variable_addr((uint32_t)entry->low)
                                     : samp_dwarf_link_addr(dwarf, entry->has_segment,
                                                            entry->segment, entry->low),
                             size_of(v, entry->type), entry->name,
                             by_linker ? SAMP_SPELT_BY_WATCOM : SAMP_SPELT_IN_SOURCE);
    }
    return true;
}

void samp_dwarf_variables_free(struct samp_dwarf_variables *v)
{
    free(v->list.at);
    free(v->types.at);
    samp_hash_free(&v->type_at);
}
