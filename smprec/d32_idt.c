/* The source of ticks at ring 0. A handler that the extender installs is called by the
 * extender, and does not see what was interrupted, so this source puts its own gates
 * straight into the interrupt descriptor table. */

#define GATE_INTERRUPT_32 0x8E00
/* The bits of a type in which 32-bit interrupt and trap gates agree, at any ring. */
#define GATE_KIND_BITS 0x9E00

#pragma pack(1)
struct gate {
    unsigned short offset_low, selector, type, offset_high;
};

struct idt_table {
    unsigned short limit;
    struct gate *gates;
};
#pragma pack()

void idt_get_table(struct idt_table *table);

/* clang-format off */
#pragma aux idt_get_table = "sidt fword ptr [eax]" parm [eax];
/* clang-format on */

static struct {
    struct idt_table table;
    struct gate clock_before, services_before[SERVICE_COUNT];
} idt;

static unsigned gate_offset(const struct gate *gate)
{
    return (unsigned)gate->offset_high << 16 | gate->offset_low;
}

static void gate_point(struct gate *gate, unsigned offset)
{
    gate->selector = (unsigned short)entry_code_selector;
    gate->offset_low = (unsigned short)offset;
    gate->offset_high = (unsigned short)(offset >> 16);
}

static void idt_hook_service(unsigned i)
{
    struct gate *gate = idt.table.gates + service_vectors[i];

    /* Only 32-bit interrupt and trap gates push the frame that the wrapper expects. */
    if ((gate->type & GATE_KIND_BITS) != GATE_INTERRUPT_32)
        return;
    idt.services_before[i] = *gate;
    wrap_service(i, gate->selector, gate_offset(gate));
    gate_point(gate, wrap_handler_of(i));
}

static const char *idt_obstacle(void)
{
    if (entry_get_cs() & 3)
        return "the program runs at ring 3";
    return NULL;
}

static void idt_install(void)
{
    unsigned i;

    idt_get_table(&idt.table);
    idt.clock_before = idt.table.gates[CLOCK_VECTOR];
    idt.table.gates[CLOCK_VECTOR].type = GATE_INTERRUPT_32;
    gate_point(idt.table.gates + CLOCK_VECTOR, entry_address);
    for (i = 0; i < SERVICE_COUNT; i++)
        idt_hook_service(i);
}

/* A service that the program has hooked since stays as it is, and its stub goes on
 * working. The extender drops that hook when the program ends. */
static void idt_remove(void)
{
    unsigned i;

    idt.table.gates[CLOCK_VECTOR] = idt.clock_before;
    for (i = 0; i < SERVICE_COUNT; i++) {
        struct gate *gate = idt.table.gates + service_vectors[i];

        if (gate_offset(gate) == wrap_handler_of(i))
            *gate = idt.services_before[i];
    }
}

static int idt_watches_dos(void)
{
    return gate_offset(idt.table.gates + DOS_VECTOR) == wrap.on_dos;
}

static const struct tick_source idt_source = {idt_obstacle, idt_install, idt_remove,
                                              idt_watches_dos};
