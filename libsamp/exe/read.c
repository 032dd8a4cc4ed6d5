/* Telling the format of an executable, behind whatever stubs and extenders it has. */
#include "base/limits.h"
#include "exe/loader.h"
#include "exe/packers.h"

enum {
    MOST_STUBS = 16,
    MZ_NEW_HEADER = 0x3C,
    MZ_WIN386_PROGRAM = 0x38,
    BW_NEXT_HEADER = 0x1C,
    CAUSEWAY_HEADER_SIZE = 0x40
};

static samp_status refuse_pmw1(struct samp_loader *l)
{
    return samp_fail_packed(l->err, "PMWLITE");
}

static samp_status refuse_lc(struct samp_loader *l)
{
    return samp_fail_packed(l->err, "DOS/32A's SC");
}

static samp_status refuse_win386(struct samp_loader *l)
{
    return samp_fail(l->err, SAMP_E_UNSUPPORTED, "Win386 programs cannot be read");
}

static samp_status refuse_3p(struct samp_loader *l)
{
    return samp_fail(l->err, SAMP_E_UNSUPPORTED,
                     "CauseWay's 3P format cannot be read; wlink's 'system causeway' "
                     "writes LE, which can");
}

static bool is_mz(const struct samp_cursor *c)
{
    return SAMP_HAS_MAGIC(c, 0, "MZ") || SAMP_HAS_MAGIC(c, 0, "ZM");
}

/* The reader for the header at this offset of the loader's file, or NULL. */
static samp_loader_fn *reader_at(struct samp_loader *l, uint32_t offset)
{
    const struct samp_cursor *header = &l->header;

    l->header = samp_slice_from(&l->file, offset);
    if (SAMP_HAS_MAGIC(header, 0, "LE\0\0") || SAMP_HAS_MAGIC(header, 0, "LX\0\0"))
        return samp_load_le;
    if (SAMP_HAS_MAGIC(header, 0, "PE\0\0") || SAMP_HAS_MAGIC(header, 0, "PL\0\0"))
        return samp_load_pe;
    if (SAMP_HAS_MAGIC(header, 0, "PMW1"))
        return refuse_pmw1;
    if (SAMP_HAS_MAGIC(header, 0, "LC\0\0"))
        return refuse_lc;
    /* The letters 3P alone could be chance, so the size behind them must cover a header
     * and fit the file. */
    if (SAMP_HAS_MAGIC(header, 0, "3P") &&
        samp_u32_at(header, 2) >= CAUSEWAY_HEADER_SIZE &&
        samp_u32_at(header, 2) <= header->size)
        return refuse_3p;
    /* The letters NE alone could be chance, as a plain MZ file's relocations may lie
     * where the header's offset would. So the usual offset of the segment table is
     * required too. */
    if (!SAMP_HAS_MAGIC(header, 0, "NE") || samp_u16_at(header, 0x22) != 0x40)
        return NULL;
    return SAMP_HAS_MAGIC(&l->file, samp_u32_at(&l->file, MZ_WIN386_PROGRAM), "MQ")
               ? refuse_win386
               : samp_load_ne;
}

/* A bound extender is an MZ file, for DOS/4G with "BW" parts after it, and then comes the
 * program with its own stub. NULL for a plain MZ file. */
static samp_loader_fn *look_behind_stubs(struct samp_loader *l)
{
    const struct samp_cursor whole = l->file;
    uint64_t at = 0;

    for (int i = 0; i < MOST_STUBS; i++) {
        l->file = samp_slice_from(&whole, at);
        samp_loader_fn *read =
            reader_at(l, is_mz(&l->file) ? samp_u32_at(&l->file, MZ_NEW_HEADER) : 0);

        if (read)
            return read;
        if (is_mz(&l->file))
            at += samp_mz_size(&l->file);
        else if (SAMP_HAS_MAGIC(&l->file, 0, "BW"))
            at = samp_u32_at(&l->file, BW_NEXT_HEADER);
        else
            break;
    }
    l->file = whole;
    return NULL;
}

static samp_loader_fn *choose_reader(struct samp_loader *l, bool may_be_com)
{
    if (SAMP_HAS_MAGIC(&l->file, 0, "\177ELF"))
        return samp_load_elf;
    if (!is_mz(&l->file))
        return may_be_com ? samp_load_com : reader_at(l, 0);
    samp_loader_fn *read = look_behind_stubs(l);

    return read ? read : samp_load_mz;
}

static bool are_in_order(const struct samp_exe *exe)
{
    for (size_t i = 1; i < exe->relocations.count; i++)
        if (exe->relocations.at[i].at < exe->relocations.at[i - 1].at)
            return false;
    return true;
}

/* Sorts the relocations and drops those that overlap an earlier one. A relocation that
 * crosses a page boundary is listed for both pages. */
static void tidy_relocations(struct samp_exe *exe)
{
    size_t kept = 0;
    uint64_t end = 0;

    if (!are_in_order(exe))
        SAMP_SORT(&exe->relocations, samp_by_key);
    for (size_t i = 0; i < exe->relocations.count; i++) {
        struct samp_relocation relocation = exe->relocations.at[i];

        if (relocation.at < end)
            continue;
        end = relocation.at + relocation.size;
        exe->relocations.at[kept++] = relocation;
    }
    exe->relocations.count = kept;
}

static void tidy_entries(struct samp_exe *exe)
{
    size_t kept = 0;

    SAMP_SORT(&exe->other_entries, samp_by_key);
    for (size_t i = 0; i < exe->other_entries.count; i++) {
        uint64_t link_addr = exe->other_entries.at[i];
        const struct samp_exe_section *section = samp_exe_section(exe, link_addr);

        if (section && section->is_code &&
            (!kept || exe->other_entries.at[kept - 1] != link_addr))
            exe->other_entries.at[kept++] = link_addr;
    }
    exe->other_entries.count = kept;
    if (!samp_exe_section(exe, exe->entry))
        exe->entry = SAMP_NO_ADDR;
}

static samp_status finish(struct samp_loader *l)
{
    struct samp_exe *exe = l->exe;

    SAMP_SORT(&exe->sections, samp_by_key);
    for (size_t i = 1; i < exe->sections.count; i++)
        if (exe->sections.at[i].start - exe->sections.at[i - 1].start <
            exe->sections.at[i - 1].size)
            return samp_loader_damaged(l, "its table of sections");
    tidy_relocations(exe);
    tidy_entries(exe);
    SAMP_TRY(samp_check_texts(&exe->strings, l->err));
    return samp_allocated(!exe->strings.failed, l->err);
}

samp_status samp_exe_read(struct samp_exe *exe, struct samp_cursor file, bool may_be_com,
                          samp_error *err)
{
    struct samp_loader l = {
        .exe = exe, .file = file, .budget = samp_budget_for(file), .err = err};
    samp_loader_fn *read = choose_reader(&l, may_be_com);

    if (!read)
        return samp_fail(err, SAMP_E_FORMAT, "it is no executable of a known kind");
    samp_status status = read(&l);
    free(l.ordinals.at);
    return status == SAMP_OK ? finish(&l) : status;
}

samp_status samp_exe_read_overlays(struct samp_exe *exe, const char *name,
                                   struct samp_cursor file, samp_error *err)
{
    struct samp_loader l = {
        .exe = exe, .file = file, .budget = samp_budget_for(file), .err = err};

    for (size_t i = 0; i < exe->sections.count; i++)
        l.allocated += exe->sections.at[i].bytes.size;
    SAMP_TRY(samp_load_overlay_file(&l, name));
    return finish(&l);
}
