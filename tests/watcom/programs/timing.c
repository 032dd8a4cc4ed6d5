/* Ways to keep ticks from smprec; the argument chooses. It prints true times in the timer
 * chip's counts. */
#include <conio.h>
#include <dos.h>
#include <i86.h>
#include <stdio.h>
#include <string.h>

#include "smprec.h"

#define DIVISOR 11932u /* 100 Hz */

static void(__interrupt __far *bios_handler)();
static volatile unsigned long elapsed, mixing;
static volatile unsigned mix_counts, sink;

static unsigned since_timer(void)
{
    unsigned left;

    outp(0x43, 0);
    left = inp(0x40);
    return DIVISOR - (left | inp(0x40) << 8);
}

/* Works with interrupts off. */
void __interrupt __far on_timer()
{
    unsigned long before = elapsed;
    unsigned start = since_timer();

    while (since_timer() < mix_counts)
        continue;
    mixing += since_timer() - start;
    elapsed += DIVISOR;
    if (elapsed >> 16 != before >> 16)
        bios_handler();
    else
        outp(0x20, 0x20);
}

void __interrupt __far on_clock()
{
    outp(0x70, 0x0C);
    inp(0x71);
    outp(0xA0, 0x20);
    outp(0x20, 0x20);
}

void draw(unsigned hundredths)
{
    unsigned long end = elapsed + hundredths * (unsigned long)DIVISOR;

    while (elapsed < end)
        sink++;
}

void critical(void)
{
    _disable();
    while (since_timer() < DIVISOR / 2)
        continue;
    _enable();
}

static void set_timer(unsigned mode, unsigned divisor)
{
    outp(0x43, mode);
    outp(0x40, divisor & 0xFF);
    outp(0x40, divisor >> 8);
}

#ifdef __386__
void dpmi_get(unsigned vector, unsigned *handler);
void dpmi_set(unsigned vector, unsigned selector, unsigned offset);

/* clang-format off */
#pragma aux dpmi_get = "mov eax,204h" "int 31h" "mov [esi],edx" "mov [esi+4],cx" \
    parm [ebx] [esi] modify [eax ecx edx];
#pragma aux dpmi_set = "mov eax,205h" "int 31h" parm [ebx] [ecx] [edx] modify [eax];
/* clang-format on */

static int uses_dpmi;
#endif

typedef void(__interrupt __far *handler)();

static handler timer_vector(void)
{
#ifdef __386__
    unsigned address[2] = {0, 0};

    if (uses_dpmi) {
        dpmi_get(8, address);
        return (handler)MK_FP(address[1], address[0]);
    }
#endif
    return _dos_getvect(8);
}

static void set_timer_vector(handler next)
{
#ifdef __386__
    if (uses_dpmi) {
        dpmi_set(8, FP_SEG(next), FP_OFF(next));
        return;
    }
#endif
    _dos_setvect(8, next);
}

static void play(const char *choice)
{
    unsigned i, mask = inp(0xA1);

    if (strstr(choice, "speaker")) {
        outp(0x43, 0xB6);
        outp(0x42, 0);
        outp(0x42, 4);
    }
    if (strstr(choice, "quiet"))
        outp(0x61, inp(0x61) & 0x0C);
    if (strstr(choice, "mixer"))
        mix_counts = DIVISOR * 2 / 5;
    draw(50);
    if (strstr(choice, "rate")) {
        _disable();
        outp(0x70, 0x0A);
        outp(0x71, 0x25);
        _enable();
    }
    if (strstr(choice, "mask") || strstr(choice, "stop")) {
        outp(0xA1, mask | 1);
        draw(100);
        if (strstr(choice, "mask"))
            outp(0xA1, mask);
    } else if (strstr(choice, "borrow")) {
        void(__interrupt __far * owner)() = _dos_getvect(0x70);

        _dos_setvect(0x70, on_clock);
        draw(100);
        _dos_setvect(0x70, owner);
    } else if (strstr(choice, "critical")) {
        for (i = 0; i < 100; i++) {
            critical();
            draw(1);
        }
    } else {
        draw(100);
    }
    draw(50);
}

int main(int argc, char **argv)
{
    unsigned long start;

#ifdef __386__
    uses_dpmi = strstr(argv[argc - 1], "dpmi") != NULL;
#endif
    bios_handler = timer_vector();
    set_timer(0x34, DIVISOR);
    set_timer_vector(on_timer);
    draw(2);
    start = elapsed;
    smprec_mark("begin");
    play(argv[argc - 1]);
    smprec_mark("end");
    printf("whole %lu\nmixing %lu\n", elapsed - start, mixing);
    if (timer_vector() == on_timer)
        puts("the vector is mine");
    set_timer(0x36, 0);
    set_timer_vector(bios_handler);
    return 0;
}
