/* What reading, converting and merging share. */
#ifndef SAMP_JOBS_JOB_H
#define SAMP_JOBS_JOB_H

#include "base/folders.h"
#include "formats/format.h"

/* The time from a job's first read to its last write. The caller's options are only ever
 * read, so what a job learns is kept here. */
struct samp_job {
    /* To use in place of the caller's. The output spares every file that is read with
     * them, and a note that comes again, as an input is read again, is left out. */
    samp_options options;
    const samp_options *given;
    struct samp_pool notes;
    struct samp_folders folders;
    samp_error failure; /* to pass as `err` until the end */
};

/* `options` may be NULL. The job must stay where it is until it ends. */
void samp_job_start(struct samp_job *job, samp_output *output,
                    const samp_options *options);

/* Takes the status of the work, and returns the job's. After a failure, the output
 * cannot be committed. */
samp_status samp_job_end(struct samp_job *job, samp_status status, samp_error *err);

/* Keeps the output from replacing the file at `path`, which is "-" for standard input. */
void samp_spare_path(samp_output *output, const char *path);

/* Reads what a job with these SAMP_NEED_ flags will ask for, and applies the filters. */
samp_status samp_read_for(samp_input *input, unsigned needs, const samp_options *options,
                          samp_profile **out, samp_error *err);

/* The same for both sides of a comparison. Stores both profiles, or neither. */
samp_status samp_read_pair(samp_input *base_input, unsigned base_needs, samp_input *input,
                           unsigned needs, const samp_options *options,
                           samp_profile **base, samp_profile **profile, samp_error *err);

/* With the "replace-own" option, fails if the output would replace anything but an empty
 * file or an earlier conversion to this format. `profile` is what is about to be written,
 * and NULL for a copy. */
samp_status samp_spare_foreign(const samp_output *output,
                               const struct samp_format_row *format,
                               const samp_profile *profile, const samp_options *options,
                               samp_error *err);

#endif
