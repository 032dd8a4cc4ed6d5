/* The machine code of one image: its executable, the functions in it, and whether it is
 * the build that ran. Naming, unwinding and disassembly all ask this one object. */
#ifndef SAMP_SYMBOLS_IMAGE_CODE_H
#define SAMP_SYMBOLS_IMAGE_CODE_H

#include "code/find.h"
#include "code/fit.h"
#include "code/flow.h"

struct samp_symbols;

enum samp_build_verdict {
    SAMP_BUILD_PRESUMED, /* nothing speaks against the executable */
    SAMP_OTHER_BUILD
};

/* Its address never changes, so others may keep pointers into it. */
struct samp_image_code {
    struct samp_exe exe;
    struct samp_code code; /* closed if the library has no decoder */

    /* Set by samp_image_code_find_functions() */
    bool was_searched;
    samp_found_functions functions; /* empty if the search failed */
    samp_labels labels;             /* which start no piece of `functions` */
    samp_error search_fault;

    enum samp_build_verdict verdict;
    struct samp_fit fit; /* of the sampled addresses that the verdict rests on */
};

/* Takes over `exe` and leaves it zeroed, whatever happens. */
samp_status samp_image_code_new(struct samp_exe *exe, struct samp_image_code **out,
                                samp_error *err);
void samp_image_code_free(struct samp_image_code *image);

static inline bool samp_image_code_is_decodable(const struct samp_image_code *image)
{
    return image && image->code.exe;
}

/* Searches the decodable code of `symbols` for functions, once, starting from those that
 * its tables name. Only a lack of memory fails; other faults go to `search_fault`. */
samp_status samp_image_code_find_functions(const struct samp_symbols *symbols,
                                           samp_error *err);

/* Lets a sampled address count towards the verdict. Give each address once. */
void samp_image_code_judge_sample(struct samp_image_code *image, uint64_t key);

/* Warns if the verdict is against the executable. */
void samp_image_code_report(const struct samp_image_code *image,
                            const samp_options *options);

#endif
