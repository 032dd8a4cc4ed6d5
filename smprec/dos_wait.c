/* The BIOS times its waits (INT 15h, functions 83h and 86h) with the interrupt that
 * smprec has taken. It stops the clock when one is cancelled, and SeaBIOS loses count of
 * the clock's users when another handler ends one. So the BIOS never sees them: on_wait
 * of dos_real.c serves both functions, and smprec's ticks count them down. */

#define BIOS_WAIT_VECTOR 0x15
#define BIOS_WAIT_TARGET DOS_LONG(0x40, 0x98)
#define BIOS_WAIT_MICROSECONDS DOS_LONG(0x40, 0x9C)
#define BIOS_WAIT_ACTIVE DOS_BYTE(0x40, 0xA0)

#define DOS_WAIT_IS_ACTIVE() (BIOS_WAIT_ACTIVE & 1)

/* `clock_handler` is what the clock's real-mode vector holds, and `period` is in
 * microseconds. Interrupts must be off. */
static void dos_hook_waits(unsigned long clock_handler, unsigned long period)
{
    REAL_BLOCK->period = period;
    REAL_BLOCK->clock_segment = (smprec_u16)(clock_handler >> 16);
    REAL_BLOCK->next_bios = dos_hook(BIOS_WAIT_VECTOR, REAL_ROUTINE(on_wait));
}

/* Does the work of the BIOS's handler. on_tick of dos_real.c does so in real mode. */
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
