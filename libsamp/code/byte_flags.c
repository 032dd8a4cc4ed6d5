/* A byte of flags for each byte of code, and the pointers that lead into the code. */
#include "code/byte_flags.h"

#include "base/limits.h"

enum {
    PAGE = 512,
    FAR_CALL = 0x9A,
    FAR_JUMP = 0xEA
};

const struct samp_flagged_section *
samp_byte_flags_section(const struct samp_byte_flags *m, uint64_t link_addr)
{
    size_t rank = SAMP_RANK(&m->sections, link_addr);

    return rank && link_addr < m->sections.at[rank - 1].end ? &m->sections.at[rank - 1]
                                                            : NULL;
}

unsigned samp_byte_flags_at(const struct samp_byte_flags *m, uint64_t link_addr)
{
    const struct samp_flagged_section *section = samp_byte_flags_section(m, link_addr);

    return section ? section->flags[link_addr - section->start] : 0;
}

void samp_byte_flags_add(struct samp_byte_flags *m, uint64_t start, uint64_t size,
                         unsigned flag)
{
    const struct samp_flagged_section *section = samp_byte_flags_section(m, start);

    if (!section)
        return;
    uint8_t *flags = &section->flags[start - section->start];

    for (size_t i = 0; i < size && i < section->end - start; i++)
        flags[i] |= (uint8_t)flag;
    if (flag & SAMP_BYTE_CALLED)
        section->has_called[(start - section->start) / PAGE] = 1;
}

uint64_t samp_byte_flags_next_called(const struct samp_flagged_section *section,
                                     uint64_t link_addr)
{
    size_t size = (size_t)(section->end - section->start);
    size_t at = (size_t)(link_addr - section->start) + 1;

    while (at < size) {
        const uint8_t *page =
            memchr(&section->has_called[at / PAGE], 1, size / PAGE + 1 - at / PAGE);

        if (!page)
            break;
        size_t first = (size_t)(page - section->has_called) * PAGE;
        for (at = SAMP_MAX(at, first); at < SAMP_MIN(first + PAGE, size); at++)
            if (section->flags[at] & SAMP_BYTE_CALLED)
                return section->start + at;
    }
    return section->end;
}

/* Where a relocation points, unless it belongs to a call or a jump. */
static uint64_t pointee(const struct samp_exe *exe, const struct samp_relocation *r)
{
    bool is_segment = r->kind == SAMP_RELOCATES_SEGMENT;
    uint64_t pointer = is_segment ? r->at - 2 : r->at;
    struct samp_cursor before = samp_exe_bytes(exe, pointer - 1);
    struct samp_cursor offset = samp_exe_bytes(exe, pointer);
    uint8_t opcode = samp_take_u8(&before);

    if (r->kind == SAMP_RELOCATES_OFFSET || r->target == SAMP_NO_ADDR)
        return r->target;
    if (r->kind == SAMP_RELOCATES_DISTANCE || opcode == FAR_CALL || opcode == FAR_JUMP)
        return SAMP_NO_ADDR;
    return r->target + (is_segment ? samp_take_u16(&offset) : 0);
}

/* Without relocations, any word of data may be a pointer. */
static void flag_words(struct samp_byte_flags *m, const struct samp_exe *exe,
                       struct samp_cursor data)
{
    for (uint32_t word = samp_take_u32(&data); !data.overrun; word = samp_take_u32(&data))
        if (word)
            samp_byte_flags_add(m, samp_exe_flat_link_addr(exe, word), 1,
                                SAMP_BYTE_POINTED);
}

static void mark_pointers(struct samp_byte_flags *m, const struct samp_exe *exe)
{
    bool is_relocated = false;

    for (size_t i = 0; i < exe->relocations.count; i++) {
        uint64_t link_addr = pointee(exe, &exe->relocations.at[i]);

        is_relocated |= samp_byte_flags_section(m, link_addr) != NULL;
        samp_byte_flags_add(m, link_addr, 1, SAMP_BYTE_POINTED);
    }
    for (size_t i = 0; exe->is_flat && !is_relocated && i < exe->sections.count; i++)
        if (!exe->sections.at[i].is_code)
            flag_words(m, exe, exe->sections.at[i].bytes);
}

static samp_status cover(struct samp_byte_flags *m, uint64_t start, size_t size,
                         samp_error *err)
{
    SAMP_TRY(samp_check_bytes(m->size += size, SAMP_MAX_CODE, "its instructions", err));
    SAMP_TRY(samp_allocated(SAMP_RESERVE(&m->sections, m->sections.count + 1), err));

    uint8_t *flags = samp_zeroed(size + size / PAGE + 1, 1);

    if (!flags)
        return samp_no_memory(err);
    m->sections.at[m->sections.count++] =
        (struct samp_flagged_section){start, start + size, flags, flags + size};
    return SAMP_OK;
}

samp_status samp_byte_flags_start(struct samp_byte_flags *m, const struct samp_exe *exe,
                                  samp_error *err)
{
    for (size_t i = 0; i < exe->sections.count; i++) {
        const struct samp_exe_section *section = &exe->sections.at[i];

        if (section->is_code)
            SAMP_TRY(cover(m, section->start,
                           SAMP_MIN(section->bytes.size, section->size), err));
    }
    mark_pointers(m, exe);
    return SAMP_OK;
}

void samp_byte_flags_free(struct samp_byte_flags *m)
{
    for (size_t i = 0; i < m->sections.count; i++)
        free(m->sections.at[i].flags);
    free(m->sections.at);
}
