/* The symbol table that every source fills: functions, module ranges and lines of one
 * image, all under link addresses that hide how the source spelled its addresses. */
#ifndef SAMP_SYMBOLS_TABLE_H
#define SAMP_SYMBOLS_TABLE_H

#include "exe/exe.h"
#include "smp/space.h"
#include "symbols/names.h"

/* Where an ELF program's groups were linked; see linkage.h. */
struct samp_elf_groups {
    uint32_t code_at[16]; /* 0 for a group of data */
    size_t count;         /* 0 if unknown */
};

enum samp_dos_kind {
    SAMP_DOS_KIND_UNKNOWN,
    SAMP_DOS_EXE,
    SAMP_DOS_COM
};

/* The image that symbols are wanted for. */
struct samp_target {
    const char *path;    /* as recorded */
    uint32_t time_stamp; /* 0 if unknown */
    uint64_t checksum;   /* likewise */
    bool is_main;
    bool is_idle; /* it has no samples, so its program is not looked for */

    enum samp_addressing addressing;
    uint64_t overlay_table; /* a linear link address, or 0 */
    /* Where each segment was at run time; this tells how a flat space is divided. */
    const struct samp_base {
        uint64_t address;
        uint16_t segment;
        uint64_t size; /* 0 if unknown */
    } * bases;
    size_t base_count;

    /* Set by the search */
    struct samp_elf_groups groups;
    enum samp_dos_kind dos_kind;
};

struct samp_module {
    const char *name; /* "render" */
    const char *file; /* "C:\src\render.c", or whatever the source calls it */
    /* The stem of the library that it was linked from: empty for an object file, and NULL
     * unless the source is a map, which alone says. */
    const char *library;
};

struct samp_symbol {
    uint64_t start;
    uint64_t end;    /* 0 if it runs on to the next symbol */
    uint32_t module; /* or SAMP_NONE */
    uint32_t order;  /* of arrival */
    struct samp_spellings name;
    bool is_static; /* as far as its source says */
};

typedef SAMP_ARRAY(struct samp_symbol) samp_symbol_list;

struct samp_range {
    uint64_t start, end;
    uint64_t reach;  /* the greatest end of this and all earlier ranges */
    uint32_t module; /* SAMP_NONE for a whole segment */
    bool is_data;
};

struct samp_line {
    uint64_t start;
    const char *file;
    uint32_t number, module, order;
};

struct samp_section {
    uint16_t number;
    uint16_t paragraph; /* where it was linked */
    uint32_t size;      /* up to the end of its code */
};

struct samp_symtab {
    struct samp_pool *strings;           /* borrowed */
    const struct samp_target *target;    /* valid only while the table is filled */
    SAMP_ARRAY(struct samp_base) deltas; /* of segments from the first, sorted */
    SAMP_ARRAY(struct samp_module) modules;
    samp_symbol_list symbols;
    samp_symbol_list variables; /* known as such; a map has its own among `symbols` */
    SAMP_ARRAY(struct samp_range) ranges;
    SAMP_ARRAY(struct samp_line) lines;
    SAMP_ARRAY(struct samp_section) sections; /* overlays */
    struct samp_overloads overloads;
    bool failed;        /* memory ran out, or a limit was passed; this sticks */
    const char *excess; /* what there was too much of, or NULL */
    unsigned limit;     /* and how many there may be */
    size_t longest_name;

    /* Set by the search */
    const char *path, *kind;
    int richness;

    /* Set by sources that know */
    const char *image_name;
    samp_texts parts;     /* the paths of the images that an nm listing is about */
    bool names_its_image; /* it has parts for several images, and this one was there */
    bool is_foreign;      /* not from Watcom's tools, so wprof's users will not have it */
    enum samp_dos_kind dos_kind; /* the target's, unless the source knows better */
    bool guesses_base;           /* it counts from ELF groups, which nothing has placed */
    bool lost_symbols;           /* the linker wrote over the last ones */
    bool seems_cut;
    bool lacks_statics;
    bool only_exports;
    bool is_found;        /* made from the code; see found.h */
    bool has_flat_ranges; /* without a segment, those of data may lie over the code */
    bool has_dynamic_overlays;
    uint64_t entry,
        data_group; /* the link addresses of the entry point and DGROUP, or 0 */
    /* The file of a .COM program ends between these two link addresses. Each is 0 if
     * unknown. */
    uint64_t lowest_file_end, highest_file_end;
    int64_t linked_at; /* local time as seconds since 1970, or 0 */
    uint32_t link_seconds;
};

/* Whether the target is a module of a kProfiler data set. Those have either no segments
 * or segments with sizes, whereas sample files give no sizes. */
static inline bool samp_target_is_traced(const struct samp_target *target)
{
    return !target->base_count || target->bases[0].size;
}

static inline bool samp_target_lacks_groups(const struct samp_target *target)
{
    return target->addressing == SAMP_ABSOLUTE && !target->groups.count;
}

/* Prepares a zeroed table. */
void samp_symtab_start(struct samp_symtab *table, struct samp_pool *strings,
                       const struct samp_target *target);

/* The link address of segment:offset as the linker counts them. */
uint64_t samp_symtab_link_addr(const struct samp_symtab *table, uint16_t section,
                               uint16_t segment, uint32_t offset);
/* The link address of an address without a segment, where segment 1 starts at `origin`.
 */
uint64_t samp_symtab_flat_link_addr(const struct samp_symtab *table, uint64_t address,
                                    uint64_t origin);

/* The link address of a variable that is given by its distance from the start of
 * segment 1. Only the executable can tell which segment that is in. */
static inline uint64_t samp_flat_variable_addr(uint32_t distance)
{
    return samp_segment_link_addr(UINT16_MAX - 1, distance);
}

/* Returns the module's index. Its name is the stem of `file`. */
uint32_t samp_symtab_module(struct samp_symtab *table, struct samp_span file);
/* The same for a map, which names the library. That is empty for an object file. */
uint32_t samp_symtab_linked_module(struct samp_symtab *table, struct samp_span file,
                                   struct samp_span library);
/* A size of 0 means that it is not known. */
void samp_symtab_symbol(struct samp_symtab *table, uint64_t start, uint64_t size,
                        uint32_t module, struct samp_span name,
                        enum samp_spelling spelling);
/* The same for a name that the linker has listed, with no size. */
void samp_symtab_linker_symbol(struct samp_symtab *table, uint64_t start, uint32_t module,
                               struct samp_span name, bool is_static);
void samp_symtab_variable(struct samp_symtab *table, uint64_t start, uint64_t size,
                          struct samp_span name, enum samp_spelling spelling);
void samp_symtab_range(struct samp_symtab *table, uint64_t start, uint64_t size,
                       uint32_t module, bool is_data);
/* `file` is from the table's pool, and escaped. */
void samp_symtab_line(struct samp_symtab *table, uint64_t start, uint32_t module,
                      const char *file, uint32_t number);

/* Whether a list of `count` things, the table's or a reader's own, may get one more. If
 * not, the table has failed. */
bool samp_symtab_admits(struct samp_symtab *table, size_t count, const char *what);

/* Why the table has failed, if it has. */
samp_status samp_symtab_status(const struct samp_symtab *table, samp_error *err);

/* About how much memory it takes, without its strings. */
size_t samp_symtab_bytes(const struct samp_symtab *table);

/* Sorts the table for looking up, and reports what went wrong while it was filled. */
samp_status samp_symtab_finish(struct samp_symtab *table, samp_error *err);

void samp_symtab_free(struct samp_symtab *table);

/* The code range that holds `link_addr`, or NULL. Where several modules claim the
 * address, as overlays do in DWARF, `module` must say which is meant. It is an interned
 * name or NULL.
 */
const struct samp_range *samp_symtab_find_range(const struct samp_symtab *table,
                                                uint64_t link_addr, const char *module);
const struct samp_symbol *samp_symtab_find_symbol(const struct samp_symtab *table,
                                                  uint64_t link_addr,
                                                  const struct samp_range *range);
/* The two together. */
const struct samp_symbol *samp_symtab_find_function(const struct samp_symtab *table,
                                                    uint64_t link_addr);
/* A variable without a size is found only by its start: what follows it may be a static
 * one, which no linker lists if it is inside a function. */
const struct samp_symbol *samp_symtab_find_variable(const struct samp_symtab *table,
                                                    uint64_t link_addr);
const struct samp_line *samp_symtab_find_line(const struct samp_symtab *table,
                                              uint64_t link_addr,
                                              const struct samp_range *range);

/* Whether anything in the link address's segment ends above it. */
bool samp_symtab_reaches(const struct samp_symtab *table, uint64_t link_addr);

#endif
