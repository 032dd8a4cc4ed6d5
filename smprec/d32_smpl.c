/* Makes a 32-bit sample: finds the address and the stack that a tick stands for. */

static struct smprec_track ticks_track;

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

/* `stack` is NULL if the stack segment is not the program's. */
static void ticks_add_inside(const unsigned *stack)
{
    smprec_sample.address.segment = (smprec_u16)entry_code_selector;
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
