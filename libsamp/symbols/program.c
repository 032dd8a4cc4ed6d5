/* Whether an executable can be the one that ran. */
#include "symbols/program.h"

#include "base/input.h"
#include "base/path.h"
#include "base/system.h"

enum {
    PSP_PARAGRAPHS = 0x10
};

/* A .COM file has no signature, so only its name shows that it is the program. */
static bool may_be_com(const struct samp_target *target, const char *path)
{
    struct samp_span name = samp_without_gz(samp_base_name(samp_span_of(path)));

    return samp_span_ends_nocase(name, ".com") ||
           (target->dos_kind == SAMP_DOS_COM && !samp_span_ends_nocase(name, ".exe") &&
            samp_span_equal_nocase(name, samp_base_name(samp_image_path(target->path))));
}

static const char *describe(enum samp_addressing addressing)
{
    if (addressing == SAMP_SEGMENTED)
        return "a protected-mode program for DOS, OS/2 or Windows";
    return addressing == SAMP_REAL_MODE ? "a real-mode DOS program" : "a Linux program";
}

static enum samp_program_verdict judge(const struct samp_exe *exe,
                                       const struct samp_target *target, const char *path,
                                       const samp_error *fault,
                                       const samp_options *options)
{
    if (fault->status == SAMP_E_FORMAT)
        return SAMP_NO_PROGRAM;
    if (fault->status != SAMP_OK && fault->status != SAMP_E_NO_DATA) {
        samp_note(options, *fault->file ? fault->file : path, "%s; not using its code",
                  fault->message);
        return SAMP_UNREADABLE_PROGRAM;
    }
    /* A data set may be from any processor, and its segments say nothing of the format.
     */
    if (samp_target_is_traced(target) ||
        (!fault->status && exe->addressing == target->addressing))
        return SAMP_RIGHT_PROGRAM;
    if (fault->status)
        samp_note(options, path, "not used: %s", fault->message);
    else
        samp_note(options, path, "not used: it is %s (%s), but the samples are from %s",
                  describe(exe->addressing), exe->kind, describe(target->addressing));
    return SAMP_WRONG_PROGRAM;
}

static samp_status read_overlay_file(struct samp_exe *exe, const char *name,
                                     const char *path, const samp_options *options,
                                     samp_error *err)
{
    struct samp_cursor file;
    samp_input *input;

    samp_status status = samp_input_load(path, options, &input, &file, err);
    if (status == SAMP_OK)
        status = samp_exe_read_overlays(exe, name, file, err);
    samp_input_close(input);
    return samp_blame(status, path, err);
}

/* Reads a program's overlay files from the program's own folder, where its overlay
 * manager looks for them too. */
static samp_status read_overlay_files(struct samp_exe *exe, struct samp_folders *folders,
                                      const samp_options *options, samp_error *err)
{
    for (size_t i = 0; i < exe->overlay_files.count; i++) {
        const char *name = exe->overlay_files.at[i];
        const char *path =
            samp_folders_find(folders, samp_folder(samp_span_of(exe->path)),
                              samp_base_name(samp_span_of(name)));

        if (path)
            SAMP_TRY(read_overlay_file(exe, name, path, options, err));
        else
            samp_note(options, exe->path,
                      "its overlay file %s is not beside it; not using the code in that",
                      samp_intern_escaped(&exe->strings, samp_span_of(name)));
    }
    return SAMP_OK;
}

/* Makes the executable's addresses count as the recording's do. Those count from the PSP
 * if the recorded name ends in .COM, which need not match the file's real format. */
static void move_to_image(struct samp_exe *exe, const struct samp_target *target)
{
    int32_t own = exe->counts_from_psp ? PSP_PARAGRAPHS : 0;

    samp_exe_move(exe, samp_paragraphs_before(target->path) - own);
}

samp_status samp_read_checksum(const char *path, const samp_options *options,
                               uint64_t *checksum, samp_error *err)
{
    struct samp_exe exe = {0};
    struct samp_cursor file;
    samp_input *input = NULL;
    samp_status status = SAMP_E_FORMAT;

    /* Only regular files are looked at: a pipe can be read only once, and is kept for
     * loading the symbols. */
    if (samp_sys_kind(path) == SAMP_FILE_REGULAR)
        status = samp_input_load(path, options, &input, &file, NULL);
    if (status == SAMP_OK)
        status = samp_exe_read(&exe, file, false, NULL);
    *checksum = status == SAMP_OK ? exe.checksum : 0;
    samp_exe_free(&exe);
    samp_input_close(input);
    return samp_allocated(status != SAMP_E_MEMORY, err);
}

samp_status samp_take_program(struct samp_image_code **code,
                              const struct samp_target *target,
                              struct samp_folders *folders, const samp_options *options,
                              const char *path, struct samp_cursor file,
                              enum samp_program_verdict *verdict, samp_error *err)
{
    struct samp_exe exe = {0};
    samp_error fault = {0};
    samp_status status = samp_exe_read(&exe, file, may_be_com(target, path), &fault);
    bool fits = status == SAMP_OK && exe.addressing == target->addressing;

    exe.path = path;
    if (fits)
        status = read_overlay_files(&exe, folders, options, &fault);
    if (status != SAMP_E_MEMORY)
        *verdict = judge(&exe, target, path, &fault, options);
    if (!fits || status != SAMP_OK) {
        samp_exe_free(&exe);
        return samp_allocated(status != SAMP_E_MEMORY, err);
    }
    if (exe.addressing == SAMP_REAL_MODE)
        move_to_image(&exe, target);
    return samp_image_code_new(&exe, target->checksum, code, err);
}
