/* Reading a table of addresses, and finding where it ends. */
#include "code/tables.h"

#include "code/segments.h"

enum {
    /* A table with more entries than this is likely to lead into an unrolled loop, whose
     * steps lie close together. */
    LONG_TABLE = 16
};

static bool is_in_code(const struct samp_exe *exe, uint64_t link_addr)
{
    const struct samp_exe_section *section = samp_exe_section(exe, link_addr);

    return section && section->is_code;
}

uint64_t samp_table_entry(const struct samp_code *code, const struct samp_switch *table,
                          uint32_t number, uint64_t user)
{
    uint64_t at = table->entries + (uint64_t)number * table->width;
    const struct samp_relocation *relocation = samp_exe_relocation(code->exe, at);
    struct samp_cursor bytes = samp_exe_bytes(code->exe, at);
    uint32_t offset = (uint32_t)samp_take_le(&bytes, table->width) + table->bias;

    if (bytes.overrun ||
        (!relocation && !table->bias && table->width == 4 && code->relocates_offsets))
        return SAMP_NO_ADDR;

    uint64_t link_addr =
        relocation ? relocation->target : samp_code_offset(code, user, offset);

    return is_in_code(code->exe, link_addr) ? link_addr : SAMP_NO_ADDR;
}

static bool points_at_code(const struct samp_exe *exe, uint64_t at)
{
    const struct samp_relocation *relocation = samp_exe_relocation(exe, at);

    return relocation && relocation->kind == SAMP_RELOCATES_OFFSET &&
           is_in_code(exe, relocation->target);
}

/* Lists the addresses that relocations point at and that hold a pointer to code. The list
 * always ends with SAMP_NO_ADDR, so an empty list means that it has not been made yet. */
static bool list_table_starts(struct samp_code *code)
{
    const struct samp_exe *exe = code->exe;
    bool good = true;

    for (size_t i = 0; good && i < exe->relocations.count; i++)
        if (points_at_code(exe, exe->relocations.at[i].target))
            good = SAMP_PUSH(&code->table_starts, exe->relocations.at[i].target);
    SAMP_SORT(&code->table_starts, samp_by_key);
    if (good && SAMP_PUSH(&code->table_starts, SAMP_NO_ADDR))
        return true;
    code->table_starts.count = 0;
    return false;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* Whether the last of `count` entries is really the first of the next table, which code
 * may refer to only by its second entry. Such an entry leads much closer to the next
 * table's targets than to this one's. */
static bool last_is_of_next(const struct samp_code *code, const struct samp_switch *table,
                            uint32_t count)
{
    uint64_t to[3];

    for (uint32_t i = 0; i < SAMP_COUNT(to); i++)
        to[i] = samp_table_entry(code, table, count - 2 + i, table->entries);
    return distance(to[1], to[2]) < distance(to[1], to[0]) / 4;
}

bool samp_measure_table(struct samp_code *code, const struct samp_switch *table,
                        uint32_t *count)
{
    *count = 0;
    if (table->bias || !points_at_code(code->exe, table->entries))
        return true;
    if (!code->table_starts.count && !list_table_starts(code))
        return false;

    /* The table ends where the next one starts. Code may read both [table] and [table+4],
     * so a reference to the second entry is not taken for the start of another table. */
    size_t next = SAMP_RANK(&code->table_starts, table->entries + table->width);

    for (uint64_t at = table->entries; at < code->table_starts.at[next] && code->effort &&
                                       points_at_code(code->exe, at);
         at += table->width) {
        code->effort--;
        ++*count;
    }
    if (*count > LONG_TABLE &&
        table->entries + (uint64_t)*count * table->width == code->table_starts.at[next] &&
        last_is_of_next(code, table, *count))
        --*count;
    return true;
}
