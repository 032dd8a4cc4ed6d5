/* The start and end of a job with an output. */
#include "jobs/job.h"

#include "base/output.h"

#include <inttypes.h>

static void pass_once(void *context, const samp_error *note)
{
    struct samp_job *job = context;
    size_t known = job->notes.items.count;

    samp_intern_printf(&job->notes, "%" PRIu64 " %" PRIu64 " %s\n%s", note->offset,
                       note->line, note->file, note->message);
    if (job->notes.items.count > known || job->notes.failed)
        samp_pass_note(job->given, note);
}

void samp_spare_path(samp_output *output, const char *path)
{
    struct samp_file_id id;

    if (strcmp(path, "-") == 0 ? samp_sys_identify_open(0, &id)
                               : samp_sys_identify(path, &id))
        samp_output_spare(output, id);
}

static void spare_symbols(samp_output *output, const samp_texts *symbols)
{
    for (size_t i = 0; i < symbols->count; i++) {
        const char *equals = strchr(symbols->at[i], '=');

        samp_spare_path(output, symbols->at[i]);
        if (equals)
            samp_spare_path(output, equals + 1);
    }
}

/* A file that was given to be read is spared even if the job has no use for it. */
static void spare_given(samp_output *output, const samp_options *options)
{
    for (size_t i = 0; i < SAMP_OPTION(options, spared).count; i++)
        samp_spare_path(output, options->spared.at[i]);
    spare_symbols(output, &options->symbols);
    spare_symbols(output, &options->base_symbols);
}

void samp_job_start(struct samp_job *job, samp_output *output,
                    const samp_options *options)
{
    options = samp_options_or_default(options);
    *job = (struct samp_job){.options = *options, .given = options};
    job->options.output = output;
    job->options.folders = &job->folders;
    if (options->on_note)
        samp_options_on_note(&job->options, pass_once, job);
    samp_output_watch(output, options->progress);
    spare_given(output, options);
}

samp_status samp_job_end(struct samp_job *job, samp_status status, samp_error *err)
{
    samp_output *output = job->options.output;

    if (status != SAMP_OK)
        samp_output_abandon(output, &job->failure);
    samp_output_unwatch(output);
    samp_pool_free(&job->notes);
    samp_folders_free(&job->folders);
    if (status == SAMP_OK)
        return samp_output_status(output, err);
    if (err)
        *err = job->failure;
    return status;
}
