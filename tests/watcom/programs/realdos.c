/* The DOS side of realdos.py.
 *
 * REALDOS [+TICK:SCANCODE...] PROGRAM [ARGUMENT...]   runs a program, and notes how it
 * ended REALDOS /off                                        saves the screen, and stops
 * the emulator
 */
#include <conio.h>
#include <dos.h>
#include <fcntl.h>
#include <process.h>
#include <stdlib.h>

#define MAX_KEYS 32
#define TIMER_HOOK 0x1C
#define CTRL_C_HOOK 0x23
#define KEYBOARD_DATA 0x60
#define KEYBOARD_COMMAND 0x64
#define AS_IF_TYPED 0xD2
#define BOCHS_SHUTDOWN 0x8900
#define QEMU_EXIT 0xF4

static struct {
    unsigned tick, scancode;
} keys[MAX_KEYS];
static unsigned key_count, next_key, ticks;
static void(__interrupt __far *old_timer)(void);

/* STC, RETF: tells DOS to end the program. The shell's own handler would also stop the
 * batch file, and ask whether to go on. */
static const unsigned char end_program[] = {0xF9, 0xCB};

/* Keys go through the keyboard controller, so they raise IRQ 1 as real ones do. */
static void __interrupt __far on_timer(void)
{
    if (next_key < key_count && ++ticks >= keys[next_key].tick) {
        outp(KEYBOARD_COMMAND, AS_IF_TYPED);
        outp(KEYBOARD_DATA, keys[next_key++].scancode);
    }
    _chain_intr(old_timer);
}

static void append(const char *path, const void __far *bytes, unsigned size)
{
    union REGS seek;
    int file;

    if (_dos_open(path, O_WRONLY, &file) != 0 && _dos_creat(path, 0, &file) != 0)
        return;
    seek.x.ax = 0x4202;
    seek.x.bx = file;
    seek.x.cx = seek.x.dx = 0;
    intdos(&seek, &seek);
    _dos_write(file, bytes, size, &size);
    _dos_close(file);
}

static void power_off(void)
{
    const char *word = "Shutdown";

    append("C:\\REALDOS\\SCREEN", MK_FP(0xB800, 0), 80 * 25 * 2);
    outp(QEMU_EXIT, 0);
    while (*word)
        outp(BOCHS_SHUTDOWN, *word++);
}

static void run(char **words)
{
    int status;

    for (; **words == '+' && key_count < MAX_KEYS; words++, key_count++) {
        char *colon;

        keys[key_count].tick = (unsigned)strtoul(*words + 1, &colon, 10);
        keys[key_count].scancode = (unsigned)strtoul(colon + 1, NULL, 16);
    }
    _dos_setvect(CTRL_C_HOOK,
                 (void(__interrupt __far *)(void))(const void __far *)end_program);
    old_timer = _dos_getvect(TIMER_HOOK);
    if (key_count)
        _dos_setvect(TIMER_HOOK, on_timer);
    status = spawnvp(P_WAIT, words[0], (const char *const *)words);
    if (key_count)
        _dos_setvect(TIMER_HOOK, old_timer);
    append("C:\\REALDOS\\STATUSES", &status, sizeof status);
}

int main(int count, char **words)
{
    if (count < 2)
        return 1;
    if (words[1][0] == '/')
        power_off();
    else
        run(words + 1);
    return 0;
}
