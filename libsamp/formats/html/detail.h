/* The functions that the page shows in detail. Their source and code are extras: what
 * cannot be read is left out with a note, and the page is written. */
#ifndef SAMP_FORMATS_HTML_DETAIL_H
#define SAMP_FORMATS_HTML_DETAIL_H

#include "formats/html/page.h"

#define SAMP_FILES_NAMED 5

struct samp_detail {
    struct samp_page *page;
    const samp_profile *profile;
    samp_options quiet;      /* without notes: the page itself says what is missing */
    samp_keyed_list hottest; /* functions */
    bool *chosen;            /* by function */
    struct samp_pool strings;
    /* What has gone into the page */
    size_t listed_functions, quoted_lines, quoted_files;
    struct samp_buffer file_names; /* of the first SAMP_FILES_NAMED of those */
};

/* The table "source", of the chosen functions. */
samp_status samp_detail_source(struct samp_detail *detail, samp_error *err);

/* The tables "instructions" and "loops". Only the functions in them stay chosen. */
samp_status samp_detail_code(struct samp_detail *detail, samp_error *err);

#endif
