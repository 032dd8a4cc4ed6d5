/* smprec for 16-bit DOS, in any memory model. */

#include <dos.h>
#include <i86.h>

/* These are the run-time library's. */
extern unsigned __near _STACKLOW, __near _STACKTOP;
extern char *__near _LpPgmName;
extern void __far dos16_entry(void);
#pragma aux dos16_entry "_cstart_";

#define BREAK_VECTOR 0x23
#define DOS_TERMINATE 0x4C
#define PREFIX_PARAGRAPHS 0x10
#define PREFIX_ENVIRONMENT 0x2C
#define OVERLAY_TABLE_VERSION 3

/* Each of these uses only those above it. */
#include "dos_pc.c"

#include "dos_rtc.c"

#include "dos_call.c"

#include "dos_file.c"

#include "dos_exe.c"

#include "dos_exit.c"

#include "d16_scan.c"

#include "d16_tick.c"

#include "d16_intr.c"

const unsigned char __far *dos16_get_in_dos_flag(void);
unsigned dos16_get_ss(void);

/* clang-format off */
#pragma aux dos16_get_in_dos_flag = "mov ah,34h" "int 21h" value [es bx] modify [ax];
#pragma aux dos16_get_ss = "mov ax,ss" value [ax] modify exact [ax];
/* clang-format on */

static unsigned char __near dos16_rescue[DOS_RESCUE_SIZE];
static unsigned long __near dos16_on_clock;
static void(__interrupt __far *__near dos16_next_break)();
static void(__interrupt __far *__near dos16_next_dos)();

/* The linker puts an overlay table behind the root's code. It starts with its version and
 * the address of the library's start-up code. */
static int dos16_has_overlays(void)
{
    unsigned segment = stack.first_segment, word;

    for (; stack_is_code(segment); segment++) {
        const unsigned __far *table = DOS_MEMORY(segment, 0);

        for (word = 0; word < 8; word++, table++)
            if (table[0] == OVERLAY_TABLE_VERSION && table[1] == FP_OFF(dos16_entry) &&
                (table[2] == FP_SEG(dos16_entry) ||
                 table[2] == FP_SEG(dos16_entry) - stack.first_segment))
                return 1;
    }
    return 0;
}

static const char *dos16_obstacle(void)
{
    if (ticks.stack_segment == ticks.process)
        return "the program is a .COM file";
    if (dos16_has_overlays())
        return "the program has overlays, which only wsample can follow";
    return dos_clock_obstacle();
}

static int dos16_has_clock(void)
{
    unsigned flags = dos_disable_interrupts();
    int is_periodic = dos_clock_read(CLOCK_CONTROL_REGISTER) & CLOCK_PERIODIC;

    dos_restore_interrupts(flags);
    return is_periodic && DOS_LONG(0, CLOCK_VECTOR * 4) == dos16_on_clock;
}

static void dos16_end_recording(void)
{
    int had_clock;

    if (!dos_clock.running)
        return;
    had_clock = dos16_has_clock();
    if (!had_clock)
        smprec_ending.flags |= SMPREC_CUT_SHORT;
    dos_restore_machine();
    smprec_writing();
    smprec_end_block(&stack_track);
    smprec_close();
    if (!had_clock)
        say("the program took the real-time clock; ", settings_path, " ends there");
}

/* And not a program that this one has started. */
static int dos16_is_our_turn(void)
{
    return dos16_get_ss() == ticks.stack_segment &&
           dos_current_process() == ticks.process;
}

static void __interrupt __far dos16_on_break()
{
    if (dos16_is_our_turn()) {
        smprec_ending.flags |= SMPREC_INTERRUPTED;
        dos16_end_recording();
    }
    _chain_intr(dos16_next_break);
}

/* Hooked only while the library shuts down, so that other calls to DOS cost nothing. */
static void __interrupt __far dos16_on_dos(union INTPACK registers)
{
    if (registers.h.ah == DOS_TERMINATE && dos16_is_our_turn()) {
        smprec_set_status(registers.h.al);
        dos16_end_recording();
    }
    _chain_intr(dos16_next_dos);
}

static void dos16_arm_rescue(void)
{
    dos_rescue_arm(ticks.process, ticks.stack_segment,
                   (unsigned)(void __near *)dos16_rescue);
}

/* All code lies between the prefix and the far data. The stack is at DGROUP's top. */
static void dos16_find_program(void)
{
    ticks.process = dos_current_process();
    ticks.stack_segment = dos16_get_ss();
    ticks.stack_bottom = _STACKLOW;
    stack_track.thread = 1;
    stack.top = (stack_word)_STACKTOP;
    stack.first_segment = ticks.process + PREFIX_PARAGRAPHS;
    stack.segment_count = FP_SEG(queue_ring) - stack.first_segment;
    samples_form.stack_top = _STACKTOP;
    samples_form.code_paragraphs = stack.segment_count;
    stack.allowance = STACK_MOST_BYTES_SAVED;
    dos_busy_flags = dos16_get_in_dos_flag() - 1;
}

static void dos16_start_recording(void)
{
    smprec_u32 time_stamp = dos_time_stamp(_LpPgmName);
    smprec_u32 entry =
        (FP_SEG(dos16_entry) - stack.first_segment) * 16UL + FP_OFF(dos16_entry);
    const struct smprec_checksum *sum =
        exe_checksum(_LpPgmName, entry, stack_track.entries);
    unsigned flags = dos_disable_interrupts();

    smprec_add_image(_LpPgmName, time_stamp, sum);
    smprec_add_mapping(0, stack.first_segment, 0);
    dos_hook(CLOCK_VECTOR, dos16_on_clock = handler_code());
    dos16_next_break = (void(__interrupt __far *)())dos_hook(
        BREAK_VECTOR, (unsigned long)dos16_on_break);
    dos_clock_start(smprec_rate);
    dos16_arm_rescue();
    dos_restore_interrupts(flags);
}

/* getenv() would cost over 1 KiB of code, and a copy of the environment on the heap. The
 * value goes where a near pointer reaches it, and no sample is yet. */
static const char *dos16_setting(void)
{
    static const char name[] = "SMPREC=";
    const unsigned __far *segment = DOS_MEMORY(ticks.process, PREFIX_ENVIRONMENT);
    const char __far *item = DOS_MEMORY(*segment, 0);
    char *value = (char *)stack_track.entries;
    unsigned i;

    while (*item && _fmemcmp(item, name, sizeof name - 1) != 0)
        item += _fstrlen(item) + 1;
    if (!*item)
        return NULL;
    item += sizeof name - 1;
    for (i = 0; item[i] && i < SMPREC_BLOCK_BYTES - 1; i++)
        value[i] = item[i];
    return value;
}

static void dos_program_starts(void)
{
    const char *obstacle;

    dos16_find_program();
    if (!smprec_configure(dos16_setting(), _LpPgmName))
        return;
    obstacle = dos16_obstacle();
    if (obstacle)
        smprec_refuse(obstacle);
    else if (smprec_open())
        dos16_start_recording();
}

static void dos_library_ends(void)
{
    unsigned flags = dos_disable_interrupts();

    if (dos_clock.running && !dos16_next_dos) {
        dos16_next_dos = (void(__interrupt __far *)())dos_hook(
            DOS_VECTOR, (unsigned long)dos16_on_dos);
        dos16_arm_rescue();
    }
    dos_restore_interrupts(flags);
}
