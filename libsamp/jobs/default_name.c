/* Deciding whether an output with a default name may replace an existing file. Only an
 * empty file or an earlier conversion may go. */
#include "jobs/job.h"

static samp_status examine(struct samp_old_file *old,
                           const struct samp_format_row *format, samp_error *err)
{
    struct samp_cursor head;

    SAMP_TRY(samp_input_start(old->input, NULL, err));
    SAMP_TRY(samp_input_peek_lenient(old->input, SAMP_HEAD_SIZE, &head, err));
    old->head = samp_rest(&head);
    if (!old->head.size && samp_input_peek(old->input, 1, &head, NULL) == SAMP_OK)
        return SAMP_OK;
    if (format->is_own && format->is_own(old))
        return SAMP_OK;
    SAMP_TRY(samp_allocated(!old->out_of_memory, err));
    return samp_fail(err, SAMP_E_CONFLICT,
                     "will not overwrite this file, which may be no earlier conversion; "
                     "name the output with -o");
}

samp_status samp_spare_foreign(const samp_output *output,
                               const struct samp_format_row *format,
                               const samp_profile *profile, const samp_options *options,
                               samp_error *err)
{
    const char *path = samp_output_path(output);
    struct samp_old_file old = {.profile = profile};

    if (!SAMP_OPTION(options, replace_own) || !path ||
        samp_sys_kind(path) == SAMP_FILE_NONE)
        return SAMP_OK;
    SAMP_TRY(samp_input_open(path, &old.input, err));
    samp_status status = examine(&old, format, err);
    samp_input_close(old.input);
    return samp_blame(status, path, err);
}
