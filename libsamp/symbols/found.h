/* What only an image's code shows: which symbols are labels, and the functions that have
 * none, which get one more symbol table. */
#ifndef SAMP_SYMBOLS_FOUND_H
#define SAMP_SYMBOLS_FOUND_H

#include "symbols/symbols.h"

/* Whether the executable is at hand, and may have functions that no table names. */
bool samp_symbols_need_finding(const struct samp_symbols *symbols);

/* Finds the labels, and adds that table as the last if it is needed. Both take a decoder.
 * This may decode all of the code, so it is for images with samples. Code past a limit is
 * only a warning. */
samp_status samp_symbols_add_found(struct samp_symbols *symbols,
                                   struct samp_pool *strings, const samp_options *options,
                                   samp_error *err);

#endif
