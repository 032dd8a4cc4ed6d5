/* What could go wrong between a DOS program and smprec; the argument chooses. */
#include "clock.h"
#include "smprec.h"

#include <conio.h>
#include <dos.h>
#include <i86.h>
#include <process.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __386__
#define int86 int386
#define AX w.ax
#define CX w.cx
#define DX w.dx
#else
#define AX x.ax
#define CX x.cx
#define DX x.dx
#endif
#define SECOND 1193182ul

static const char *choice = "";
static union REGS registers;
static volatile unsigned sink, zero;

static int chosen(const char *name)
{
    return !strcmp(choice, name);
}

void work(unsigned long time)
{
    unsigned long end = clock_now() + time;
    unsigned turn;

    while (clock_now() < end)
        for (turn = 0; turn < 2000; turn++)
            sink += turn;
}

/* Raises an interrupt in real mode. Returns ES:BX, as a pointer. */
static char __far *real_interrupt(unsigned vector, unsigned ax)
{
#ifdef __386__
    static unsigned short real[25]; /* as DPMI has the registers */

    memset(real, 0, sizeof real);
    real[14] = ax;
    memset(&registers, 0, sizeof registers);
    registers.x.eax = 0x300;
    registers.x.ebx = vector;
    registers.x.edi = (unsigned)real;
    int386(0x31, &registers, &registers);
    return (char *)(real[17] * 16 + real[8]);
#else
    static union REGPACK real;

    real.x.ax = ax;
    intr(vector, &real);
    return MK_FP(real.x.es, real.x.bx);
#endif
}

void read_files(void)
{
    static char buffer[8192];
    unsigned long end = clock_now() + SECOND / 2;
    static unsigned count; /* under -zu, the library's pointers miss the stack */
    static int file;

    while (clock_now() < end && !_dos_open("GAME.EXE", 0, &file)) {
        _dos_read(file, buffer, sizeof buffer, &count);
        _dos_close(file);
    }
}

/* The BIOS times this with the real-time clock. */
void wait_in_bios(unsigned long microseconds)
{
    registers.AX = 0x8600;
    registers.CX = (unsigned short)(microseconds >> 16);
    registers.DX = (unsigned short)microseconds;
    int86(0x15, &registers, &registers);
}

void keep_dos_busy(void)
{
    volatile char __far *calls_under_way = real_interrupt(0x21, 0x3400);

    ++*calls_under_way;
    work(3 * SECOND);
    --*calls_under_way;
    work(SECOND / 4);
}

static volatile unsigned own_ticks;

static void __interrupt __far on_own_clock()
{
    own_ticks++;
    outp(0x70, 0x0C);
    inp(0x71);
    outp(0xA0, 0x20);
    outp(0x20, 0x20);
}

/* As some sound libraries do. */
void use_own_clock(void)
{
    void(__interrupt __far * before)() = _dos_getvect(0x70);
    unsigned mask, control;

    work(SECOND / 8);
    _dos_setvect(0x70, on_own_clock);
    mask = inp(0xA1);
    outp(0x70, 0x0B);
    control = inp(0x71);
    outp(0x71, control | 0x40);
    outp(0xA1, mask & ~1);
    work(SECOND / 8);
    outp(0xA1, mask);
    outp(0x70, 0x0B);
    outp(0x71, control);
    _dos_setvect(0x70, before);
    printf("own ticks: %u\n", own_ticks);
}

static void(__interrupt __far *next_dos)();
static void(__interrupt __far *next_timer)();
static volatile unsigned in_handler, calls[2];

static void __interrupt __far on_dos()
{
    calls[in_handler]++;
    _chain_intr(next_dos);
}

/* Like many, this lets interrupts in and trusts to be done before its own comes again. */
static void __interrupt __far on_timer_too()
{
    unsigned turn;

    next_timer();
    in_handler = 1;
    _enable();
    for (turn = 0; turn < 15000; turn++)
        sink += turn;
    _disable();
    in_handler = 0;
}

void watch_dos(void)
{
    next_dos = _dos_getvect(0x21);
    next_timer = _dos_getvect(8);
    _dos_setvect(8, on_timer_too);
    _dos_setvect(0x21, on_dos);
    work(2 * SECOND);
    _dos_setvect(0x21, next_dos);
    _dos_setvect(8, next_timer);
    printf("calls: %u outside the handler, %u inside\n", calls[0], calls[1]);
}

static void run(void)
{
    if (chosen("files")) {
        read_files();
    } else if (chosen("wait")) {
        wait_in_bios(500000ul);
        work(SECOND / 4);
    } else if (chosen("busy")) {
        keep_dos_busy();
    } else if (chosen("handler")) {
        clock_handler_turns = 10000;
        work(SECOND);
    } else if (chosen("own-clock")) {
        use_own_clock();
    } else if (chosen("watch")) {
        watch_dos();
    } else if (chosen("child")) {
        printf("child %d\n", spawnl(P_WAIT, "STATE.EXE", "STATE", "40", "0", NULL));
        work(SECOND / 4);
    } else {
        work(chosen("long") || chosen("vanish") || chosen("fault") ? 2 * SECOND
                                                                   : SECOND / 8);
    }
}

/* The library's check of the stack makes this a fatal error. */
#pragma on(check_stack)
static void overflow(void)
{
    volatile char room[200];

    room[0] = 1;
    if (room[0])
        overflow();
    sink += room[0];
}
#pragma pop(check_stack)

static void on_signal(int number)
{
    exit(number);
}

static void end_behind_the_library(void)
{
    registers.AX = 0x4C00;
    int86(0x21, &registers, &registers);
}

static void leave(void)
{
    if (chosen("exit"))
        exit(3);
    if (chosen("_exit"))
        _exit(3);
    if (chosen("abort"))
        abort();
    if (chosen("overflow"))
        overflow();
    if (chosen("fault"))
        sink /= zero;
    if (chosen("caught"))
        signal(SIGINT, on_signal);
    /* DOSBox never looks for Ctrl-C, so this does what DOS would on finding it. */
    if (chosen("ctrl-c") || chosen("caught"))
        real_interrupt(0x23, 0);
    if (chosen("ctrl-c") || chosen("caught") || chosen("vanish"))
        end_behind_the_library();
}

int main(int argc, char **argv)
{
    unsigned long start;

    if (argc > 1)
        choice = argv[1];
    clock_start();
    smprec_mark("begin");
    start = clock_now();
    run();
    start = clock_now() - start;
    smprec_mark("end");
    clock_stop();
    printf("whole %lu\n", start);
    fflush(stdout);
    leave();
    return 0;
}
