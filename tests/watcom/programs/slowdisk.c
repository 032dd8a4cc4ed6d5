/* Stays resident, and makes each transfer of the hard disk take some 450,000
 * instructions, with interrupts on. */
#include <dos.h>
#include <i86.h>

static void(__interrupt __far *bios)(void);

void dawdle(void);
#pragma aux dawdle = "sti"                                                               \
                     "mov dx,9"                                                          \
                     "outer: mov cx,50000"                                               \
                     "inner: loop inner"                                                 \
                     "dec dx"                                                            \
                     "jnz outer"                                                         \
                     "cli" modify exact[cx dx];

static void __interrupt __far on_disk(union INTPACK registers)
{
    if (registers.h.dl >= 0x80 && (registers.h.ah & 0xBE) == 2)
        dawdle();
    _chain_intr(bios);
}

int main(void)
{
    bios = _dos_getvect(0x13);
    _dos_setvect(0x13, on_disk);
    _dos_keep(0, 0x800);
    return 0;
}
