/* The headers of a PE file, 32- or 64-bit, for those who read its tables of names. */
#ifndef SAMP_EXE_PE_H
#define SAMP_EXE_PE_H

#include "base/cursor.h"
#include "base/error.h"

struct samp_pe {
    struct samp_cursor file;
    struct samp_cursor header; /* from the signature on */
    struct samp_cursor sections;
    uint16_t section_count;
    bool is_64_bit;
    uint64_t base;
};

struct samp_pe_section {
    struct samp_span name;
    uint32_t rva, size;
    struct samp_cursor bytes;
    bool is_code;
    bool is_summed; /* executable or writable, and so part of the checksum */
};

enum samp_pe_table {
    SAMP_PE_EXPORTS = 0,
    SAMP_PE_IMPORTS = 1,
    SAMP_PE_RELOCATIONS = 5
};

struct samp_pe_extent {
    uint32_t rva, size;
};

/* SAMP_E_FORMAT, without a message, if it is no PE file. */
samp_status samp_pe_open(struct samp_pe *pe, struct samp_cursor file, samp_error *err);

/* Sections count from 1. */
struct samp_pe_section samp_pe_section(const struct samp_pe *pe, uint16_t number);

/* Zeros if there is no such table. */
struct samp_pe_extent samp_pe_table(const struct samp_pe *pe, enum samp_pe_table table);

/* SAMP_NO_ADDR, or a cursor that has overrun, if no section holds the address. */
uint64_t samp_pe_link_addr(const struct samp_pe *pe, uint32_t rva);
struct samp_cursor samp_pe_bytes(const struct samp_pe *pe, uint32_t rva);

#endif
