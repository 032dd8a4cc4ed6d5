/* The BIOS times its waits (INT 15h, functions 83h and 86h) with the interrupt that
 * smprec has taken, so smprec must count them down. dos_real.c does the same in real
 * mode. */

#define BIOS_WAIT_TARGET DOS_LONG(0x40, 0x98)
#define BIOS_WAIT_MICROSECONDS DOS_LONG(0x40, 0x9C)
#define BIOS_WAIT_ACTIVE DOS_BYTE(0x40, 0xA0)

#define DOS_WAIT_IS_ACTIVE() (BIOS_WAIT_ACTIVE & 1)

/* Does the work of the BIOS's handler, which would stop the clock when a wait ends. */
static void dos_wait_count_down(unsigned long microseconds)
{
    unsigned long target = BIOS_WAIT_TARGET;

    if (BIOS_WAIT_MICROSECONDS > microseconds) {
        BIOS_WAIT_MICROSECONDS -= microseconds;
        return;
    }
    BIOS_WAIT_MICROSECONDS = 0;
    BIOS_WAIT_ACTIVE = 0;
    DOS_BYTE(target >> 16, target & 0xFFFF) |= 0x80;
}
