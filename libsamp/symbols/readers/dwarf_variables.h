/* The variables of a DWARF unit that have a fixed address, and their sizes. */
#ifndef SAMP_SYMBOLS_READERS_DWARF_VARIABLES_H
#define SAMP_SYMBOLS_READERS_DWARF_VARIABLES_H

#include "symbols/readers/dwarf_entry.h"

struct samp_dwarf_type {
    uint64_t size, count;
    uint64_t type; /* that it is made of, or 0 */
};

/* A zeroed one is empty. */
struct samp_dwarf_variables {
    SAMP_ARRAY(struct samp_dwarf_entry) list; /* their types may come later */
    SAMP_ARRAY(struct samp_dwarf_type) types;
    struct samp_hash type_at; /* by offset in the unit */
};

/* Keeps the entry if it is a variable or a type. Failure sticks to the table. */
void samp_dwarf_note_variable(struct samp_dwarf_variables *variables,
                              struct samp_dwarf *dwarf,
                              const struct samp_dwarf_unit *unit,
                              const struct samp_dwarf_entry *entry);

/* Adds the variables to the symbol table. False if the budget is spent. */
bool samp_dwarf_add_variables(const struct samp_dwarf_variables *variables,
                              struct samp_dwarf *dwarf);

void samp_dwarf_variables_free(struct samp_dwarf_variables *variables);

#endif
