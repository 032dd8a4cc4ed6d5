/* Has Watcom's run-time library call the target at start-up and at shut-down. The target
 * defines the two functions below. */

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
