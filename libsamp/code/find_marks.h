/* What the search for functions has learnt about each byte of code. */
#ifndef SAMP_CODE_FIND_MARKS_H
#define SAMP_CODE_FIND_MARKS_H

#include "exe/exe.h"

enum samp_byte_mark {
    SAMP_MARK_START = 1,    /* of a function */
    SAMP_MARK_CALLED = 2,   /* or named: a start that is beyond doubt */
    SAMP_MARK_POINTED = 4,  /* a pointer leads here */
    SAMP_MARK_FIRST = 8,    /* byte of an instruction */
    SAMP_MARK_INSIDE = 16,  /* an instruction, or a table */
    SAMP_MARK_SPANNED = 32, /* between instructions of one function */
    SAMP_MARK_CALLEE = 64,  /* called, and not only named */
    SAMP_MARK_JUMPED = 128, /* to, from outside the function that it lies in */
    SAMP_MARK_TAKEN = SAMP_MARK_FIRST | SAMP_MARK_INSIDE
};

/* A section of code. */
struct samp_marked_section {
    uint64_t start, end;
    uint8_t *marks;
    uint8_t *has_called; /* by page */
};

/* A zeroed one is empty. */
struct samp_marks {
    SAMP_ARRAY(struct samp_marked_section) sections;
    size_t size;
};

/* Covers the code of `exe`, and marks where its relocations and data point. */
samp_status samp_marks_start(struct samp_marks *marks, const struct samp_exe *exe,
                             samp_error *err);
void samp_marks_free(struct samp_marks *marks);

/* NULL if `key` is not in code. */
const struct samp_marked_section *samp_marks_section(const struct samp_marks *marks,
                                                     uint64_t key);

/* Outside the code, there are no marks, and adding one does nothing. */
unsigned samp_marks_at(const struct samp_marks *marks, uint64_t key);
void samp_marks_add(struct samp_marks *marks, uint64_t start, uint64_t size,
                    unsigned mark);

/* The first key above `key` that is called, or else the section's end. */
uint64_t samp_marks_next_called(const struct samp_marked_section *section, uint64_t key);

#endif
