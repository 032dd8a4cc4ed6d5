/* The entries of a 16-bit CANDIDATES block that has only addresses. The stack is divided
 * into groups of 16 words from its top down, and an entry lists those that have changed.
 */
#ifndef SAMP_SMP_WORD_GROUPS_H
#define SAMP_SMP_WORD_GROUPS_H

#include "smp/words.h"

enum {
    SAMP_GROUP_WORDS = 16,
    SAMP_WORD_PATTERNS = 32
};

/* Contents that several groups have, as in deep recursion. */
struct samp_word_patterns {
    uint16_t at[SAMP_WORD_PATTERNS][SAMP_GROUP_WORDS]; /* innermost word first */
};

/* Whether `count` entries fill the cursor, and all their groups lie on their stacks. */
bool samp_word_groups_are_sound(struct samp_cursor entries, size_t count);

/* Applies the next entry of a sound body to the walk. */
void samp_word_groups_take(struct samp_scans *scans);

/* The reverse, for a little-endian body. Words that are 0 are left out. */
void samp_word_groups_put(struct samp_buffer *body, bool is_first,
                          struct samp_words *words, const samp_scan *scan);

/* No entry for the scan is larger, unless it is a block's first. */
size_t samp_word_groups_most_bytes(const samp_scan *scan);

#endif
