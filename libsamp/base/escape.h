/* Turning bytes of unknown encoding into text that is safe to show. */
#ifndef SAMP_BASE_ESCAPE_H
#define SAMP_BASE_ESCAPE_H

#include "base/buffer.h"

/* True for the usual text, which needs no escaping. */
bool samp_is_plain_ascii(struct samp_span text);

/* samp_escape() for a span, which may hold NULs. */
size_t samp_escape_span(char *buffer, size_t capacity, struct samp_span text);
void samp_buffer_escaped(struct samp_buffer *b, struct samp_span text);

#endif
