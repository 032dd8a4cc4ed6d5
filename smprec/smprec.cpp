/* smprec for a C++ program: add this file in place of smprec.c. wcl and wcl386 give every
 * file all options, and their C compiler rejects those of C++, such as -xs. */

/* The library's headers declare things that must not have C's linkage. */
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#ifdef __WATCOMC__
/* C narrows integers without a cast, which the C++ compiler warns of. */
#pragma disable_message(389, 716)
#endif

extern "C" {
#include "smprec.c"
}
