/* Loops that wait and loops that work, each in a function that is named for its kind.
 * With LIBRARY, also those that need Watcom's library. */
#include "clock.h"
#include "smprec.h"

#include <conio.h>
#include <dos.h>
#include <time.h>

#define STATUS 0x3DA
#define RETRACE 8
#define SIZE 1000
#define ROUNDS 12

void halt(void);
#pragma aux halt = "hlt"
unsigned char key_status(void);
#pragma aux key_status = "mov ah, 0bh"                                                   \
                         "int 21h" __value[__al] __modify[__ah]

struct link {
    struct link *next;
};

static void(__interrupt __far *next_handler)();
volatile unsigned long ticks;
unsigned long last, frames;
volatile unsigned sink, count, mode = 1, other_mode;
char from[SIZE], to[SIZE];
struct link links[SIZE];

void __interrupt __far on_tick()
{
    ticks++;
    next_handler();
}

unsigned long get_ticks(void)
{
    return ticks;
}

unsigned in_retrace(void)
{
    return inp(STATUS) & RETRACE;
}

void wait_retrace(void)
{
    while (inp(STATUS) & RETRACE)
        continue;
    while (!(inp(STATUS) & RETRACE))
        continue;
}

void wait_helper(void)
{
    while (in_retrace())
        continue;
    while (!in_retrace())
        continue;
}

void wait_ticks(void)
{
    unsigned long end = ticks + 2;

    while (ticks < end)
        continue;
}

void wait_getter(void)
{
    unsigned long start = get_ticks(), now;

    do
        now = get_ticks();
    while (now - start < 2);
}

void wait_flag(void)
{
    unsigned long end = ticks + 2;
    int done = 0;

    while (!done)
        if (ticks >= end)
            done = 1;
}

void wait_halt(void)
{
    unsigned turn;

    for (turn = 0; turn < 2; turn++)
        halt();
}

void wait_key(void)
{
    unsigned long end = ticks + 2;

    while (!key_status() && ticks < end)
        continue;
}

void wait_or_draw(void)
{
    unsigned long end = frames + 2;

    last = ticks;
    while (frames < end)
        if (ticks != last) {
            last = ticks;
            to[(unsigned)frames++ % SIZE] = 1;
        }
}

#ifdef LIBRARY
void wait_clock(void)
{
    clock_t end = clock() + 1;

    while (clock() < end)
        continue;
}

void wait_kbhit(void)
{
    unsigned long end = ticks + 2;

    while (!kbhit() && ticks < end)
        continue;
}

void wait_delay(void)
{
    delay(60);
}
#endif

void work_count(void)
{
    unsigned long end = ticks + 2;
    unsigned turns = 0;

    while (get_ticks() < end)
        turns++;
    sink = turns;
}

void work_timeout(void)
{
    unsigned left = 10000;

    while ((in_retrace() | 1) && --left)
        continue;
}

void work_search(void)
{
    const char *at = from;
    struct link *link = links;

    while (*at)
        at++;
    while (link->next)
        link = link->next;
    sink = (unsigned)(at - from) + (unsigned)(link - links);
}

void work_copy(void)
{
    unsigned i;

    for (i = 0; i < SIZE; i++)
        to[i] = from[i];
}

void work_palette(void)
{
    unsigned long end = ticks + 2;

    while (ticks < end)
        outp(0x3C9, 0);
}

void work_result(void)
{
    unsigned long end = ticks + 2;

    while (ticks < end)
        sink = mode * 77 + other_mode;
}

/* Its loop could go round without doing anything, but nothing polled decides that. */
void work_modes(void)
{
    for (count = 0; count < SIZE;) {
        if (mode)
            count++;
        if (other_mode)
            count += 2;
    }
}

void work_and_wait(void)
{
    unsigned long end = ticks + 2;
    unsigned i;

    for (i = 0; i < 30000; i++)
        sink += i;
    while (ticks < end)
        continue;
}

static const struct {
    void (*run)(void);
    unsigned times;
} parts[] = {
#ifdef LIBRARY
    {wait_clock, 1},   {wait_kbhit, 1},   {wait_delay, 1},
#endif
    {wait_retrace, 1}, {wait_helper, 1},  {wait_ticks, 1},   {wait_getter, 1},
    {wait_flag, 1},    {wait_halt, 1},    {wait_key, 1},     {wait_or_draw, 1},
    {work_count, 1},   {work_timeout, 1}, {work_search, 30}, {work_copy, 30},
    {work_palette, 1}, {work_result, 1},  {work_modes, 30},  {work_and_wait, 1}};

int main(void)
{
    unsigned round, part, i;

    for (i = 0; i + 1 < SIZE; i++) {
        from[i] = 1;
        links[i].next = &links[i + 1];
    }
    clock_start();
    next_handler = _dos_getvect(8);
    _dos_setvect(8, on_tick);
    for (round = 0; round < ROUNDS; round++) {
        smprec_mark("frame");
        for (part = 0; part < sizeof parts / sizeof *parts; part++)
            for (i = 0; i < parts[part].times; i++)
                parts[part].run();
    }
    _dos_setvect(8, next_handler);
    clock_stop();
    return 0;
}
