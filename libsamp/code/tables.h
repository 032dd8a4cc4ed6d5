/* Tables of addresses in code: those of a switch, or of the ways into an unrolled loop.
 */
#ifndef SAMP_CODE_TABLES_H
#define SAMP_CODE_TABLES_H

#include "code/idioms.h"

/* Where an entry leads, or SAMP_NO_ADDR if that is not into code. `user` is the link
 * address of an instruction that reads the table. */
uint64_t samp_table_entry(const struct samp_code *code, const struct samp_switch *table,
                          uint32_t number, uint64_t user);

/* Counts the entries of a table that no instruction bounds: it reaches as far as its
 * relocations, or up to the next table that something refers to. Stores 0 if there are no
 * relocations to go by. False when memory runs out. */
bool samp_measure_table(struct samp_code *code, const struct samp_switch *table,
                        uint32_t *count);

#endif
