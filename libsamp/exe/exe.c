/* Looking things up in an executable. */
#include "exe/exe.h"

const struct samp_exe_section *samp_exe_section(const struct samp_exe *exe,
                                                uint64_t link_addr)
{
    size_t rank = SAMP_RANK(&exe->sections, link_addr);
    const struct samp_exe_section *section = rank ? &exe->sections.at[rank - 1] : NULL;

    return section && link_addr - section->start < section->size ? section : NULL;
}

struct samp_cursor samp_exe_bytes(const struct samp_exe *exe, uint64_t link_addr)
{
    const struct samp_exe_section *section = samp_exe_section(exe, link_addr);
    struct samp_cursor none = {.data = (const uint8_t *)"", .overrun = true};

    return section ? samp_slice_from(&section->bytes, link_addr - section->start) : none;
}

const struct samp_relocation *samp_exe_relocation(const struct samp_exe *exe, uint64_t at)
{
    size_t rank = SAMP_RANK(&exe->relocations, at);

    return rank && exe->relocations.at[rank - 1].at == at ? &exe->relocations.at[rank - 1]
                                                          : NULL;
}

uint64_t samp_exe_flat_link_addr(const struct samp_exe *exe, uint32_t address)
{
    for (size_t i = 0; exe->is_flat && i < exe->sections.count; i++) {
        const struct samp_exe_section *section = &exe->sections.at[i];

        if (address - section->base < section->size)
            return section->start + (address - section->base);
    }
    return SAMP_NO_ADDR;
}

void samp_exe_move(struct samp_exe *exe, int32_t paragraphs)
{
    uint64_t shift = (uint64_t)((int64_t)paragraphs * 16);

    for (size_t i = 0; i < exe->sections.count; i++)
        exe->sections.at[i].start += shift;
    for (size_t i = 0; i < exe->relocations.count; i++) {
        exe->relocations.at[i].at += shift;
        exe->relocations.at[i].target += shift;
    }
    for (size_t i = 0; i < exe->other_entries.count; i++)
        exe->other_entries.at[i] += shift;
    if (exe->entry != SAMP_NO_ADDR)
        exe->entry += shift;
    exe->entry_cs = (uint16_t)(exe->entry_cs + (uint32_t)paragraphs);
}

void samp_exe_free(struct samp_exe *exe)
{
    for (size_t i = 0; i < exe->memory.count; i++)
        free(exe->memory.at[i]);
    free(exe->memory.at);
    free(exe->overlay_files.at);
    free(exe->sections.at);
    free(exe->relocations.at);
    free(exe->other_entries.at);
    samp_pool_free(&exe->strings);
    *exe = (struct samp_exe){0};
}
