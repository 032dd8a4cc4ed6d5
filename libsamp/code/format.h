/* Instructions as text, in Intel syntax. */
#ifndef SAMP_CODE_FORMAT_H
#define SAMP_CODE_FORMAT_H

#include "code/decode.h"

enum samp_use {
    SAMP_AS_TARGET,
    SAMP_AS_MEMORY,
    SAMP_AS_IMMEDIATE
};

struct samp_namer {
    /* A name or label for `link_addr`, which lasts until the next call; NULL leaves a
     * number.
     */
    const char *(*name)(void *context, uint64_t link_addr, enum samp_use use);
    void *context;
};

/* Writes as much as fits in `size` bytes, with a NUL. `namer` may be NULL. */
void samp_format_instruction(const struct samp_code *code,
                             const struct samp_instruction *instruction,
                             const struct samp_namer *namer, char *text, size_t size);

#endif
