/* The waits in an image's functions, each of which is searched when first asked about. */
#ifndef SAMP_SYMBOLS_IMAGE_WAITS_H
#define SAMP_SYMBOLS_IMAGE_WAITS_H

#include "code/waits.h"
#include "symbols/symbols.h"

/* A zeroed one knows of no function yet. */
struct samp_image_waits {
    struct samp_code code;
    struct samp_flow flow;
    struct samp_loops loops;
    uint64_t effort;
    bool knows_handlers;
    struct samp_hash set_by_handlers; /* variables, by link address */
};

/* Whether the image has code that can be trusted to show its waits. */
bool samp_shows_waits(const struct samp_symbols *symbols);

/* Fills empty `spans` for the function that starts at `start`. */
samp_status samp_image_waits_find(struct samp_image_waits *waits,
                                  const struct samp_symbols *symbols, uint64_t start,
                                  samp_wait_spans *spans, samp_error *err);
void samp_image_waits_free(struct samp_image_waits *waits);

#endif
