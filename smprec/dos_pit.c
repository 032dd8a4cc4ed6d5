/* Channel 2 of the timer chip, the speaker's, which leaves the system's time alone. */

#define TIMER_HERTZ 1193182UL
#define TIMER_COUNT_PORT 0x42
#define TIMER_COMMAND_PORT 0x43
#define TIMER_LATCH_STATUS 0xE8
#define TIMER_MODE_BITS 0x3F
#define TIMER_COUNT_DOWN 0xB0
#define TIMER_BEEP 0xB6
#define TIMER_BEEP_COUNT 1331 /* as the BIOS leaves it */

#define SPEAKER_PORT 0x61
#define SPEAKER_GATE 1 /* lets channel 2 count */
#define SPEAKER_ON 2
#define SPEAKER_WRITABLE_BITS 0x0F

/* Returns the count, which runs down. */
smprec_u16 timer_read(void);

/* clang-format off */
#pragma aux timer_read = "mov al,80h" "out 43h,al" "in al,42h" "mov ah,al" \
    "in al,42h" "xchg al,ah" value [ax] modify exact [ax];
/* clang-format on */

/* `gate` is SPEAKER_GATE or 0. */
static void timer_set(unsigned char mode, unsigned count, unsigned char gate)
{
    dos_out(SPEAKER_PORT,
            (dos_in(SPEAKER_PORT) & SPEAKER_WRITABLE_BITS & ~SPEAKER_GATE) | gate);
    dos_out(TIMER_COMMAND_PORT, mode);
    dos_out(TIMER_COUNT_PORT, (unsigned char)count);
    dos_out(TIMER_COUNT_PORT, (unsigned char)(count >> 8));
}
