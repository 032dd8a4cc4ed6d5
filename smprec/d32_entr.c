/* The one way from an interrupt or a hook into a 32-bit program's C code: it notes the
 * registers, switches to smprec's stack and calls gate_handle().
 *
 * Each piece of assembly code, here and in the files that follow, calls past its own end,
 * and so yields its address instead of running: the compiler can then put no prologue
 * before it, whatever its options. */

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

#pragma pack(1)
struct gate_far {
    unsigned offset, selector;
};

#pragma pack()

/* The assembly code sets these for gate_handle(). */
static volatile unsigned gate_reason, gate_eax, gate_ebx, gate_ebp, gate_ds, gate_cs,
    gate_eip;
static volatile unsigned gate_ss, gate_esp; /* of the frame that the interrupt pushed */

/* The assembly code reads these. gate_entry is the address of the code itself, which
 * expects the frame of an interrupt, with interrupts off. */
static volatile unsigned gate_data_selector, gate_entry, gate_handler;
static volatile struct gate_far gate_free_stack;

static unsigned entry_code_selector;
static unsigned entry_stack[GATE_LEVELS * GATE_STACK_WORDS];

unsigned gate_entry_code(void);
unsigned gate_get_cs(void);
unsigned gate_get_ds(void);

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

/* Assembly code that calls gate_handle(), with a reason that `set_reason` stores. */
#define GATE_TELL(set_reason) \
    "pushfd" \
    "cli" \
    "push ds" \
    "mov ds,word ptr cs:gate_data_selector" \
    set_reason \
    "pop ds" \
    "push cs" \
    "call dword ptr cs:gate_entry"

#pragma aux gate_get_cs = "xor eax,eax" "mov ax,cs" value [eax] modify exact [eax];
#pragma aux gate_get_ds = "xor eax,eax" "mov ax,ds" value [eax] modify exact [eax];
/* clang-format on */

static void entry_prepare(void)
{
    entry_code_selector = gate_get_cs();
    gate_free_stack.selector = gate_data_selector = gate_get_ds();
    gate_free_stack.offset = (unsigned)(entry_stack + GATE_LEVELS * GATE_STACK_WORDS);
    gate_handler = (unsigned)gate_handle;
    gate_entry = gate_entry_code();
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
