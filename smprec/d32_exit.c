/* Ends a 32-bit recording: on Ctrl-C, when the program asks DOS to end it, or when the
 * program takes the clock for itself. */

static volatile struct far_address dos32_next_break;

unsigned dos32_break_code(void);
void dpmi_get_handler(unsigned vector, volatile struct far_address *handler);
void dpmi_set_handler(unsigned vector, unsigned selector, unsigned offset);

/* clang-format off */
#pragma aux dos32_break_code = \
    "call past" \
    ENTRY_CALL("mov dword ptr entry_reason,4") \
    "jmp fword ptr cs:dos32_next_break" \
    "past: pop eax" \
    value [eax] modify exact [eax];

#pragma aux dpmi_get_handler = "mov eax,204h" "int 31h" "mov [esi],edx" "mov [esi+4],cx" \
    parm [ebx] [esi] modify [eax ecx edx];
#pragma aux dpmi_set_handler = "mov eax,205h" "int 31h" parm [ebx] [ecx] [edx] modify [eax];
/* clang-format on */

/* DOS ends a program on Ctrl-C without running the library's finalizers. The hook stays
 * until the extender drops it, as the program may have hooked the vector after smprec. */
static void dos32_hook_break(void)
{
    dpmi_get_handler(BREAK_VECTOR, &dos32_next_break);
    dpmi_set_handler(BREAK_VECTOR, entry_code_selector, dos32_break_code());
}

/* Gives the machine back. The file stays open. */
static void dos32_stop_recording(void)
{
    unsigned flags = dos_disable_interrupts();

    if (dos_clock.running) {
        dos_restore_machine();
        ticks_flush();
        wrap_ignore_ticks();
        tick_source->remove();
        smprec_sampling = 0;
    }
    dos_restore_interrupts(flags);
}

/* DOS frees the real-mode memory. */
static void dos32_end_recording(void)
{
    dos32_stop_recording();
    smprec_close();
}

static void dos_library_ends(void)
{
    if (!dos_clock.running || !tick_source->watches_dos())
        dos32_end_recording();
}

/* Whether the service call sets the clock's vector, through DOS or DPMI. */
static int dos32_call_takes_clock(void)
{
    unsigned function = entry_eax & 0xFFFF;

    if (service_call->vector == DOS_VECTOR)
        return function == (0x2500 | CLOCK_VECTOR);
    return service_call->vector == DPMI_VECTOR &&
           (function == 0x201 || function == 0x205) && (entry_ebx & 0xFF) == CLOCK_VECTOR;
}

/* A Ctrl-C may be meant for a program that this one has started. */
static void dos32_on_break(void)
{
    if (real_current_psp() == real.psp) {
        smprec_ending.flags |= SMPREC_INTERRUPTED;
        dos32_end_recording();
    }
}

static unsigned char dos32_status;

static void dos32_on_ending(void)
{
    if (real_current_psp() == real.psp) {
        smprec_set_status(dos32_status);
        dos32_end_recording();
    }
}
