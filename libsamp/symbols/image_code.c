/* Opening an image's code, finding its functions, and judging its build. */
#include "symbols/image_code.h"

#include "base/options.h"
#include "symbols/code_symbols.h"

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
    free(image->labels.at);
    samp_code_free(&image->code);
    samp_exe_free(&image->exe);
    free(image);
}

static samp_status search(const struct samp_symbols *symbols, samp_error *err)
{
    struct samp_image_code *image = symbols->code;
    struct samp_code_symbols named = {0};
    SAMP_ARRAY(uint64_t) starts = {0};
    samp_status status = samp_list_code_symbols(symbols, &named, err);

    for (size_t i = 0; status == SAMP_OK && i < named.list.count; i++)
        status = samp_allocated(SAMP_PUSH(&starts, named.list.at[i].start), err);
    if (status == SAMP_OK)
        status = samp_find_functions(&image->code, starts.at, starts.count,
                                     &image->functions, err);
    if (status == SAMP_OK && named.list.count)
        status = samp_join_labels(&image->code, &named, &image->functions, &image->labels,
                                  err);
    free(starts.at);
    free(named.list.at);
    return status;
}

samp_status samp_image_code_find_functions(const struct samp_symbols *symbols,
                                           samp_error *err)
{
    struct samp_image_code *image = symbols->code;

    if (!image->was_searched && search(symbols, &image->search_fault) != SAMP_OK)
        image->functions.count = image->labels.count = 0;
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
