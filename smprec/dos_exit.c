/* The ways into and out of a DOS program. The target defines the two functions below,
 * and hooks Ctrl-C (INT 23h), on which DOS ends a program behind the library's back. */

/* Runs before main() and before the constructors of C++ objects. */
static void dos_program_starts(void);
/* Runs last of all on return from main(), exit(), _exit(), abort() and the library's
 * fatal errors, even if the recording never started. The library tells its finalizers no
 * exit status, so the target waits, if it can, for the request to DOS that follows. */
static void dos_library_ends(void);

static void dos_exit_is_called(void)
{
    smprec_exits_in_order = 1;
}

/* The run-time library starts up in rising order of priority, and shuts down in falling
 * order. abort() and _exit() run only the finalizers below 16. */
#define DOS_START_PRIORITY 33
#define DOS_END_PRIORITY 15

#if defined(__MEDIUM__) || defined(__LARGE__) || defined(__HUGE__)
#define DOS_FAR_CODE 1
#else
#define DOS_FAR_CODE 0
#endif

/* An entry in the library's tables: 6 bytes, whatever the program's packing. */
#pragma pack(1)
struct dos_routine {
    unsigned char is_far, priority;
    void (*run)(void);
#if !DOS_FAR_CODE && !defined(__386__)
    unsigned short padding;
#endif
};
#pragma pack()

struct dos_routine __based(__segname("XI")) smprec_initializer = {
    DOS_FAR_CODE, DOS_START_PRIORITY, dos_program_starts};
struct dos_routine __based(__segname("YI")) smprec_finalizers[] = {
    {DOS_FAR_CODE, DOS_START_PRIORITY, dos_exit_is_called},
    {DOS_FAR_CODE, DOS_END_PRIORITY, dos_library_ends}};

/* A program that an extender ends for a fault, or that asks DOS itself to end it, runs
 * no finalizer, and the clock would go on interrupting into freed memory. DOS leaves
 * every program through an address in its prefix, so a few instructions are put there,
 * which run before anything else can be loaded over them. */

#define DOS_RESCUE_SIZE (48 + 12 * DOS_MAX_HOOKS)
#define DOS_EXIT_ADDRESS(process) DOS_LONG(process, 0x0A)

static struct {
    unsigned char DOS_FAR *next; /* where its next byte goes */
    unsigned long exit_address;  /* as it was found */
    unsigned process;            /* 0 unless armed */
} dos_rescue;

/* Appends the low `size` bytes of `code`, least significant first. */
static void dos_rescue_put(unsigned long code, int size)
{
    for (; size > 0; size--, code >>= 8)
        *dos_rescue.next++ = (unsigned char)code;
}

static void dos_rescue_put_register(unsigned long index, unsigned long value)
{
    dos_rescue_put(0x70E600B0UL | index << 8, 4); /* mov al,index; out 70h,al */
    dos_rescue_put(0x71E600B0UL | value << 8, 4); /* mov al,value; out 71h,al */
}

static void dos_rescue_put_mask(unsigned long port, unsigned long bits)
{
    dos_rescue_put(0xE4 | port << 8, 2); /* in al,port */
    dos_rescue_put(0x0C | bits << 8, 2); /* or al,bits */
    dos_rescue_put(0xE6 | port << 8, 2); /* out port,al */
}

static void dos_rescue_put_word(unsigned long address, unsigned long value)
{
    dos_rescue_put(0x06C7 | address << 16, 4); /* mov word ptr [address],value */
    dos_rescue_put(value, 2);
}

/* Call this once the clock runs, and after each change of the hooks. `segment`:`offset`
 * is DOS_RESCUE_SIZE bytes of real-mode memory, and `process` the segment of the prefix.
 */
static void dos_rescue_arm(unsigned process, unsigned segment, unsigned offset)
{
    unsigned flags = dos_disable_interrupts();
    unsigned i;

    dos_rescue.next = DOS_MEMORY(segment, offset);
    if (!dos_rescue.process)
        dos_rescue.exit_address = DOS_EXIT_ADDRESS(process);
    dos_rescue.process = process;
    dos_rescue_put(0x1E50FA9CUL, 4); /* pushf; cli; push ax; push ds */
    dos_rescue_put_register(CLOCK_CONTROL_REGISTER,
                            dos_clock_read(CLOCK_CONTROL_REGISTER) & ~CLOCK_PERIODIC);
    dos_rescue_put_register(CLOCK_RATE_REGISTER, CLOCK_DIVIDER_RUNNING | dos_clock.rate);
    dos_rescue_put_mask(PIC_SLAVE_MASK, dos_clock.slave_mask);
    dos_rescue_put_mask(PIC_MASTER_MASK, dos_clock.master_mask);
    dos_rescue_put(0xD88EC031UL, 4); /* xor ax,ax; mov ds,ax */
    for (i = 0; i < dos_hook_count; i++) {
        dos_rescue_put_word(dos_hooks[i].vector * 4, dos_hooks[i].before);
        dos_rescue_put_word(dos_hooks[i].vector * 4 + 2, dos_hooks[i].before >> 16);
    }
    dos_rescue_put(0xEA9D581FUL, 4); /* pop ds; pop ax; popf; jmp far */
    dos_rescue_put(dos_rescue.exit_address, 4);
    DOS_EXIT_ADDRESS(process) = (unsigned long)segment << 16 | offset;
    dos_restore_interrupts(flags);
}

/* Stops the clock and takes back all that was done to real mode. Harmless if nothing
 * was. */
static void dos_restore_machine(void)
{
    dos_clock_stop();
    dos_unhook_all();
    if (dos_rescue.process)
        DOS_EXIT_ADDRESS(dos_rescue.process) = dos_rescue.exit_address;
    dos_rescue.process = 0;
}
