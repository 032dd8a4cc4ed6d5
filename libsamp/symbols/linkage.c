/* How a program was linked, from the program or its map. */
#include "symbols/linkage.h"

#include "base/input.h"
#include "base/path.h"
#include "base/system.h"
#include "exe/elf.h"
#include "symbols/readers/readers.h"

/* Group n is the nth PT_LOAD. */
static void read_program_headers(const struct samp_elf *elf,
                                 struct samp_elf_groups *groups)
{
    for (uint32_t i = 0;
         i < elf->segment_count && groups->count < SAMP_COUNT(groups->code_at); i++) {
        struct samp_elf_part segment = samp_elf_segment(elf, i);

        if (segment.is_loaded)
            groups->code_at[groups->count++] =
                segment.is_code ? (uint32_t)segment.address : 0;
    }
}

static void read_groups(struct samp_cursor head, struct samp_elf_groups *groups)
{
    uint64_t origin = samp_wlink_map_origin(samp_rest(&head));

    struct samp_elf elf;

    if (samp_elf_open(&elf, head))
        read_program_headers(&elf, groups);
    else if (origin <= UINT32_MAX)
        groups->code_at[groups->count++] = (uint32_t)origin;
}

/* A .COM file has no signature, so only its name shows that it is the program. */
static enum samp_dos_kind read_dos_kind(struct samp_span head, const char *path,
                                        const struct samp_target *target)
{
    if (!samp_span_equal_nocase(samp_base_name(samp_span_of(path)),
                                samp_base_name(samp_image_path(target->path))))
        return samp_wlink_map_dos_kind(head);
    if (samp_span_starts(head, "MZ") || samp_span_starts(head, "ZM"))
        return SAMP_DOS_EXE;
    return head.size ? SAMP_DOS_COM : SAMP_DOS_KIND_UNKNOWN;
}

static bool is_complete(const struct samp_target *target)
{
    return target->groups.count || target->dos_kind != SAMP_DOS_KIND_UNKNOWN;
}

samp_status samp_read_linkage(const char *path, const samp_options *options,
                              struct samp_target *target, samp_error *err)
{
    struct samp_cursor head;
    samp_input *input = NULL;

    /* Only regular files are looked at: a pipe can be read only once, and is kept for
     * loading the symbols. */
    if (is_complete(target) || !path || samp_sys_kind(path) != SAMP_FILE_REGULAR)
        return SAMP_OK;
    samp_status status = samp_input_open(path, &input, NULL);
    if (status == SAMP_OK)
        status = samp_input_start(input, options, NULL);
    if (status == SAMP_OK)
        status = samp_input_peek_lenient(input, SAMP_HEAD_SIZE, &head, NULL);
    if (status == SAMP_OK && target->addressing == SAMP_REAL_MODE)
        target->dos_kind = read_dos_kind(samp_rest(&head), path, target);
    else if (status == SAMP_OK)
        read_groups(head, &target->groups);
    samp_input_close(input);
    return samp_allocated(status != SAMP_E_MEMORY, err);
}
