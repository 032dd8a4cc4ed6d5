/* Searching an image's code for its functions and labels, starting from its symbols. */
#include "symbols/code_symbols.h"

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
