/* What a 32-bit program does on each tick, and with the ticks that were counted in real
 * mode. All of this runs with interrupts off, but for the writing. */

#define INTERRUPT_FRAME_BYTES 12

/* Records the ticks that were counted in real mode. After a long call, such as a wait for
 * a key, they are more than the queue holds. */
static void ticks_collect(int has_returned)
{
    unsigned count = *gate_real_ticks, place = ticks_real_place(has_returned);
    int may_write = has_returned && (gate_call->flags & DOS_INTERRUPT_FLAG);

    *gate_real_ticks = 0;
    for (; count > 0; count--) {
        if (smprec_sampling)
            ticks_add_outside(place, ticks_calling_stack());
        smprec_now++;
        if (may_write && smprec_write_is_due())
            ticks_write_if_safe();
    }
}

static void ticks_on_clock(void)
{
    int is_program =
        (smprec_u16)gate_cs == entry_code_selector && !GATE_IS_WRAPPER(gate_eip);
    const unsigned *stack = gate_ss == gate_data_selector
                                ? (const unsigned *)(gate_esp + INTERRUPT_FRAME_BYTES)
                                : NULL;

    dos_clock_acknowledge();
    /* A longjmp() from a signal's handler leaves a call that never returns. */
    if (gate_call && is_program && SCAN_IS_ON_STACK(stack) &&
        SCAN_IS_ON_STACK(&gate_call->eip) && stack > &gate_call->flags)
        gate_call = NULL;
    if (*gate_real_ticks)
        ticks_collect(0);
    if (smprec_sampling) {
        if (is_program)
            ticks_add_inside(stack);
        else
            ticks_add_outside(ticks_protected_place(),
                              gate_call ? ticks_calling_stack() : stack);
    }
    smprec_now++;
    if (smprec_write_is_due() && is_program && stack && !gate_call &&
        !ticks_should_wait(stack))
        ticks_write_if_safe();
}

static void ticks_flush(void)
{
    ticks_collect(0);
    smprec_end_block(&ticks_track);
}
