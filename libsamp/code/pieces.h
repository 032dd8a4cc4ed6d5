/* The pieces of code between one symbol or found start and the next, and how they refer
 * to each other. labels.c decides from this which of them are functions. */
#ifndef SAMP_CODE_PIECES_H
#define SAMP_CODE_PIECES_H

#include "code/labels.h"

enum samp_reference_kind {
    SAMP_BY_JUMP, /* or by falling through */
    SAMP_BY_BRANCH,
    SAMP_BY_TABLE,  /* an entry of a table that the piece reads */
    SAMP_BY_POINTER /* an address that it takes */
};

struct samp_reference {
    uint32_t to; /* a piece */
    enum samp_reference_kind kind;
};

struct samp_piece {
    const struct samp_code_symbol *symbol; /* NULL if it has no name */
    uint32_t first_reference;              /* they reach up to the next piece's first */
    bool is_function;                      /* beyond doubt */

    /* How control leaves the piece */
    bool falls_through, ends_in_call, jumps_indirectly;

    /* How the piece's own module refers to it */
    bool is_jumped_to, is_branched_to, is_pointed_at, is_read_or_written;
    uint32_t table_entries; /* how many addresses in it the tables have, at least */
    uint64_t lowest_entry, highest_entry;
};

struct samp_pieces {
    SAMP_ARRAY(struct samp_piece) list; /* one for each function, and one to end them */
    SAMP_ARRAY(struct samp_reference) references;
};

/* Fills zeroed `pieces`, whose arrays are for free() whatever happens. */
samp_status samp_pieces_survey(struct samp_pieces *pieces, struct samp_code *code,
                               const struct samp_code_symbols *symbols,
                               const samp_found_functions *functions, samp_error *err);

#endif
