/* Looking through a profile's marks. */
#ifndef SAMP_ANALYSIS_MARKS_H
#define SAMP_ANALYSIS_MARKS_H

#include "profile/profile.h"

/* Whether the mark's text equals `text` or, with `in_part`, contains it in any letter
 * case. */
static inline bool samp_mark_matches(const struct samp_mark *mark, const char *text,
                                     bool in_part)
{
    return in_part ? samp_span_has_nocase(samp_span_of(mark->text), text)
                   : strcmp(mark->text, text) == 0;
}

/* The first that matches from index `first` up to `end`, or else `end`. */
size_t samp_marks_find(const samp_profile *profile, const char *text, size_t first,
                       size_t end, bool in_part);

/* How many marks have each text, by its samp_string_id(). For free(); NULL when memory
 * runs out. */
uint32_t *samp_marks_count(const samp_profile *profile);

/* Lists their texts for a message. Returns how many have none. */
size_t samp_marks_list(const samp_profile *profile, struct samp_buffer *list);

#endif
