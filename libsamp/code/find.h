/* Finding the functions of an executable from its code alone. All of the code is looked
 * at, sampled or not, so every recording of a build gets the same functions. */
#ifndef SAMP_CODE_FIND_H
#define SAMP_CODE_FIND_H

#include "code/decode.h"

struct samp_found_function {
    uint64_t start, end;
    /* Where its function is entered. That is `start`, unless assembly code has placed
     * this piece of the function apart from its entry. */
    uint64_t entry;
    /* A pointer to it was seen. Near pointers of 16-bit code cannot be told from numbers.
     */
    bool is_pointed_at;
    bool is_called; /* directly, or by the loader */
};

typedef SAMP_ARRAY(struct samp_found_function) samp_found_functions;

/* Fills an empty array, in order of address. `known` are starts that symbols give; those
 * in code are in the result too. Time and memory grow with the code, up to
 * SAMP_MAX_CODE. */
samp_status samp_find_functions(struct samp_code *code, const uint64_t *known,
                                size_t known_count, samp_found_functions *found,
                                samp_error *err);

#endif
