/* Files for the generators to write. A failure ends the program. */
#ifndef BENCH_FILES_H
#define BENCH_FILES_H

#include <stdio.h>
#include <stdlib.h>

static inline FILE *create(const char *name)
{
    FILE *file = fopen(name, "wb");

    if (!file) {
        perror(name);
        exit(1);
    }
    return file;
}

static inline void finish(FILE *file)
{
    if (ferror(file) || fclose(file)) {
        perror("writing a benchmark's input");
        exit(1);
    }
}

#endif
