/* Checking that symbol files belong to the build that was sampled. */
#ifndef SAMP_SYMBOLS_BUILD_CHECK_H
#define SAMP_SYMBOLS_BUILD_CHECK_H

#include "symbols/symbols.h"

/* Puts the richest table first, drops those that contradict it or add nothing, and warns
 * of any that seem to come from another build. */
samp_status samp_build_check(struct samp_symbols *symbols,
                             const struct samp_target *target,
                             const samp_options *options, samp_error *err);

/* Once the samples have been judged: warns if the executable is not the build that ran,
 * and settles `is_other_build`. `image_path` is as recorded. */
void samp_build_report(struct samp_symbols *symbols, const char *image_path,
                       const samp_options *options);

/* Whether two recorded time stamps can be those of one file, given that either may be
 * unknown, or off by a time zone. */
bool samp_stamps_can_agree(uint32_t a, uint32_t b);

/* The path of a symbol file that both use, itself or as a copy; or NULL. */
const char *samp_shared_symbol_file(const struct samp_symbols *a,
                                    const struct samp_symbols *b);

#endif
