/* Choosing, among the candidates of one sample, those that are its return addresses. */
#ifndef SAMP_UNWIND_CHAIN_H
#define SAMP_UNWIND_CHAIN_H

#include "smp/scans.h"
#include "unwind/sites.h"

/* A stack with more return addresses is cut. */
#define SAMP_MOST_LINKS SAMP_MAX_CANDIDATES

/* Each of those may bring two routes and a library, and then there is [cut]. */
#define SAMP_LONGEST_CHAIN ((SAMP_MOST_LINKS + 1) * (2 * SAMP_LONGEST_ROUTE + 2) + 1)

/* Where a stack goes on from one frame. */
struct samp_chain_link {
    struct samp_site site;
    samp_address address;
    samp_address library; /* the frame in between, if `is_called_back` */
    uint16_t next;        /* the caller's candidate, counted from the outermost */
    uint8_t reach;        /* how far the stack gets from here */
    uint8_t role;         /* of the site; 0 if the link is unused */
    bool has_next, is_called_back;
};

/* Zero one, and set `sites.locator`. */
struct samp_chain {
    samp_address
        frames[SAMP_LONGEST_CHAIN]; /* innermost first, as a CALLGRAPH has them */
    size_t count;

    struct samp_sites sites;
    const struct samp_unwind_image *program; /* set by the caller; usable */
    /* From the outermost. They hold for as long as the samples keep their candidates. */
    struct samp_chain_link links[SAMP_MAX_WORDS];
    uint8_t flags;
    uint32_t era;
};

/* Sets `frames`, the first of which stands for the sample. `continues` says that the last
 * call was for the entry before this scan. */
samp_status samp_chain_find(struct samp_chain *chain, samp_address sample,
                            const samp_scan *scan, bool continues, samp_error *err);

#endif
