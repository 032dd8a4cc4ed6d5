/* The source of ticks at ring 3, under CauseWay or a resident DPMI host.
 *
 * The host calls the clock's handler on a stack of its own, and not every host tells
 * where the program's stack is. But each keeps the interrupted EIP, CS and flags behind
 * the handler's return address. So the handler puts the address of a trampoline in place
 * of that EIP, turns interrupts off in those flags, and returns. The host then resumes
 * the program in the trampoline, which pushes the frame that an interrupt at ring 0 would
 * have pushed, and goes to entry_address.
 *
 * DPMI promises none of this, so host_prove() tries it out on a loop whose address, flags
 * and stack are known. */

/* The words on the stack of the clock's handler. HDPMI resumes the program with the
 * handler's own flags, and CWSDPMI and CauseWay with the later ones. */
#define HOST_RETURN_EIP 0
#define HOST_RETURN_CS 1
#define HOST_RETURN_FLAGS 2
#define HOST_PROGRAM_EIP 3
#define HOST_PROGRAM_CS 4
#define HOST_PROGRAM_FLAGS 5

#define HOST_PROOF_HERTZ 1024
/* Each step of the proof gives up after this many ticks of the BIOS's timer. */
#define HOST_PROOF_PATIENCE 4
#define HOST_BIOS_TICKS DOS_LONG(0x40, 0x6C)

/* The start of the program's data, from the run-time library. */
extern char host_first_data;
#pragma aux host_first_data "__nullarea";

/* What the assembly code uses. Only a frame that returns to host_return has the layout
 * that was proved: a host makes others for ticks in real mode, or in another handler. */
static volatile struct far_address host_return, host_clock_before;
static volatile unsigned host_flags_offset; /* of the program's flags, in bytes */
static volatile unsigned host_trampoline, host_is_hooked;
static volatile unsigned host_program_eip, host_program_flags;
static volatile unsigned host_spin_eip, host_spin_esp, host_spin_flags;

unsigned host_handler_code(void);
unsigned host_trampoline_code(void);
/* Runs one instruction many times, having noted the state that a tick will find there. */
void host_spin(void);
unsigned host_segment_limit(unsigned selector);
unsigned host_read(unsigned selector, unsigned offset);

/* clang-format off */
/* A tick that cannot be diverted goes to entry_address with the host's frame. The stack
 * may be a 16-bit one, which only the lower half of ESP addresses. A program that took the
 * clock may still pass its ticks on to this handler. */
#pragma aux host_handler_code = \
    "call past" \
    "cmp dword ptr cs:host_is_hooked,0" \
    "jne hooked" \
    "jmp fword ptr cs:host_clock_before" \
    "hooked: push ebp" \
    "push eax" \
    "push ds" \
    "mov ds,word ptr cs:entry_data_selector" \
    "mov ebp,esp" \
    "mov ax,ss" \
    "lar eax,eax" \
    "test eax,400000h" \
    "jnz wide" \
    "movzx ebp,bp" \
    "wide: mov eax,[ebp+12]" \
    "cmp eax,dword ptr host_return" \
    "jne direct" \
    "mov ax,[ebp+16]" \
    "cmp ax,word ptr host_return+4" \
    "jne direct" \
    "mov ax,cs" \
    "cmp ax,[ebp+28]" \
    "jne direct" \
    "mov eax,dword ptr host_trampoline" \
    "xchg eax,[ebp+24]" \
    "mov dword ptr host_program_eip,eax" \
    "add ebp,dword ptr host_flags_offset" \
    "mov eax,[ebp+12]" \
    "mov dword ptr host_program_flags,eax" \
    "and byte ptr [ebp+13],0FDh" \
    "pop ds" \
    "pop eax" \
    "pop ebp" \
    "iretd" \
    "direct: pop ds" \
    "pop eax" \
    "pop ebp" \
    "jmp dword ptr cs:entry_address" \
    "past: pop eax" \
    value [eax] modify exact [eax];

#pragma aux host_trampoline_code = \
    "call past" \
    "push dword ptr cs:host_program_flags" \
    "push cs" \
    "push dword ptr cs:host_program_eip" \
    "jmp dword ptr cs:entry_address" \
    "past: pop eax" \
    value [eax] modify exact [eax];

/* The call pushes the address of the loop, which changes no flags. */
#pragma aux host_spin = \
    "mov ecx,2000" \
    "call note" \
    "spin: loop spin" \
    "jmp done" \
    "note: pop eax" \
    "mov dword ptr host_spin_eip,eax" \
    "mov dword ptr host_spin_esp,esp" \
    "stc" \
    "pushfd" \
    "pop dword ptr host_spin_flags" \
    "jmp eax" \
    "done:" \
    modify exact [eax ecx];

#pragma aux host_segment_limit = "lsl eax,eax" parm [eax] value [eax] modify exact [eax];
#pragma aux host_read = "push ds" "mov ds,dx" "mov eax,[eax]" "pop ds" \
    parm [edx] [eax] value [eax] modify exact [eax];
/* clang-format on */

static struct {
    volatile int step_has_passed;
    struct far_address services_before[SERVICE_COUNT];
} host;

/* A word of the frame that entry_handler was called for, or 0 past the stack's end. */
static unsigned host_frame_word(unsigned index)
{
    unsigned offset = entry_esp + index * 4;

    return offset + 3 <= host_segment_limit(entry_ss) ? host_read(entry_ss, offset) : 0;
}

/* The proof's first step, which only reads: finds the loop's state in the host's frame.
 */
static void host_find_layout(void)
{
    unsigned flags = HOST_RETURN_FLAGS;

    dos_clock_end_interrupt();
    if (host_frame_word(HOST_PROGRAM_EIP) != host_spin_eip ||
        (smprec_u16)host_frame_word(HOST_PROGRAM_CS) != entry_code_selector)
        return;
    if ((smprec_u16)host_frame_word(flags) != (smprec_u16)host_spin_flags)
        flags = HOST_PROGRAM_FLAGS;
    if ((smprec_u16)host_frame_word(flags) != (smprec_u16)host_spin_flags)
        return;
    host_return.offset = host_frame_word(HOST_RETURN_EIP);
    host_return.selector = host_frame_word(HOST_RETURN_CS);
    host_flags_offset = flags * 4;
    host.step_has_passed = 1;
}

/* The second step: the trampoline must run on the loop's stack, with interrupts off. */
static void host_check_trampoline(void)
{
    unsigned flags = dos_disable_interrupts();

    dos_clock_end_interrupt();
    if (entry_eip == host_spin_eip && entry_ss == entry_data_selector &&
        entry_esp + INTERRUPT_FRAME_BYTES == host_spin_esp &&
        !(flags & DOS_INTERRUPT_FLAG))
        host.step_has_passed = 1;
}

/* Sends the ticks through `handler` to `step`, and spins until that is content.
 * Interrupts are off before and after. */
static int host_passes(unsigned handler, void (*step)(void))
{
    unsigned long start = HOST_BIOS_TICKS;

    host.step_has_passed = 0;
    entry_handler = (unsigned)step;
    dpmi_set_handler(CLOCK_VECTOR, entry_code_selector, handler);
    dos_clock_start(HOST_PROOF_HERTZ);
    dos_enable_interrupts();
    while (!host.step_has_passed && HOST_BIOS_TICKS - start < HOST_PROOF_PATIENCE)
        host_spin();
    dos_disable_interrupts();
    dos_clock_stop();
    dpmi_set_handler(CLOCK_VECTOR, host_clock_before.selector, host_clock_before.offset);
    return host.step_has_passed;
}

/* Why the trampoline does not work under this host, or NULL. */
static const char *host_prove(void)
{
    unsigned flags = dos_disable_interrupts();
    const char *obstacle = NULL;

    entry_prepare();
    dpmi_get_handler(CLOCK_VECTOR, &host_clock_before);
    host_trampoline = host_trampoline_code();
    host_is_hooked = 1;
    if (!host_passes(entry_address, host_find_layout))
        obstacle = "the DPMI host does not show where the clock interrupts the program";
    else if (!host_passes(host_handler_code(), host_check_trampoline))
        obstacle = "the DPMI host does not let smprec reach the program's stack";
    host_is_hooked = 0;
    dos_restore_interrupts(flags);
    return obstacle;
}

/* A tick reads the program's code and stack, and smprec's own code and data lie among the
 * program's. A host could not fetch a page from the disk during a tick. */
static const char *host_obstacle(void)
{
    unsigned data_start = (unsigned)&host_first_data;

    if (!dpmi_lock(DOS32_CODE_START, DOS32_CODE_END - DOS32_CODE_START) ||
        !dpmi_lock(data_start, _STACKTOP - data_start))
        return "the DPMI host cannot lock the program's code and data in memory";
    return host_prove();
}

/* The host points the real-mode vector at a way up to the handler. smprec counts those
 * ticks in real mode, and must not take that way for the vector to put back at the end,
 * when the host may have freed it. */
static void host_hook_clock(void)
{
    unsigned long real_handler = DOS_LONG(0, CLOCK_VECTOR * 4);

    host_is_hooked = 1;
    dpmi_set_handler(CLOCK_VECTOR, entry_code_selector, host_handler_code());
    DOS_LONG(0, CLOCK_VECTOR * 4) = real_handler;
}

static int host_service_is_ours(unsigned vector, unsigned handler)
{
    static struct far_address now;

    dpmi_get_handler(vector, &now);
    return now.selector == entry_code_selector && now.offset == handler;
}

static void host_install(void)
{
    unsigned i;

    host_hook_clock();
    for (i = 0; i < SERVICE_COUNT; i++) {
        struct far_address *before = host.services_before + i;

        dpmi_get_handler(service_vectors[i], before);
        wrap_service(i, (unsigned short)before->selector, before->offset);
        dpmi_set_handler(service_vectors[i], entry_code_selector, wrap_handler_of(i));
    }
}

/* A service that the program has hooked since stays as it is, and its stub goes on
 * working. The calls to DPMI here pass as part of another service, or the wrapper would
 * take the last of them for the program's claim to the clock. */
static void host_remove(void)
{
    static const struct service_call own_call = {0, 0, DPMI_VECTOR};
    const struct service_call *call = service_call;
    unsigned i;

    service_call = &own_call;
    for (i = 0; i < SERVICE_COUNT; i++)
        if (host_service_is_ours(service_vectors[i], wrap_handler_of(i)))
            dpmi_set_handler(service_vectors[i], host.services_before[i].selector,
                             host.services_before[i].offset);
    dpmi_set_handler(CLOCK_VECTOR, host_clock_before.selector, host_clock_before.offset);
    host_is_hooked = 0;
    service_call = call;
}

static int host_watches_dos(void)
{
    return host_service_is_ours(DOS_VECTOR, wrap.on_dos);
}

static const struct tick_source host_source = {host_obstacle, host_install, host_remove,
                                               host_watches_dos};
