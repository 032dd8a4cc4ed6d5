/* Settings for every job, under the names of the tools' long options. */
#ifndef SAMP_OPTIONS_H
#define SAMP_OPTIONS_H

#include <samp/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct samp_options samp_options;

/* Receives warnings and remarks: what was skipped, dropped or estimated. The status is
 * SAMP_OK, except for damage to the input. The note is valid during the call. */
typedef void samp_note_fn(void *context, const samp_error *note);

/* Called every so often while `file` is read or written. `total` is 0 if unknown. */
typedef void samp_progress_fn(void *context, const char *file, uint64_t done,
                              uint64_t total);

SAMP_API samp_status samp_options_new(samp_options **out, samp_error *err);
SAMP_API void samp_options_free(samp_options *options);

/* New options with the same settings and callbacks, which then change on their own. */
SAMP_API samp_status samp_options_copy(const samp_options *options, samp_options **out,
                                       samp_error *err);

/* Sets the option `name` ("symbols", "tick-rate", ...; libsamp(3) lists them) to a copy
 * of `value`, which is NULL for a switch. An unknown name or a bad value is
 * SAMP_E_USAGE and changes nothing. A job ignores options that do not concern it. */
SAMP_API samp_status samp_options_set(samp_options *options, const char *name,
                                      const char *value, samp_error *err);

/* Gives the option `name` its default again. One that can be set several times, such as
 * "focus", loses all its values. An unknown name is SAMP_E_USAGE. */
SAMP_API samp_status samp_options_unset(samp_options *options, const char *name,
                                        samp_error *err);

/* Whether any job with these options has had a use for the option `name`, be it set or
 * not. After a job has succeeded, one that was set and not read had no effect. A copy
 * starts with none read. False for an unknown name. */
SAMP_API bool samp_options_was_read(const samp_options *options, const char *name);

SAMP_API void samp_options_on_note(samp_options *options, samp_note_fn *callback,
                                   void *context);
SAMP_API void samp_options_on_progress(samp_options *options, samp_progress_fn *callback,
                                       void *context);

#ifdef __cplusplus
}
#endif

#endif
