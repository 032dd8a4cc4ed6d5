/* The symbol sources. Each is a file with one function of this type, and a row in
 * source.c. */
#ifndef SAMP_SYMBOLS_SOURCE_H
#define SAMP_SYMBOLS_SOURCE_H

#include "symbols/table.h"

/* Fills a started table from a whole file. SAMP_E_FORMAT, with no message needed, means
 * that the file has nothing of this kind; SAMP_E_NO_DATA, that it is for other images. */
typedef samp_status samp_source_fn(struct samp_symtab *table, struct samp_cursor file,
                                   samp_error *err);

samp_source_fn samp_read_wlink_map;

/* Tries each source in turn, and finishes the table. Whatever the outcome, the table
 * must be freed. */
samp_status samp_read_symbols(struct samp_symtab *table, struct samp_cursor file,
                              samp_error *err);

/* Maps that are written beside converted sample files start with the title. Their link
 * segments count from a number that no linker reaches, so that should the map get lost,
 * no other symbols can be taken for it. */
#define SAMP_OWN_MAP_TITLE                                                               \
    "Map written by libsamp, in the style of Open Watcom Linker Version 2.0"
#define SAMP_OWN_MAP_STAMP "Image time stamp:"
#define SAMP_MADE_UP_SEGMENT 0x4001

#endif
