/* The moments at which an interrupt handler may call DOS. */

/* DOS's critical-error flag, and behind it its count of calls under way. The target
 * sets this to one less than the address that function 34h gives. */
static const volatile unsigned char DOS_FAR *dos_busy_flags;

/* Whether an interrupt handler, having acknowledged its own interrupt, may call DOS:
 * neither DOS nor another device's handler was interrupted. The BIOS may have been, so
 * the caller must also know that the interrupted code is the program's. */
static int dos_is_idle(void)
{
    unsigned char in_service;

    if (dos_busy_flags[0] || dos_busy_flags[1])
        return 0;
    dos_out(PIC_MASTER, PIC_READ_IN_SERVICE);
    in_service = dos_in(PIC_MASTER);
    dos_out(PIC_MASTER, PIC_READ_REQUESTS);
    return in_service == 0;
}
