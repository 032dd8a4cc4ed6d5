/* What a 32-bit program does on each tick, and with the ticks that were counted in real
 * mode. All of this runs with interrupts off, but for the writing. */

/* Records the ticks that were counted in real mode. After a long call, such as a wait for
 * a key, they are more than the queue holds. */
static void ticks_collect(int has_returned)
{
    unsigned count = *wrap_real_ticks, owner = sample_real_mode_owner(has_returned);
    int may_write = has_returned && (service_call->flags & DOS_INTERRUPT_FLAG);

    *wrap_real_ticks = 0;
    for (; count > 0; count--) {
        if (smprec_sampling && smprec_wants_look(&sample_track))
            sample_add_outside(owner, sample_caller_stack());
        smprec_now++;
        if (may_write && smprec_write_is_due())
            writer_write_if_safe();
    }
}

static void ticks_on_clock(void)
{
    int is_program =
        (smprec_u16)entry_cs == entry_code_selector && !WRAP_IS_OWN_CODE(entry_eip);
    const unsigned *stack = entry_ss == entry_data_selector
                                ? (const unsigned *)(entry_esp + INTERRUPT_FRAME_BYTES)
                                : NULL;

    dos_clock_acknowledge();
    /* A longjmp() from a signal's handler leaves a call that never returns. */
    if (service_call && is_program && SCAN_IS_ON_STACK(stack) &&
        SCAN_IS_ON_STACK(&service_call->eip) && stack > &service_call->flags)
        service_call = NULL;
    if (*wrap_real_ticks)
        ticks_collect(0);
    if (smprec_sampling && smprec_wants_look(&sample_track)) {
        if (is_program)
            sample_add_inside(stack);
        else
            sample_add_outside(sample_protected_mode_owner(),
                               service_call ? sample_caller_stack() : stack);
    }
    smprec_now++;
    if (smprec_write_is_due() && is_program && stack && !service_call &&
        !writer_should_wait(stack))
        writer_write_if_safe();
}

static void smprec_catch_up(void)
{
    if (dos_clock.running && *wrap_real_ticks)
        ticks_collect(0);
}

static void ticks_flush(void)
{
    ticks_collect(0);
    smprec_end_block(&sample_track);
}
