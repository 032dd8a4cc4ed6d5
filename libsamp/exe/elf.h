/* The tables of a little-endian ELF file, 32- or 64-bit. */
#ifndef SAMP_EXE_ELF_H
#define SAMP_EXE_ELF_H

#include "base/cursor.h"

struct samp_elf {
    struct samp_cursor file;
    size_t word; /* 4 or 8 */
    uint16_t segment_count, section_count;
};

/* A section, or a segment of the program header. */
struct samp_elf_part {
    uint32_t type;
    uint32_t link; /* the number of the section that this one refers to */
    uint64_t address, size;
    struct samp_cursor bytes; /* overrun if they are not in the file */
    bool is_loaded, is_code;
};

struct samp_elf_symbol {
    uint32_t name; /* an offset in the section that the table links to */
    uint64_t value, size;
    uint16_t section; /* 0 for an import */
    uint8_t type;
};

enum {
    SAMP_ELF_SYMBOLS = 2,
    SAMP_ELF_DYNAMIC_SYMBOLS = 11
};

/* False if `file` is not an ELF file. */
bool samp_elf_open(struct samp_elf *elf, struct samp_cursor file);

/* Both count from 0. */
struct samp_elf_part samp_elf_segment(const struct samp_elf *elf, uint32_t index);
struct samp_elf_part samp_elf_section(const struct samp_elf *elf, uint32_t index);

/* Empty if there is no such section, and overrun if it is damaged. */
struct samp_cursor samp_elf_named_section(const struct samp_elf *elf, const char *name);

struct samp_elf_symbol samp_elf_take_symbol(const struct samp_elf *elf,
                                            struct samp_cursor *table);

#endif
