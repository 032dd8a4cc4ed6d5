/* The machine code of one image: its executable, the functions in it, and whether it is
 * the build that ran. Naming, unwinding and disassembly all ask this one object. */
#ifndef SAMP_SYMBOLS_IMAGE_CODE_H
#define SAMP_SYMBOLS_IMAGE_CODE_H

#include "code/find.h"
#include "code/fit.h"
#include "code/flow.h"

struct samp_symbols;

#define SAMP_OTHER_CHECKSUM "is another build than was sampled: its checksum differs"

enum samp_build_verdict {
    SAMP_BUILD_PRESUMED, /* nothing speaks against the executable */
    SAMP_OTHER_BUILD
};

/* What a guess at the verdict starts from: whether the executable's map was linked when
 * the sampled program was last changed. */
enum samp_dating {
    SAMP_UNDATED,
    SAMP_DATES_AGREE,
    SAMP_DATES_DIFFER /* another build, or else a copy that lost its date */
};

/* An image's executable and what is known of its code. The struct is never moved, so
 * others may keep pointers into it. */
struct samp_image_code {
    struct samp_exe exe;
    struct samp_code code; /* closed if the library has no decoder */

    /* Set by samp_image_code_find_functions() */
    bool was_searched;
    samp_found_functions functions; /* empty if the search failed */
    samp_labels labels;             /* which start no piece of `functions` */
    samp_error search_fault;

    enum samp_build_verdict verdict;
    bool is_sure; /* the verdict rests on a checksum, and not on what follows */
    enum samp_dating dating;
    struct samp_fit fit;                   /* of the sampled addresses */
    uint64_t first_function, first_misfit; /* of all of those, and of those that misfit */
    bool has_several_functions, has_several_misfits;
};

/* Takes over `exe` and leaves it zeroed, whatever happens. `checksum` is that of the
 * build that ran, or 0. */
samp_status samp_image_code_new(struct samp_exe *exe, uint64_t checksum,
                                struct samp_image_code **out, samp_error *err);
void samp_image_code_free(struct samp_image_code *image);

static inline bool samp_image_code_is_decodable(const struct samp_image_code *image)
{
    return image && image->code.exe;
}

/* Searches the decodable code of `symbols` for functions, once, starting from those that
 * its tables name. Only a lack of memory fails; other faults go to `search_fault`. */
samp_status samp_image_code_find_functions(const struct samp_symbols *symbols,
                                           samp_error *err);

/* Lets a sampled address count towards the verdict. Give each address once. `function` is
 * where its function starts, or SAMP_NO_ADDR. */
void samp_image_code_judge_sample(struct samp_image_code *image, uint64_t function,
                                  uint64_t link_addr);

#endif
