/* The sections of DWARF information, and the entries of its units. */
#ifndef SAMP_SYMBOLS_READERS_DWARF_ENTRY_H
#define SAMP_SYMBOLS_READERS_DWARF_ENTRY_H

#include "symbols/readers/readers.h"

struct samp_dwarf {
    struct samp_symtab *table;
    struct samp_cursor info, abbreviations, lines, strings;
    struct samp_hash abbreviation_at; /* by table offset and code */
    uint64_t budget; /* of bytes to go over, so that sharing cannot blow up */
};

struct samp_dwarf_unit {
    struct samp_cursor entries; /* its positions are the unit's own offsets */
    uint32_t abbreviations;
    uint8_t address_size;
};

/* The attributes that matter here; 0 or empty where they are absent. */
struct samp_dwarf_entry {
    uint32_t offset; /* in the unit */
    uint64_t tag;    /* 0 ends a list of children */
    bool has_children;
    struct samp_span name;
    bool has_address, has_segment, has_lines, is_external;
    uint64_t low, high; /* the former is also where a variable is */
    uint16_t segment;
    uint64_t lines, language, containing_type;
    uint64_t type, size, count; /* the last of an array */
};

/* Call before reading a unit's entries. */
samp_status samp_dwarf_load_abbreviations(struct samp_dwarf *dwarf, uint32_t offset,
                                          samp_error *err);

/* False if the entry is damaged. */
bool samp_dwarf_take_entry(struct samp_dwarf *dwarf, struct samp_dwarf_unit *unit,
                           struct samp_dwarf_entry *entry);

/* Flat code has no segment, even next to units that do. */
static inline uint64_t samp_dwarf_link_addr(const struct samp_dwarf *dwarf,
                                            bool has_segment, uint16_t segment,
                                            uint64_t address)
{
    return has_segment
               ? samp_symtab_link_addr(dwarf->table, 0, segment, (uint32_t)address)
               : samp_symtab_flat_link_addr(dwarf->table, address, 0);
}

#endif
