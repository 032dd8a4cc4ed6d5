/* Spends its time in a routine that has just pushed its frame pointer, which points to
 * another byte of main's buffer in each call, while the return address stays the same.
 * With an argument it calls DOS there, and otherwise leaves the stack pointer odd. */

void spin(char __near *pointer, unsigned rounds);
void ask_dos(char __near *pointer, unsigned rounds);

/* clang-format off */
#ifdef __386__
#define ENTER "push ebp" "mov ebp,eax" "call inner" "jmp past" "inner: push ebp"
#define LEAVE "pop ebp" "ret" "past: pop ebp" parm [eax] [esi] modify [eax ecx edx esi]
#define SPIN "dec esp" "again: dec esi" "jnz again" "inc esp"
#else
#define ENTER "push bp" "mov bp,ax" "call inner" "jmp past" "inner: push bp"
#define LEAVE "pop bp" "ret" "past: pop bp" parm [ax] [si] modify [ax cx dx si]
#define SPIN "dec sp" "again: dec si" "jnz again" "inc sp"
#endif
#pragma aux spin = ENTER SPIN LEAVE;
#pragma aux ask_dos = ENTER "again: mov ah,2Ch" "int 21h" "dec si" "jnz again" LEAVE;
/* clang-format on */

#ifdef __NT__
#define CALLS 30000
#else
#define CALLS 300
#endif

int main(int argc, char **argv)
{
    char buffer[61];
    unsigned i;

    (void)argv;
    for (i = 0; i < CALLS; i++) {
        char __near *pointer = (char __near *)(unsigned)(buffer + i % sizeof buffer);

        if (argc > 1)
            ask_dos(pointer, 200);
        else
            spin(pointer, 30000);
    }
    return 0;
}
