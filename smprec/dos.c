/* What the 16-bit and the 32-bit DOS target share. Each file uses only those above it. */

#include "dos_pc.c"

#include "dos_real.c"

#include "dos_wait.c"

#include "dos_rtc.c"

#include "dos_pit.c"

#include "dos_gaps.c"

#include "dos_idle.c"

#include "dos_int.c"

#include "dos_call.c"

#include "dos_file.c"

#include "dos_prob.c"

#include "dos_exe.c"

#include "dos_exit.c"

#include "dos_init.c"
