/* Earlier 16-bit recordings hold every word of the stack, local variables included. What
 * copies or merges them clears the words that are no part of a call stack. Only the
 * program's code tells which those are, so a higher layer supplies these functions. */
#ifndef SAMP_SMP_SCRUBBING_H
#define SAMP_SMP_SCRUBBING_H

#include "smp/scans.h"
#include "smp/space.h"

struct samp_scrubber;

struct samp_scrubbing {
    /* The scrubber keeps all three pointers. It must be closed whatever happens. */
    samp_status (*open)(samp_input *input, const struct samp_space *space,
                        const samp_options *options, struct samp_scrubber **scrubber,
                        samp_error *err);
    /* After each change of the space. */
    samp_status (*follow)(struct samp_scrubber *scrubber, samp_error *err);
    /* Before each run of samples with scans of this form. They are packed as for
     * samp_packed_at(). Tells whether they can be scrubbed, and notes once if not. */
    samp_status (*prepare)(struct samp_scrubber *scrubber, const samp_scan *form,
                           const uint8_t *packed, size_t count, bool *can,
                           samp_error *err);
    /* For each of those samples in turn, whose entry `scans` has just taken. The words of
     * *scan are valid until the next call. */
    samp_status (*scrub)(struct samp_scrubber *scrubber, samp_address sample,
                         const struct samp_scans *scans, samp_scan *scan,
                         samp_error *err);
    /* Takes NULL too. */
    void (*close)(struct samp_scrubber *scrubber);
};

static inline bool samp_has_all_words(const samp_scan *form)
{
    return form->word_size == 2 && !form->has_only_addresses;
}

#endif
