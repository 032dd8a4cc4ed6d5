/* Writes a 32-bit program's samples, and decides when that is safe. */

#define WRITER_MAX_WAIT_TICKS 16

/* Stands for the service call under way while smprec writes, so that a tick during the
 * write starts no other. */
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

/* Whether to put a write off. Some extenders run the program's interrupt handlers on the
 * program's stack. A handler that has let interrupts in may not survive being held up by
 * a disk, so a write waits while an interrupt's frame is near the stack pointer. The wait
 * is limited, since the frame may be a leftover of a handler that has returned. */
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
