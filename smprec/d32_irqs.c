/* Finds out which device's handler has held a tick up, at ring 0. A wrapper round the
 * gates of IRQ 0 to 7 looks at the clock's request before and after the handler. These
 * gates serve exceptions too, so extenders never give them to the program, which
 * therefore cannot see the wrapper. */

unsigned irqs_code(void);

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
    "movzx eax,word ptr [esp+10]" "mov dword ptr ss:vectors_holder,eax" \
    "done: pop eax" "lea esp,[esp+8]" "iretd" \
    "onward: pop eax" "retf" \
    "past: pop eax" \
    value [eax] modify exact [eax];
/* clang-format on */

static struct {
    struct wrap_stub stubs[VECTORS_COUNT];
    struct gate before[VECTORS_COUNT];
} irqs;

/* Call this after the source of ticks has been installed. */
static void irqs_start(void)
{
    unsigned i, wrapper = irqs_code();

    for (i = 0; tick_source == &idt_source && i < VECTORS_COUNT; i++) {
        struct gate *gate = idt.table.gates + VECTORS_FIRST + i;

        if ((gate->type & GATE_KIND_BITS) != GATE_INTERRUPT_32)
            continue;
        irqs.before[i] = *gate;
        wrap_fill_stub(irqs.stubs + i, VECTORS_FIRST + i, gate->selector,
                       gate_offset(gate), wrapper);
        gate_point(gate, (unsigned)(irqs.stubs + i));
    }
}

static void irqs_stop(void)
{
    unsigned i;

    vectors_unwrap();
    for (i = 0; tick_source == &idt_source && i < VECTORS_COUNT; i++) {
        struct gate *gate = idt.table.gates + VECTORS_FIRST + i;

        if (gate_offset(gate) == (unsigned)(irqs.stubs + i))
            *gate = irqs.before[i];
    }
}
