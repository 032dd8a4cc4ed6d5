/* The words for a list of runs, in formats that have no place for one but a remark. Files
 * in users' hands hold these words, so they must never change. */
#ifndef SAMP_BASE_RUN_TEXT_H
#define SAMP_BASE_RUN_TEXT_H

#include "base/buffer.h"
#include "base/run_list.h"
#include "base/span.h"

/* "sum of 3 runs", or "sum of 3 runs, 1 empty". */
void samp_run_count_write(struct samp_buffer *text, struct samp_run_count count);

/* False, and changes nothing, for any other text. */
bool samp_run_count_read(struct samp_span text, struct samp_run_count *count);

/* "run-ids:" and the ids of the latest runs in hex, with commas between them. A run
 * that is in any doubt is listed even with an id of 0, and has "/STATUS/FLAGS/LOST" after
 * that; smp(5) explains them. Adds nothing if there is no run to list. */
void samp_run_ids_write(struct samp_buffer *text, const samp_run_list *runs);

bool samp_runs_have_ids(const samp_run_list *runs);
bool samp_is_run_ids(struct samp_span text);

/* samp_runs_add_pool(), with the ids in such a text, which may be empty. */
samp_status samp_runs_read(samp_run_list *runs, struct samp_run_count count,
                           struct samp_span ids, samp_error *err);

/* The count, and after a blank the ids, as one remark. Adds nothing for a single run
 * without an id. */
void samp_run_remark_write(struct samp_buffer *text, const samp_run_list *runs);

/* Takes such a remark apart. False for any other text. */
bool samp_run_remark_read(struct samp_span text, struct samp_run_count *count,
                          struct samp_span *ids);

#endif
