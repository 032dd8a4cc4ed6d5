/* Finds out which device's handler has held a tick up, at ring 0. A wrapper round the
 * gates of IRQ 0 to 7 looks at the clock's request before and after the handler. These
 * gates serve exceptions too, so extenders never give them to the program, which
 * therefore cannot see the wrapper. */

#define IRQS_FIRST_VECTOR 8
#define IRQS_COUNT 8

/* The vector whose handler was running when the waiting tick fell due, or 0. */
static volatile unsigned irqs_holder;

unsigned irqs_code(void);
/* Returns the offset of a vector's handler, or 0 if that is not in the code segment.
 * The extender answers this without DOS. DPMI's function 204h would not do, as DOS/4GW
 * keeps handlers that were set through DOS apart. */
unsigned irqs_ask_extender(unsigned vector);

/* clang-format off */
/* Follows a struct wrap_stub. It wraps only an interrupt of the program's code: under an
 * exception's error code, CS would lie one word higher. */
#pragma aux irqs_code = \
    "call past" \
    "push eax" \
    "mov ax,ss" "cmp ax,word ptr cs:entry_data_selector" "jne onward" \
    "mov ax,cs" "cmp ax,[esp+16]" "jne onward" "cmp ax,[esp+20]" "je onward" \
    "in al,0A0h" "test al,1" "jnz onward" \
    "pop eax" \
    "pushfd" "call fword ptr [esp+4]" "cli" \
    "push eax" \
    "in al,0A0h" "test al,1" "jz done" \
    "movzx eax,word ptr [esp+10]" "mov dword ptr ss:irqs_holder,eax" \
    "done: pop eax" "lea esp,[esp+8]" "iretd" \
    "onward: pop eax" "retf" \
    "past: pop eax" \
    value [eax] modify exact [eax];

#pragma aux irqs_ask_extender = "push es" "mov ah,35h" "int 21h" "cli" "mov cx,es" "pop es" \
    "mov ax,cs" "cmp ax,cx" "je own" "xor ebx,ebx" "own:" \
    parm [eax] value [ebx] modify [eax ecx];
/* clang-format on */

static struct {
    struct wrap_stub stubs[IRQS_COUNT];
    struct gate before[IRQS_COUNT];
} irqs;

/* Call this after the source of ticks has been installed. */
static void irqs_start(void)
{
    unsigned i, wrapper = irqs_code();

    for (i = 0; tick_source == &idt_source && i < IRQS_COUNT; i++) {
        struct gate *gate = idt.table.gates + IRQS_FIRST_VECTOR + i;

        if ((gate->type & GATE_KIND_BITS) != GATE_INTERRUPT_32)
            continue;
        irqs.before[i] = *gate;
        wrap_fill_stub(irqs.stubs + i, IRQS_FIRST_VECTOR + i, gate->selector,
                       gate_offset(gate), wrapper);
        gate_point(gate, (unsigned)(irqs.stubs + i));
    }
}

static void irqs_stop(void)
{
    unsigned i;

    for (i = 0; tick_source == &idt_source && i < IRQS_COUNT; i++) {
        struct gate *gate = idt.table.gates + IRQS_FIRST_VECTOR + i;

        if (gate_offset(gate) == (unsigned)(irqs.stubs + i))
            *gate = irqs.before[i];
    }
}

/* The program's handler of a vector, or 0 if it has none. Call this before the tick is
 * acknowledged, so that no other can come even if the extender lets interrupts in. */
static unsigned irqs_find_handler(unsigned vector)
{
    static const struct service_call own_call = {0, 0, DOS_VECTOR};
    unsigned handler;

    service_call = &own_call; /* so that the call is not watched */
    handler = irqs_ask_extender(vector);
    service_call = NULL;
    return handler;
}
