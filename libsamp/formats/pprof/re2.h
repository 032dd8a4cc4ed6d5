/* Translating a regular expression from RE2's syntax, as in pprof files, to POSIX's. */
#ifndef SAMP_FORMATS_PPROF_RE2_H
#define SAMP_FORMATS_PPROF_RE2_H

#include "base/buffer.h"

/* Adds an extended regular expression that matches, in the C locale, the whole of the
 * same UTF-8 texts. SAMP_E_FORMAT if the pattern is malformed or has no translation, and
 * SAMP_E_LIMIT if regcomp() or regexec() could be slow with it. */
samp_status samp_re2_to_posix(struct samp_span pattern, struct samp_buffer *posix);

#endif
