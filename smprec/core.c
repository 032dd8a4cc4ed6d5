/* The portable core: everything that core.h offers to a target. */

#include <string.h>

#include "smprec.h"

#include "core.h"

/* Each of these uses only those above it. */
#include "settings.c"

#include "checksum.c"

#include "queue.c"

#include "samples.c"

#ifdef SMPREC_MAX_CANDIDATES
#include "calls.c"

#include "cands.c"
#endif

#ifdef SMPREC_HAS_BUDGET
#include "budget.c"
#endif

#include "marks.c"

#include "file.c"
