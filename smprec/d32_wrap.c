/* Wraps a 32-bit program's calls to DOS, the BIOS and DPMI, so that a tick during such a
 * service can be given the stack of its caller. The tick source hooks the vectors. */

#define GATE_PUSH 0x68
#define GATE_JUMP 0xE9

#define DPMI_VECTOR 0x31

/* The services whose calls are watched. */
static const unsigned char gate_services[] = {0x10, 0x13, 0x14, 0x15, 0x16, 0x17,
                                              0x1A, 0x21, 0x2F, 0x31, 0x33};
#define GATE_SERVICE_COUNT sizeof gate_services

#pragma pack(1)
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
static const struct gate_call *volatile gate_call;    /* the one under way, or NULL */
static volatile unsigned gate_calling_ebp;            /* the program's EBP at that call */
static volatile smprec_u32 *volatile gate_real_ticks; /* the count of real-mode ticks */
static volatile unsigned gate_dos_stub;

unsigned gate_wrapper_code(void);
unsigned gate_dos_code(void);

/* clang-format off */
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
/* clang-format on */

static struct {
    unsigned wrapper, on_dos, code_start, code_size;
    struct gate_stub stubs[GATE_SERVICE_COUNT];
} gates;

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

/* Makes the stub of service `i` lead on to the handler at `selector`:`offset`. */
static void wrap_service(unsigned i, unsigned short selector, unsigned offset)
{
    struct gate_stub *stub = gates.stubs + i;

    stub->push_selector = stub->push_offset = GATE_PUSH;
    stub->selector = selector;
    stub->vector = gate_services[i];
    stub->offset = offset;
    stub->jump = GATE_JUMP;
    stub->distance = gates.wrapper - (unsigned)(stub + 1);
    if (stub->vector == DOS_VECTOR)
        gate_dos_stub = (unsigned)stub;
}

static void wrap_prepare(void)
{
    gate_real_ticks = &REAL_BLOCK->ticks;
    gates.on_dos = gate_dos_code();
    gates.wrapper = gate_wrapper_code();
    gate_note_code(gates.on_dos, gates.wrapper);
}

/* A stub may stay in use after the recording, and must then find no ticks to report. */
static void wrap_ignore_ticks(void)
{
    static smprec_u32 no_ticks;

    gate_real_ticks = &no_ticks;
}
