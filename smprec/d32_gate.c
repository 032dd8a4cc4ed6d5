/* The ways from the processor into smprec. A handler that the extender installs is called
 * by the extender, and does not see what was interrupted, so these go straight into the
 * interrupt table. That takes ring 0.
 *
 * Each piece of assembly code calls past its own end, and so yields its address instead
 * of running: the compiler can then put no prologue before it, whatever its options. */

/* Why gate_handle() is called. */
#define GATE_TICK 0
#define GATE_CALLING 1  /* a call out is about to be made with 70h in AL or BL */
#define GATE_RETURNED 2 /* a call out is over, and ticks were counted in real mode */
#define GATE_ENDING 3   /* a request to DOS to end the program */
#define GATE_BREAK 4    /* Ctrl-C */

/* Runs on smprec's stack, with interrupts off. If it turns them on it may be entered
 * again (by a tick or a Ctrl-C during a write), which changes the variables below.
 */
static void gate_handle(void);

/* A stack of this size for each entry under way. The handlers of the program may use it.
 */
#define GATE_STACK_WORDS 4096
#define GATE_LEVELS 4
#define GATE_INTERRUPT_32 0x8E00
#define GATE_PUSH 0x68
#define GATE_JUMP 0xE9

#define DOS_VECTOR 0x21
#define DPMI_VECTOR 0x31

/* The services whose calls are watched. */
static const unsigned char gate_services[] = {0x10, 0x13, 0x14, 0x15, 0x16, 0x17,
                                              0x1A, 0x21, 0x2F, 0x31, 0x33};
#define GATE_SERVICE_COUNT sizeof gate_services

#pragma pack(1)
struct gate {
    unsigned short offset_low, selector, type, offset_high;
};

struct gate_table {
    unsigned short limit;
    struct gate *gates;
};

struct gate_far {
    unsigned offset, selector;
};

/* The program's stack during a call out. */
struct gate_call {
    unsigned service_offset;
    unsigned short service_selector, vector;
    unsigned eip, cs, flags;
};

/* The code that pushes the first half of that, and goes on to the wrapper. */
struct gate_stub {
    unsigned char push_selector;
    unsigned short selector, vector;
    unsigned char push_offset;
    unsigned offset;
    unsigned char jump;
    unsigned distance;
};
#pragma pack()

/* What the assembly code uses. */
static volatile unsigned gate_reason, gate_eax, gate_ebx, gate_ds, gate_cs, gate_eip;
static volatile unsigned gate_ebp, gate_calling_ebp; /* the latter as of gate_call */
static volatile unsigned gate_ss, gate_esp; /* of the frame that the interrupt pushed */
static const struct gate_call *volatile gate_call; /* the one under way, or NULL */
static volatile unsigned *volatile gate_real_ticks;
static volatile unsigned gate_data_selector, gate_entry, gate_dos_stub;
static volatile struct gate_far gate_free_stack, gate_next_break;
static volatile unsigned gate_handler;

unsigned gate_entry_code(void);
unsigned gate_wrapper_code(void);
unsigned gate_break_code(void);
unsigned gate_dos_code(void);
unsigned gate_get_cs(void);
unsigned gate_get_ds(void);
void gate_get_table(struct gate_table *table);
void dpmi_get_handler(unsigned vector, volatile struct gate_far *handler);
void dpmi_set_handler(unsigned vector, unsigned selector, unsigned offset);

/* clang-format off */
/* Takes 4 bytes of the interrupted stack. That may be a 16-bit one, hence the pops. */
#pragma aux gate_entry_code = \
    "call past" \
    "push ds" \
    "mov ds,word ptr cs:gate_data_selector" \
    "pop dword ptr gate_ds" \
    "pop dword ptr gate_eip" \
    "pop dword ptr gate_cs" \
    "push dword ptr gate_cs" \
    "push dword ptr gate_eip" \
    "mov dword ptr gate_esp,esp" \
    "mov word ptr gate_ss,ss" \
    "lss esp,fword ptr gate_free_stack" \
    "push dword ptr gate_ss" \
    "push dword ptr gate_esp" \
    "push dword ptr gate_ds" \
    "push es" \
    "pushad" \
    "mov dword ptr gate_eax,eax" \
    "mov dword ptr gate_ebx,ebx" \
    "mov dword ptr gate_ebp,ebp" \
    "push ds" \
    "pop es" \
    "cld" \
    "call dword ptr gate_handler" \
    "popad" \
    "pop es" \
    "pop ds" \
    "lss esp,[esp]" \
    "iretd" \
    "past: pop eax" \
    value [eax] modify exact [eax];

/* Notes where the program's stack is while a service runs. Calls that a service makes, or
 * that are made on the extender's stack, go straight on. */
#pragma aux gate_wrapper_code = \
    "call past" \
    "push eax" \
    "mov ax,ss" \
    "cmp ax,word ptr cs:gate_data_selector" \
    "pop eax" \
    "jne onward" \
    "cmp dword ptr ss:gate_call,0" \
    "je watch" \
    "onward: retf" \
    "tell: pushfd" \
    "cli" \
    "push dword ptr [esp+8]" \
    "pop dword ptr ss:gate_reason" \
    "push cs" \
    "call dword ptr ss:gate_entry" \
    "ret 4" \
    "watch: mov dword ptr ss:gate_calling_ebp,ebp" \
    "mov dword ptr ss:gate_call,esp" \
    "cmp al,70h" \
    "je calling" \
    "cmp bl,70h" \
    "jne serve" \
    "calling: push 1" \
    "call tell" \
    "serve: push dword ptr [esp+16]" \
    "call fword ptr [esp+4]" \
    "pushfd" \
    "push eax" \
    "mov eax,dword ptr ss:gate_real_ticks" \
    "cmp dword ptr ss:[eax],0" \
    "pop eax" \
    "je done" \
    "push 2" \
    "call tell" \
    "done: and dword ptr ss:gate_call,0" \
    "popfd" \
    "lea esp,[esp+8]" \
    "retf 4" \
    "past: pop eax" \
    value [eax] modify exact [eax];

#define GATE_TELL(set_reason) \
    "pushfd" \
    "cli" \
    "push ds" \
    "mov ds,word ptr cs:gate_data_selector" \
    set_reason \
    "pop ds" \
    "push cs" \
    "call dword ptr cs:gate_entry"

#pragma aux gate_break_code = \
    "call past" \
    GATE_TELL("mov dword ptr gate_reason,4") \
    "jmp fword ptr cs:gate_next_break" \
    "past: pop eax" \
    value [eax] modify exact [eax];

/* Comes before the stub of INT 21h. An extender that is asked to end the program frees the
 * selectors that the clock's gate needs. */
#pragma aux gate_dos_code = \
    "call past" \
    "cmp ah,4Ch" \
    "jne onward" \
    GATE_TELL("mov dword ptr gate_reason,3") \
    "onward: jmp dword ptr cs:gate_dos_stub" \
    "past: pop eax" \
    value [eax] modify exact [eax];

#pragma aux gate_get_cs = "xor eax,eax" "mov ax,cs" value [eax] modify exact [eax];
#pragma aux gate_get_ds = "xor eax,eax" "mov ax,ds" value [eax] modify exact [eax];
#pragma aux gate_get_table = 0x0F 0x01 0x08 /* sidt [eax] */ parm [eax];
#pragma aux dpmi_get_handler = "mov eax,204h" "int 31h" "mov [esi],edx" "mov [esi+4],cx" \
    parm [ebx] [esi] modify [eax ecx edx];
#pragma aux dpmi_set_handler = "mov eax,205h" "int 31h" parm [ebx] [ecx] [edx] modify [eax];
/* clang-format on */

static struct {
    struct gate_table table;
    unsigned code_selector;
    unsigned wrapper, on_dos, code_start, code_size;
    struct gate clock_before, services_before[GATE_SERVICE_COUNT];
    struct gate_stub stubs[GATE_SERVICE_COUNT];
    unsigned stack[GATE_LEVELS * GATE_STACK_WORDS];
} gates;

static unsigned gate_offset(const struct gate *gate)
{
    return (unsigned)gate->offset_high << 16 | gate->offset_low;
}

static void gate_point(struct gate *gate, unsigned offset)
{
    gate->selector = (unsigned short)gates.code_selector;
    gate->offset_low = (unsigned short)offset;
    gate->offset_high = (unsigned short)(offset >> 16);
}

/* Whether an address in the program's segment is on the way to or from a service. */
#define GATE_IS_WRAPPER(offset)                                                          \
    ((offset)-gates.code_start < gates.code_size ||                                      \
     (offset) - (unsigned)gates.stubs < sizeof gates.stubs)

/* Notes the range that holds two pieces of assembly code, and nothing that runs later.
 * The distance of the call before a piece is its size. */
static void gate_note_code(unsigned one, unsigned other)
{
    unsigned last = one > other ? one : other;

    gates.code_start = one + other - last;
    gates.code_size = last + ((const unsigned *)last)[-1] - gates.code_start;
}

static unsigned gate_way_to_service(unsigned i)
{
    return gate_services[i] == DOS_VECTOR ? gates.on_dos : (unsigned)(gates.stubs + i);
}

static void gate_wrap_service(unsigned i)
{
    struct gate *gate = gates.table.gates + gate_services[i];
    struct gate_stub *stub = gates.stubs + i;

    /* Only 32-bit interrupt and trap gates push the frame that the wrapper expects. */
    if ((gate->type & 0x9E00) != GATE_INTERRUPT_32)
        return;
    gates.services_before[i] = *gate;
    stub->push_selector = stub->push_offset = GATE_PUSH;
    stub->selector = gate->selector;
    stub->vector = gate_services[i];
    stub->offset = gate_offset(gate);
    stub->jump = GATE_JUMP;
    stub->distance = gates.wrapper - (unsigned)(stub + 1);
    if (stub->vector == DOS_VECTOR)
        gate_dos_stub = (unsigned)stub;
    gate_point(gate, gate_way_to_service(i));
}

/* Interrupts must be off. `real_ticks` is the count that the real-mode handler keeps. */
static void gate_install(volatile unsigned *real_ticks)
{
    unsigned i;

    gates.code_selector = gate_get_cs();
    gate_free_stack.selector = gate_data_selector = gate_get_ds();
    gate_free_stack.offset = (unsigned)(gates.stack + GATE_LEVELS * GATE_STACK_WORDS);
    gate_handler = (unsigned)gate_handle;
    gate_real_ticks = real_ticks;
    gate_entry = gate_entry_code();
    gates.on_dos = gate_dos_code();
    gates.wrapper = gate_wrapper_code();
    gate_note_code(gates.on_dos, gates.wrapper);

    dpmi_get_handler(0x23, &gate_next_break);
    dpmi_set_handler(0x23, gates.code_selector, gate_break_code());
    gate_get_table(&gates.table);
    gates.clock_before = gates.table.gates[CLOCK_VECTOR];
    gates.table.gates[CLOCK_VECTOR].type = GATE_INTERRUPT_32;
    gate_point(gates.table.gates + CLOCK_VECTOR, gate_entry);
    for (i = 0; i < GATE_SERVICE_COUNT; i++)
        gate_wrap_service(i);
}

/* Interrupts must be off. A service that the program has hooked since stays as it is, and
 * its stub goes on working; so does the handler of Ctrl-C. The extender drops both when
 * the program ends. */
static void gate_remove(void)
{
    static unsigned no_ticks;
    unsigned i;

    gate_real_ticks = &no_ticks;
    gates.table.gates[CLOCK_VECTOR] = gates.clock_before;
    for (i = 0; i < GATE_SERVICE_COUNT; i++) {
        struct gate *gate = gates.table.gates + gate_services[i];

        if (gate_offset(gate) == gate_way_to_service(i))
            *gate = gates.services_before[i];
    }
}

/* Whether a request to end the program is sure to come by gate_handle(). */
static int gate_watches_dos(void)
{
    return gate_offset(gates.table.gates + DOS_VECTOR) == gates.on_dos;
}

/* Calls `work` from gate_handle(), with interrupts on. */
static void gate_run_interruptibly(void (*work)(void))
{
    unsigned stack_limit = _STACKLOW;

    /* A handler of the program that checks its stack must not take ours for an overflow.
     */
    _STACKLOW = 0;
    gate_free_stack.offset -= GATE_STACK_WORDS * sizeof(unsigned);
    dos_enable_interrupts();
    work();
    dos_disable_interrupts();
    gate_free_stack.offset += GATE_STACK_WORDS * sizeof(unsigned);
    _STACKLOW = stack_limit;
}
