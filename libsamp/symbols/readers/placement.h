/* Turning the symbol values of a gcc-made program, as nm and ELF files give them, into
 * link addresses. */
#ifndef SAMP_SYMBOLS_READERS_PLACEMENT_H
#define SAMP_SYMBOLS_READERS_PLACEMENT_H

#include "symbols/table.h"

/* The bounds of the code. A zeroed one has none. */
struct samp_placement {
    uint64_t low, high;
    uint64_t origin, first; /* a symbol value, and its link address */
    uint32_t module;
};

/* False if the target's addresses cannot be those of such a program. */
bool samp_can_place(const struct samp_target *target);

/* First every function is measured, then the code is placed, and then every function.
 * A size of 0 is not known. */
void samp_measure_function(struct samp_placement *placement, uint64_t address,
                           uint64_t size);
void samp_place_code(struct samp_placement *placement, struct samp_symtab *table);
void samp_place_function(const struct samp_placement *placement,
                         struct samp_symtab *table, uint64_t address, uint64_t size,
                         struct samp_span name);

#endif
