/* Writes a 32-bit program's samples, and decides when that is safe. */

#define TICKS_OF_PATIENCE 16

/* Stands for the call under way while smprec writes: that time is no function's. */
static const struct gate_call ticks_own_call = {0, 0, DOS_VECTOR};

static void ticks_write_if_safe(void)
{
    const struct gate_call *call = gate_call;

    if (call == &ticks_own_call || !dos_is_idle())
        return;
    gate_call = &ticks_own_call;
    gate_run_interruptibly(smprec_write_out);
    gate_call = call;
}

/* Some extenders run the program's interrupt handlers on its own stack. One that has let
 * interrupts in may not survive being held up by a disk, so a write waits while there is
 * an interrupt's frame near; but not for long, as that may be a dead one. */
static int ticks_should_wait(const unsigned *stack)
{
    static unsigned waited;

    if (SCAN_IS_ON_STACK(stack) && scan_sees_interrupt(stack, entry_code_selector) &&
        ++waited < TICKS_OF_PATIENCE)
        return 1;
    waited = 0;
    return 0;
}

static void smprec_make_room(void)
{
    unsigned flags = dos_disable_interrupts();
    int is_safe = (flags & DOS_INTERRUPT_FLAG) && !gate_call && dos_is_idle();

    dos_restore_interrupts(flags);
    if (is_safe)
        smprec_write_out();
}
