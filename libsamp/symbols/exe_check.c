/* Sizes and the entry point give away most other builds. Those of equal size show in
 * their calls, which no longer lead to the starts of functions. */
#include "symbols/exe_check.h"

#include "code/fit.h"

enum {
    /* So little of the program is decoded that no job is the slower for it. */
    FUNCTIONS_TRIED = 48,
    BYTES_TRIED = 512,
    WIDEST_ALIGNMENT = 16,
    FEWEST_STRAY_CALLS = 4,
    /* Assembly code calls labels that no symbol file has. */
    MOST_PERCENT_STRAY = 30
};

static bool has_longer_code(const struct samp_symtab *table, const struct samp_exe *exe)
{
    for (size_t i = 0; i < table->ranges.count; i++) {
        const struct samp_range *range = &table->ranges.at[i];
        const struct samp_exe_section *section = samp_exe_section(exe, range->start);

        /* All of a real-mode program is one section, without its zeroed data. */
        if (!range->is_data && section && section->is_code &&
            exe->addressing != SAMP_REAL_MODE &&
            range->end > section->start + section->size)
            return true;
    }
    return false;
}

/* Only Watcom's own files are sure to cover all of the code. */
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

static bool starts_elsewhere(const struct samp_symtab *table, const struct samp_exe *exe)
{
    if (exe->entry == SAMP_NO_KEY)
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
                        uint64_t key, uint64_t end, struct calls *calls)
{
    struct samp_instruction call;

    for (; key < end && samp_decode(code, key, &call); key += call.size) {
        /* Not every table tells overlays apart, or lists imports. */
        if (call.step != SAMP_CALLS || call.import || samp_key_overlay(call.target) ||
            !samp_exe_section(code->exe, call.target))
            continue;

        const struct samp_symbol *callee = samp_symtab_find_function(table, call.target);

        calls->all += callee != NULL;
        calls->stray += callee && callee->start != call.target;
    }
}

static bool has_stray_calls(const struct samp_symtab *table, const struct samp_code *code)
{
    const struct samp_symbol *symbols = table->symbols.at;
    size_t count = table->symbols.count;
    uint64_t starts[FUNCTIONS_TRIED];
    size_t tried = 0;
    struct calls calls = {0, 0};

    for (size_t i = 0; i < count; i += count / FUNCTIONS_TRIED + 1) {
        uint64_t end = symbols[i].start + BYTES_TRIED;

        if (samp_symtab_find_function(table, symbols[i].start))
            count_calls(table, code, starts[tried++] = symbols[i].start,
                        i + 1 < count ? SAMP_MIN(end, symbols[i + 1].start) : end,
                        &calls);
    }
    if (calls.stray < FEWEST_STRAY_CALLS ||
        calls.stray * 100 <= calls.all * MOST_PERCENT_STRAY)
        return false;

    /* Calls to static functions that it lacks are stray too, so that takes more proof. */
    struct samp_fit fit = samp_fit_samples(code, starts, tried);

    return !table->lacks_statics || (fit.inside >= FEWEST_STRAY_CALLS &&
                                     fit.inside * 100 > fit.judged * MOST_PERCENT_STRAY);
}

const char *samp_find_misfit(const struct samp_symtab *table,
                             const struct samp_image_code *image)
{
    if (has_longer_code(table, &image->exe) || has_shorter_code(table, &image->exe))
        return "its code is of another size";
    if (starts_elsewhere(table, &image->exe))
        return "its entry point is elsewhere";
    if (samp_image_code_is_decodable(image) && has_stray_calls(table, &image->code))
        return "its functions are not where the calls lead";
    return NULL;
}
