/* Writes a 32-bit program's samples, and decides when that is safe. */

#define WRITER_MAX_WAIT_TICKS 16

/* Stands for the call under way while smprec writes: that time is no function's. */
static const struct service_call writer_own_call = {0, 0, DOS_VECTOR};

static void writer_write_if_safe(void)
{
    const struct service_call *call = service_call;

    if (call == &writer_own_call || !dos_is_idle())
        return;
    service_call = &writer_own_call;
    entry_run_interruptibly(smprec_write_out);
    service_call = call;
}

/* Some extenders run the program's interrupt handlers on its own stack. One that has let
 * interrupts in may not survive being held up by a disk, so a write waits while there is
 * an interrupt's frame near; but not for long, as that may be a dead one. */
static int writer_should_wait(const unsigned *stack)
{
    static unsigned waited;

    if (SCAN_IS_ON_STACK(stack) && scan_sees_interrupt(stack, entry_code_selector) &&
        ++waited < WRITER_MAX_WAIT_TICKS)
        return 1;
    waited = 0;
    return 0;
}

static void smprec_make_room(void)
{
    unsigned flags = dos_disable_interrupts();
    int is_safe = (flags & DOS_INTERRUPT_FLAG) && !service_call && dos_is_idle();

    dos_restore_interrupts(flags);
    if (is_safe)
        smprec_write_out();
}
