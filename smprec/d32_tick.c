/* Turns the clock's ticks into samples, and writes them out when DOS can be called. All
 * of this runs with interrupts off, but for the writing. */

/* The addresses of samples outside the program; see smp(5). */
#define OUTSIDE_SEGMENT 2
#define OUTSIDE_DOS 1
#define OUTSIDE_BIOS 2
#define OUTSIDE_EXTENDER 3

#define INTERRUPT_FRAME_BYTES 12
#define TICKS_OF_PATIENCE 16

static struct smprec_track ticks_track;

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

/* `stack` is the program's as it called out. It may be NULL, or not the program's. */
static void ticks_add_outside(unsigned place, const unsigned *stack)
{
    smprec_sample.address.segment = OUTSIDE_SEGMENT;
    smprec_sample.address.offset = place;
    smprec_sample.flags = SMPREC_OUTSIDE;
    if (SCAN_IS_ON_STACK(stack))
        scan_stack(&ticks_track, stack, gate_call ? gate_calling_ebp : 0);
    else
        scan_no_stack();
    smprec_add_sample(&ticks_track);
}

static const unsigned *ticks_calling_stack(void)
{
    return gate_call ? &gate_call->eip : NULL;
}

static unsigned ticks_place_of(unsigned vector)
{
    return vector == DOS_VECTOR || vector == 0x2F ? OUTSIDE_DOS : OUTSIDE_BIOS;
}

/* Real mode is entered for a service, or else for a device's interrupt. DPMI's function
 * 300h has the service in BL, which gate_ebx tells when the call is over. */
static unsigned ticks_real_place(int has_returned)
{
    if (!gate_call)
        return OUTSIDE_BIOS;
    if (gate_call->vector == DPMI_VECTOR && has_returned)
        return ticks_place_of(gate_ebx & 0xFF);
    return ticks_place_of(gate_call->vector);
}

/* The way to a service and back counts as the service. Interrupts are off for most of it,
 * so where a tick arrives does not tell on which side it was due. */
static unsigned ticks_protected_place(void)
{
    if (!gate_call || gate_call->vector == DPMI_VECTOR)
        return OUTSIDE_EXTENDER;
    return ticks_place_of(gate_call->vector);
}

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

/* `stack` is NULL if the stack segment is not the program's. */
static void ticks_add_inside(const unsigned *stack)
{
    smprec_sample.address.segment = (smprec_u16)gates.code_selector;
    smprec_sample.address.offset = gate_eip;
    if (SCAN_IS_ON_STACK(stack)) {
        smprec_sample.flags = 0;
        scan_stack(&ticks_track, stack, gate_ebp);
    } else {
        smprec_sample.flags = SMPREC_OTHER_STACK;
        scan_no_stack();
    }
    smprec_add_sample(&ticks_track);
}

/* Some extenders run the program's interrupt handlers on its own stack. One that has let
 * interrupts in may not survive being held up by a disk, so a write waits while there is
 * an interrupt's frame near; but not for long, as that may be a dead one. */
static int ticks_should_wait(const unsigned *stack)
{
    static unsigned waited;

    if (SCAN_IS_ON_STACK(stack) && scan_sees_interrupt(stack, gates.code_selector) &&
        ++waited < TICKS_OF_PATIENCE)
        return 1;
    waited = 0;
    return 0;
}

static void ticks_on_clock(void)
{
    int is_program =
        (smprec_u16)gate_cs == gates.code_selector && !GATE_IS_WRAPPER(gate_eip);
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

static void smprec_make_room(void)
{
    unsigned flags = dos_disable_interrupts();
    int is_safe = (flags & DOS_INTERRUPT_FLAG) && !gate_call && dos_is_idle();

    dos_restore_interrupts(flags);
    if (is_safe)
        smprec_write_out();
}
