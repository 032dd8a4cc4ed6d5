/* What an image's tables say about the symbols in its code: which are functions for
 * certain, and which language each was written in. */
#ifndef SAMP_SYMBOLS_CODE_SYMBOLS_H
#define SAMP_SYMBOLS_CODE_SYMBOLS_H

#include "code/labels.h"
#include "symbols/symbols.h"

/* Fills a zeroed `out`, whose list is for free() whatever happens. */
samp_status samp_list_code_symbols(const struct samp_symbols *symbols,
                                   struct samp_code_symbols *out, samp_error *err);

/* Whether a table has a name such as NASM gives to a local label. */
bool samp_has_local_labels(const struct samp_symtab *table);

/* By its extension. */
enum samp_language samp_language_of_file(const char *path);

#endif
