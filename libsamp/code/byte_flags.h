/* What the search for functions has learnt about each byte of code. */
#ifndef SAMP_CODE_BYTE_FLAGS_H
#define SAMP_CODE_BYTE_FLAGS_H

#include "exe/exe.h"

enum samp_byte_flag {
    SAMP_BYTE_START = 1,    /* of a function */
    SAMP_BYTE_CALLED = 2,   /* or named: a start that is beyond doubt */
    SAMP_BYTE_POINTED = 4,  /* a pointer leads here */
    SAMP_BYTE_FIRST = 8,    /* byte of an instruction */
    SAMP_BYTE_INSIDE = 16,  /* an instruction, or a table */
    SAMP_BYTE_SPANNED = 32, /* between instructions of one function */
    SAMP_BYTE_CALLEE = 64,  /* called, and not only named */
    SAMP_BYTE_JUMPED = 128, /* to, from outside the function that it lies in */
    SAMP_BYTE_TAKEN = SAMP_BYTE_FIRST | SAMP_BYTE_INSIDE
};

/* A section of code. */
struct samp_flagged_section {
    uint64_t start, end;
    uint8_t *flags;
    uint8_t *has_called; /* by page */
};

/* A zeroed one is empty. */
struct samp_byte_flags {
    SAMP_ARRAY(struct samp_flagged_section) sections;
    size_t size;
};

/* Covers the code of `exe`, and flags where its relocations and data point. */
samp_status samp_byte_flags_start(struct samp_byte_flags *flags,
                                  const struct samp_exe *exe, samp_error *err);
void samp_byte_flags_free(struct samp_byte_flags *flags);

/* NULL if `link_addr` is not in code. */
const struct samp_flagged_section *
samp_byte_flags_section(const struct samp_byte_flags *flags, uint64_t link_addr);

/* Outside the code, there are no flags, and adding one does nothing. */
unsigned samp_byte_flags_at(const struct samp_byte_flags *flags, uint64_t link_addr);
void samp_byte_flags_add(struct samp_byte_flags *flags, uint64_t start, uint64_t size,
                         unsigned flag);

/* The first link address above `link_addr` that is called, or else the section's end. */
uint64_t samp_byte_flags_next_called(const struct samp_flagged_section *section,
                                     uint64_t link_addr);

#endif
