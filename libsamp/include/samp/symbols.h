/* Names for the addresses in a stream of blocks. */
#ifndef SAMP_SYMBOLS_H
#define SAMP_SYMBOLS_H

#include <samp/smp.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All texts are fit to show, and empty if unknown. May grow. */
typedef struct samp_name {
    const char *function; /* in brackets, such as [BIOS], if it is no symbol */
    bool is_symbol;
    /* Into the function. Assembly may have code before the function's start; as an
     * int32_t, its offset is negative. */
    uint32_t offset;
    const char *module, *file, *image;
    uint32_t line;
} samp_name;

typedef struct samp_symbolizer samp_symbolizer;

/* Symbol files are looked for beside `input`, which is not used up.
 * Options: "symbols", "no-symbols", "names". */
SAMP_API samp_status samp_symbolizer_open(const samp_input *input,
                                          const samp_options *options,
                                          samp_symbolizer **out, samp_error *err);

/* Pass every block, in the file's order, before asking about the addresses in it. */
SAMP_API samp_status samp_symbolizer_feed(samp_symbolizer *symbolizer,
                                          const samp_block *block, samp_error *err);

/* Names a run-time address of the latest block, with overlays as they were at `tick`;
 * within a block, ask in rising order of ticks. A return address is given to the call
 * before it. The name is valid until the next call. */
SAMP_API samp_status samp_symbolizer_name(samp_symbolizer *symbolizer, uint32_t tick,
                                          samp_address address, bool is_return,
                                          const samp_name **name, samp_error *err);

SAMP_API void samp_symbolizer_close(samp_symbolizer *symbolizer);

#ifdef __cplusplus
}
#endif

#endif
