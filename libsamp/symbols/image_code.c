/* Opening an image's code, and judging its build. */
#include "symbols/image_code.h"

enum {
    /* More distinct addresses than this make the verdict no surer. */
    MOST_SAMPLES_JUDGED = 256,
    /* How many of them may be inside instructions. Data just before an address can make
     * it seem so. */
    FEWEST_INSIDE = 4,
    FEWEST_IF_MISDATED = 2,
    MOST_PERCENT_INSIDE = 15,
    MOST_PERCENT_IF_DATED = 30,
    MOST_PERCENT_IF_MISDATED = 3
};

samp_status samp_image_code_new(struct samp_exe *exe, uint64_t checksum,
                                struct samp_image_code **out, samp_error *err)
{
    struct samp_image_code *image = *out = calloc(1, sizeof *image);

    if (!image) {
        samp_exe_free(exe);
        return samp_no_memory(err);
    }
    image->is_sure = checksum != 0;
    if (checksum && checksum != exe->checksum)
        image->verdict = SAMP_OTHER_BUILD;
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

/* Judges by the samples that are not at the start of an instruction. A rebuild moves all
 * the code behind a change, so it gives such misfits in several functions. Misfits in one
 * function alone suggest self-modifying code instead, unless the dates differ too. */
static bool seems_other_build(const struct samp_image_code *image)
{
    if (image->dating == SAMP_DATES_DIFFER)
        return samp_fit_exceeds(image->fit, FEWEST_IF_MISDATED, MOST_PERCENT_IF_MISDATED);
    if (!image->has_several_misfits &&
        (image->has_several_functions || image->dating == SAMP_DATES_AGREE))
        return false;
    return samp_fit_exceeds(image->fit, FEWEST_INSIDE,
                            image->dating == SAMP_DATES_AGREE ? MOST_PERCENT_IF_DATED
                                                              : MOST_PERCENT_INSIDE);
}

void samp_image_code_judge_sample(struct samp_image_code *image, uint64_t function,
                                  uint64_t link_addr)
{
    if (!samp_image_code_is_decodable(image) || image->is_sure ||
        image->fit.judged >= MOST_SAMPLES_JUDGED)
        return;

    struct samp_fit before = image->fit;

    samp_fit_sample(&image->fit, &image->code, function, link_addr);
    /* An address outside the known functions counts as a function of its own. */
    if (function == SAMP_NO_ADDR)
        function = link_addr;
    if (image->fit.judged > before.judged) {
        if (!before.judged)
            image->first_function = function;
        image->has_several_functions |= function != image->first_function;
    }
    if (image->fit.inside > before.inside) {
        if (!before.inside)
            image->first_misfit = function;
        image->has_several_misfits |= function != image->first_misfit;
    }
    image->verdict = seems_other_build(image) ? SAMP_OTHER_BUILD : SAMP_BUILD_PRESUMED;
}
