/* Taking a file as the program of an image. */
#ifndef SAMP_SYMBOLS_PROGRAM_H
#define SAMP_SYMBOLS_PROGRAM_H

#include "base/folders.h"
#include "symbols/image_code.h"
#include "symbols/table.h"

enum samp_program_verdict {
    SAMP_NO_PROGRAM,
    SAMP_RIGHT_PROGRAM, /* though the code of one for a data set may be left unread */
    SAMP_UNREADABLE_PROGRAM, /* packed or damaged; it may still hold symbols */
    SAMP_WRONG_PROGRAM       /* it cannot be what ran */
};

/* Gives 0 for a file that is no program, or cannot be read. */
samp_status samp_read_checksum(const char *path, const samp_options *options,
                               uint64_t *checksum, samp_error *err);

/* Sets *code only for a right program, and warns of an unreadable or wrong
 * one. `path` must outlive the code. */
samp_status samp_take_program(struct samp_image_code **code,
                              const struct samp_target *target,
                              struct samp_folders *folders, const samp_options *options,
                              const char *path, struct samp_cursor file,
                              enum samp_program_verdict *verdict, samp_error *err);

#endif
