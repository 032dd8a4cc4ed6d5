/* Telling the labels of assembly code from its functions, by how each is reached. */
#ifndef SAMP_CODE_LABELS_H
#define SAMP_CODE_LABELS_H

#include "code/find.h"
#include "code/flow.h"

enum samp_language {
    SAMP_ANY_LANGUAGE,
    SAMP_COMPILED,
    SAMP_ASSEMBLY
};

/* What the symbol tables say about an address in code. */
struct samp_code_symbol {
    uint64_t start;
    uint32_t module; /* the same for all of one module, or SAMP_NONE */
    enum samp_language language;
    bool is_function; /* however it is reached */
};

struct samp_code_symbols {
    SAMP_ARRAY(struct samp_code_symbol) list; /* by address, and one for each */
    bool has_statics;                         /* so compiled functions all have a name */
};

/* Stores whether samp_join_labels() may find any. This decodes only the code that may be
 * assembly, which spares most programs the search for their functions. */
samp_status samp_may_have_labels(struct samp_code *code,
                                 const struct samp_code_symbols *symbols, bool *may,
                                 samp_error *err);

/* Takes `functions` as found with a start at each symbol, and joins those that are only
 * labels to their routines. Lists them in an empty `labels` too. */
samp_status samp_join_labels(struct samp_code *code,
                             const struct samp_code_symbols *symbols,
                             samp_found_functions *functions, samp_labels *labels,
                             samp_error *err);

#endif
