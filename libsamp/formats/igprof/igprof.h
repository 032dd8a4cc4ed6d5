/* IgProf dumps have no escapes, yet a name must not hold ")" and should not hold some
 * other things. We write look-alikes in their place, and change them back on reading. */
#ifndef SAMP_FORMATS_IGPROF_IGPROF_H
#define SAMP_FORMATS_IGPROF_IGPROF_H

#include "base/run_text.h"
#include "formats/common/labels.h"

/* Between the program's name and a remark on its runs */
#define SAMP_IGPROF_REMARK " # "

#define SAMP_IGPROF_START "P=("

/* The start of the rate that is written where the profile has none, since igprof-analyse
 * needs one. No true rate is spelled like this, so the reader can tell. */
#define SAMP_IGPROF_NOMINAL "1.0e-"

samp_clean_fn samp_igprof_disguise;

/* Adds `text` with the true characters. */
void samp_igprof_reveal(struct samp_buffer *out, struct samp_span text);

/* Takes the remark on runs off the end of the program's name. False if there is none. */
bool samp_igprof_take_runs(struct samp_span *program, struct samp_run_count *count,
                           struct samp_span *ids);

#endif
