/* Opening an image's code, finding its functions, and judging its build. */
#include "symbols/image_code.h"

#include "base/options.h"
#include "symbols/symbols.h"

enum {
    /* More distinct addresses than this make the verdict no surer. */
    MOST_SAMPLES_JUDGED = 256
};

samp_status samp_image_code_new(struct samp_exe *exe, struct samp_image_code **out,
                                samp_error *err)
{
    struct samp_image_code *image = *out = calloc(1, sizeof *image);

    if (!image) {
        samp_exe_free(exe);
        return samp_no_memory(err);
    }
    image->exe = *exe;
    *exe = (struct samp_exe){0};
    return samp_has_decoder() ? samp_code_open(&image->code, &image->exe, err) : SAMP_OK;
}

void samp_image_code_free(struct samp_image_code *image)
{
    if (!image)
        return;
    free(image->functions.at);
    samp_code_free(&image->code);
    samp_exe_free(&image->exe);
    free(image);
}

static samp_status search(const struct samp_symbols *symbols, samp_error *err)
{
    SAMP_ARRAY(uint64_t) named = {0};
    samp_status status = SAMP_OK;

    for (size_t i = 0; i < symbols->tables.count; i++) {
        const struct samp_symtab *table = &symbols->tables.at[i];

        for (size_t k = 0; status == SAMP_OK && k < table->symbols.count; k++)
            if (samp_symtab_find_range(table, table->symbols.at[k].start, NULL))
                status =
                    samp_allocated(SAMP_PUSH(&named, table->symbols.at[k].start), err);
    }
    if (status == SAMP_OK)
        status = samp_find_functions(&symbols->code->code, named.at, named.count,
                                     &symbols->code->functions, err);
    free(named.at);
    return status;
}

samp_status samp_image_code_find_functions(const struct samp_symbols *symbols,
                                           samp_error *err)
{
    struct samp_image_code *image = symbols->code;

    if (!image->was_searched && search(symbols, &image->search_fault) != SAMP_OK)
        image->functions.count = 0;
    image->was_searched = true;
    return samp_allocated(image->search_fault.status != SAMP_E_MEMORY, err);
}

void samp_image_code_judge_sample(struct samp_image_code *image, uint64_t key)
{
    if (!samp_image_code_is_decodable(image) || image->fit.judged >= MOST_SAMPLES_JUDGED)
        return;
    samp_fit_sample(&image->fit, &image->code, key);
    image->verdict = image->fit.is_other_build ? SAMP_OTHER_BUILD : SAMP_BUILD_PRESUMED;
}

void samp_image_code_report(const struct samp_image_code *image,
                            const samp_options *options)
{
    if (image && image->verdict == SAMP_OTHER_BUILD)
        samp_note(options, image->exe.path,
                  "seems to be another build than was sampled: %zu of %zu addresses fall "
                  "inside instructions; names and code may be wrong",
                  image->fit.inside, image->fit.judged);
}
