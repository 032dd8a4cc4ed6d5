/* The words of a 16-bit stack, and the entries of earlier recordings, which hold all of
 * them. word_groups.h has today's entries. */
#ifndef SAMP_SMP_WORDS_H
#define SAMP_SMP_WORDS_H

#include "base/buffer.h"
#include "base/cursor.h"

#include <samp/smp.h>

enum {
    SAMP_MAX_WORDS = 9216
};

/* What the entries of a block add up to. */
struct samp_words {
    uint16_t at[SAMP_MAX_WORDS]; /* the top of the stack is the last */
    size_t deepest;              /* beyond this, `at` is yet to be cleared */
};

static inline uint16_t *samp_word_at(struct samp_words *words, size_t height)
{
    return words->at + SAMP_MAX_WORDS - height;
}

/* Makes the words up to `depth` valid: those that the block has not given yet are 0. */
void samp_words_deepen(struct samp_words *words, bool is_first, size_t depth);

struct samp_scans;

/* Sets what the head of any 16-bit entry says, in the walk's scan. */
void samp_words_take_head(struct samp_scans *scans, unsigned flags, size_t depth,
                          uint16_t frame_pointer);

/* Whether `count` entries fill the cursor, and all their words lie on their stacks. */
bool samp_words_are_sound(struct samp_cursor entries, size_t count,
                          bool has_frame_pointers);

/* Applies the next entry of a sound body to the walk. */
void samp_words_take(struct samp_scans *scans);

/* The reverse, for a little-endian body. */
void samp_words_put(struct samp_buffer *body, bool is_first, struct samp_words *words,
                    const samp_scan *scan);

#endif
