/* Whether a symbol table describes an executable. */
#ifndef SAMP_SYMBOLS_EXE_CHECK_H
#define SAMP_SYMBOLS_EXE_CHECK_H

#include "symbols/image_code.h"
#include "symbols/table.h"

/* What shows the table to be another build's, such as "its entry point is elsewhere", or
 * NULL if nothing does. */
const char *samp_find_misfit(const struct samp_symtab *table,
                             const struct samp_image_code *image);

#endif
