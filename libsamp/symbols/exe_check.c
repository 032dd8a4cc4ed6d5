/* Sizes and the entry point give away most other builds. Those of equal size show in
 * their calls, which no longer lead to the starts of functions. */
#include "symbols/exe_check.h"

#include "code/fit.h"

enum {
    /* Only the starts of a few functions are decoded, so that the check slows no job
     * down. */
    FUNCTIONS_TRIED = 48,
    BYTES_TRIED = 512,
    WIDEST_ALIGNMENT = 16,
    LONGEST_EXIT = 5,   /* bytes, as of a far jump */
    PADDING_CLD = 0xFC, /* the one byte with which Watcom aligns 16-bit code */
    FEWEST_STRAY_CALLS = 4,
    FEWEST_STRAY_FUNCTIONS = 2,
    /* Some stray calls are normal even in the right build, since assembly code calls
     * labels that no symbol file has. */
    MOST_PERCENT_STRAY = 30
};

static bool has_longer_code(const struct samp_symtab *table, const struct samp_exe *exe)
{
    for (size_t i = 0; i < table->ranges.count; i++) {
        const struct samp_range *range = &table->ranges.at[i];
        const struct samp_exe_section *section = samp_exe_section(exe, range->start);

        /* Real-mode programs are exempt: all of one is a single section, which leaves out
         * the zeroed data, so a range may rightly end beyond it. */
        if (!range->is_data && section && section->is_code &&
            exe->addressing != SAMP_REAL_MODE &&
            range->end > section->start + section->size)
            return true;
    }
    return false;
}

/* Whether the table's code ends well before the executable's. Only Watcom's own symbol
 * files are judged, since others need not cover all of the code. */
static bool has_shorter_code(const struct samp_symtab *table, const struct samp_exe *exe)
{
    const struct samp_exe_section *section = samp_exe_section(exe, exe->entry);

    if (!section || table->is_foreign || table->seems_cut || !exe->has_exact_sizes)
        return false;

    size_t rank = SAMP_RANK(&table->ranges, section->start + section->size);

    return rank && table->ranges.at[rank - 1].start >= section->start &&
           table->ranges.at[rank - 1].reach + WIDEST_ALIGNMENT <
               section->start + section->size;
}

/* A .COM program is nothing but its segments, up to the last byte that has a value. */
static bool ends_elsewhere(const struct samp_symtab *table, const struct samp_exe *exe)
{
    const struct samp_exe_section *image = exe->sections.at;

    if (!exe->counts_from_psp || !table->highest_file_end || table->seems_cut)
        return false;

    uint64_t end = image->start + image->bytes.size;
    /* wlink writes data that has a group of its own as if the file began with the PSP. */
    uint64_t slack = table->data_group ? image->start : 0;

    return end < table->lowest_file_end || end > table->highest_file_end + slack;
}

static bool starts_elsewhere(const struct samp_symtab *table, const struct samp_exe *exe)
{
    if (exe->entry == SAMP_NO_ADDR)
        return false;
    if (table->entry)
        return table->entry != exe->entry;

    const struct samp_symbol *function = samp_symtab_find_function(table, exe->entry);

    return function && function->end && function->start != exe->entry;
}

struct calls {
    size_t all, stray;
};

static void count_calls(const struct samp_symtab *table, const struct samp_code *code,
                        uint64_t link_addr, uint64_t end, struct calls *calls)
{
    struct samp_instruction call;

    for (; link_addr < end && samp_decode(code, link_addr, &call);
         link_addr += call.size) {
        /* Not every table tells overlays apart, or lists imports. */
        if (call.step != SAMP_CALLS || call.import || samp_overlay_of(call.target) ||
            !samp_exe_section(code->exe, call.target))
            continue;

        const struct samp_symbol *callee = samp_symtab_find_function(table, call.target);

        calls->all += callee != NULL;
        if (callee && callee->start != call.target)
            calls->stray++;
    }
}

static bool has_stray_calls(const struct samp_symtab *table, const struct samp_code *code)
{
    const struct samp_symbol *symbols = table->symbols.at;
    size_t count = table->symbols.count;
    struct samp_fit fit = {0};
    struct calls calls = {0, 0};

    for (size_t i = 0; i < count; i += count / FUNCTIONS_TRIED + 1) {
        uint64_t end = symbols[i].start + BYTES_TRIED;

        if (!samp_symtab_find_function(table, symbols[i].start))
            continue;
        count_calls(table, code, symbols[i].start,
                    i + 1 < count ? SAMP_MIN(end, symbols[i + 1].start) : end, &calls);
        samp_fit_sample(&fit, code, SAMP_NO_ADDR, symbols[i].start);
    }
    if (calls.stray < FEWEST_STRAY_CALLS ||
        calls.stray * 100 <= calls.all * MOST_PERCENT_STRAY)
        return false;

    /* If the table lacks static functions, calls to those are stray even in the right
     * build. A mismatch then needs the further evidence of `fit`. */
    return !table->lacks_statics ||
           samp_fit_exceeds(fit, FEWEST_STRAY_CALLS, MOST_PERCENT_STRAY);
}

/* Whether what precedes `link_addr` may precede a function: a return, jump or call,
 * padding, or the function's jump table. */
static bool may_start_function(const struct samp_code *code, uint64_t link_addr)
{
    struct samp_cursor bytes = samp_exe_bytes(code->exe, link_addr - 2);
    uint16_t before = samp_take_u16(&bytes);
    struct samp_instruction last;

    if (before >> 8 == 0 || before >> 8 == PADDING_CLD ||
        before - link_addr < BYTES_TRIED)
        return true;
    for (uint64_t size = 1; size <= LONGEST_EXIT; size++)
        if (samp_decode(code, link_addr - size, &last) && last.size == size &&
            (last.is_padding ||
             (last.step != SAMP_GOES_ON && last.step != SAMP_BRANCHES)))
            return true;
    return false;
}

/* A .COM program always starts at 0x100, and may be too small to have many calls. But a
 * compiled function, which Watcom names with a _ at its end, starts inside the file, and
 * no code runs into it. */
static bool has_stray_functions(const struct samp_symtab *table,
                                const struct samp_code *code)
{
    size_t all = 0;
    size_t stray = 0;

    for (size_t i = 0; i < table->symbols.count && all < FUNCTIONS_TRIED; i++) {
        const struct samp_symbol *symbol = &table->symbols.at[i];
        struct samp_cursor bytes = samp_exe_bytes(code->exe, symbol->start);

        if (!samp_span_ends_nocase(samp_span_of(symbol->name.raw), "_") ||
            !samp_symtab_find_function(table, symbol->start) ||
            symbol->start == code->exe->entry)
            continue;
        all++;
        stray += !samp_left(&bytes) || !may_start_function(code, symbol->start);
    }
    return stray >= FEWEST_STRAY_FUNCTIONS && stray * 100 > all * MOST_PERCENT_STRAY;
}

const char *samp_find_misfit(const struct samp_symtab *table,
                             const struct samp_image_code *image)
{
    if (has_longer_code(table, &image->exe) || has_shorter_code(table, &image->exe) ||
        ends_elsewhere(table, &image->exe))
        return "its code is of another size";
    if (starts_elsewhere(table, &image->exe))
        return "its entry point is elsewhere";
    if (samp_image_code_is_decodable(image) && has_stray_calls(table, &image->code))
        return "its functions are not where the calls lead";
    if (samp_image_code_is_decodable(image) && image->exe.counts_from_psp &&
        has_stray_functions(table, &image->code))
        return "its functions start in the middle of others";
    return NULL;
}
