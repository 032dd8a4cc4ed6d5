/* smprec for 32-bit DOS, under DOS/4GW and the extenders that stand in for it. */

#include <stddef.h>
#include <stdlib.h>

/* These are the run-time library's. */
extern unsigned _STACKLOW, _STACKTOP;
extern char *_LpPgmName;
extern char _Extender, _ExtenderSubtype;
extern char dos32_first_code; /* within the first 16 bytes of the program's code */
#pragma aux dos32_first_code "___begtext";
extern char dos32_entry;
#pragma aux dos32_entry "_cstart_";

#define EXTENDER_DOS4G 1
#define EXTENDER_ZERO_BASED 0

/* These run every period, and the gate has saved the registers already. */
/* clang-format off */
#pragma aux gate_handle modify [eax ebx ecx edx esi edi];
#pragma aux ticks_on_clock modify [eax ebx ecx edx esi edi];
#pragma aux ticks_add_inside parm [eax] modify [eax ebx ecx edx esi edi];
#pragma aux scan_stack parm [eax] [edx] [ebx] modify [eax ebx ecx edx esi edi];
#pragma aux scan_join_known parm [eax] [edx] [ebx] [ecx] modify [eax ebx ecx edx esi edi];
/* clang-format on */

/* Each of these uses only those above it. */
#include "dos_pc.c"

#include "dos_rtc.c"

#include "dos_call.c"

#include "dos_file.c"

#include "dos_exe.c"

#include "dos_exit.c"

#include "d32_real.c"

#include "d32_gate.c"

#include "d32_scan.c"

#include "d32_tick.c"

/* The linker puts a class whose name ends in CODE behind all of class CODE. */
#pragma code_seg("SMPREC_END", "SMPREC_CODE")
void smprec_end_of_code(void)
{
}
#pragma code_seg()

static const char *dos32_obstacle(void)
{
    if (gate_get_cs() & 3)
        return "the program runs at ring 3, as under Windows or another DPMI host";
    if (_Extender != EXTENDER_DOS4G || _ExtenderSubtype != EXTENDER_ZERO_BASED)
        return "the extender is not DOS/4GW, DOS/32A or PMODE/W";
    return dos_clock_obstacle();
}

static void dos32_start_recording(void)
{
    unsigned code_start = (unsigned)&dos32_first_code & ~15U;
    smprec_u32 time_stamp = dos_time_stamp(_LpPgmName);
    const struct smprec_checksum *sum = exe_checksum(
        _LpPgmName, (unsigned)&dos32_entry - code_start, ticks_track.entries);
    unsigned flags = dos_disable_interrupts();

    smprec_add_image(_LpPgmName, time_stamp, sum);
    smprec_add_mapping(1, gate_get_cs(), code_start);
    scan_prepare(gate_get_cs(), code_start, (unsigned)smprec_end_of_code);
    ticks_track.thread = 1;
    gate_install(&real.block->ticks);
    dos_clock_start(smprec_rate);
    real_hook();
    dos_restore_interrupts(flags);
}

static void dos_program_starts(void)
{
    const char *obstacle;

    if (!smprec_configure(getenv("SMPREC"), _LpPgmName))
        return;
    obstacle = dos32_obstacle();
    if (obstacle)
        smprec_refuse(obstacle);
    else if (!real_prepare())
        smprec_refuse("there is no free memory below 640 KiB");
    else if (smprec_open())
        dos32_start_recording();
    else
        real_release();
}

/* Gives the machine back. The file stays open. */
static void dos32_stop_recording(void)
{
    unsigned flags = dos_disable_interrupts();

    if (dos_clock.running) {
        dos_restore_machine();
        ticks_flush();
        gate_remove();
        smprec_sampling = 0;
    }
    dos_restore_interrupts(flags);
}

static int dos32_clock_was_taken;

/* DOS frees the real-mode memory. */
static void dos32_end_recording(void)
{
    dos32_stop_recording();
    if (dos32_clock_was_taken)
        smprec_ending.flags |= SMPREC_CUT_SHORT;
    smprec_close();
    if (dos32_clock_was_taken)
        say("the program took the real-time clock; ", settings_path, " ends there");
    dos32_clock_was_taken = 0;
}

static void dos_library_ends(void)
{
    if (!dos_clock.running || !gate_watches_dos())
        dos32_end_recording();
}

/* Whether the call out sets the clock's vector, through DOS or DPMI. */
static int dos32_call_takes_clock(void)
{
    unsigned function = gate_eax & 0xFFFF;

    if (gate_call->vector == DOS_VECTOR)
        return function == (0x2500 | CLOCK_VECTOR);
    return gate_call->vector == DPMI_VECTOR && (function == 0x201 || function == 0x205) &&
           (gate_ebx & 0xFF) == CLOCK_VECTOR;
}

/* A Ctrl-C may be meant for a program that this one has started. */
static void dos32_on_break(void)
{
    if (real_current_process() == real.process) {
        smprec_ending.flags |= SMPREC_INTERRUPTED;
        dos32_end_recording();
    }
}

static unsigned char dos32_status;

static void dos32_on_ending(void)
{
    if (real_current_process() == real.process) {
        smprec_set_status(dos32_status);
        dos32_end_recording();
    }
}

static void gate_handle(void)
{
    unsigned reason = gate_reason;

    gate_reason = GATE_TICK;
    if (reason == GATE_TICK) {
        ticks_on_clock();
    } else if (reason == GATE_RETURNED) {
        ticks_collect(1);
    } else if (reason == GATE_ENDING) {
        dos32_status = (unsigned char)gate_eax;
        gate_run_interruptibly(dos32_on_ending);
    } else if (reason == GATE_BREAK) {
        gate_run_interruptibly(dos32_on_break);
    } else if (dos32_call_takes_clock()) {
        dos32_clock_was_taken = 1;
        dos32_stop_recording();
    }
}
