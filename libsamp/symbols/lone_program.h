/* The program of an input that has nothing but addresses. What a sample file would say of
 * it has to come from the files that the user gave, or from those named like the input.
 */
#ifndef SAMP_SYMBOLS_LONE_PROGRAM_H
#define SAMP_SYMBOLS_LONE_PROGRAM_H

#include "base/address_text.h"
#include "symbols/naming.h"
#include "symbols/search.h"

/* Zero one, and free `bases` whatever happens. */
struct samp_lone_program {
    const char *name; /* NULL if there is no sign of a program */
    enum samp_addressing addressing;
    SAMP_ARRAY(struct samp_base) bases; /* of its segments as linked; at least one */
    uint32_t origin; /* the flat address that it starts at, or 0 if it has none */
    /* The base address of an LE or LX file's code, if it is too high to be mistaken for
     * an offset; else 0. */
    uint32_t object_base;
};

samp_status samp_lone_program_find(struct samp_lone_program *program,
                                   struct samp_search *search, samp_error *err);

/* `load` is where the program was, or NULL for a link address. The address's image is
 * left to the caller. */
struct samp_image_address
samp_lone_program_resolve(const struct samp_lone_program *program,
                          const struct samp_written_address *load,
                          struct samp_written_address address);

#endif
