/* smprec: add this one file to a program, and each run of GAME.EXE leaves GAME.SMP.
 * The files beside it are included from here, and are not compiled by themselves.
 * See smprec(3). */

#ifdef __WATCOMC__
/* Most of this runs on a stack that the run-time library does not know. */
#pragma off(check_stack)
#endif

/* Each target comes before the core, so that the compiler lets it use only what core.h
 * declares. DOS is known by exclusion, as -bcl=dos4g defines only the extender's name. */
#if defined(_WIN64)
#include "win64.c"
#elif defined(_WIN32) || defined(__NT__)
#include "win32.c"

#include "core.c"
#elif !defined(__WATCOMC__) || defined(__LINUX__) || defined(__OS2__) ||                 \
    defined(__WINDOWS__) || defined(__QNX__) || defined(__NETWARE__)
#error smprec records Win32 programs, and DOS programs that Watcom compiles with -bt=dos
#elif defined(__386__)
#include "dos32.c"

#include "core.c"
#else
#include "dos16.c"

#include "core.c"
#endif
