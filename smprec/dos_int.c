/* INT 21h, raised so that the program cannot tell. smprec calls DOS between any two of
 * the program's instructions, so a call must leave no trace. */

#define CRITICAL_ERROR_VECTOR 0x24
#define DOS_SET_BREAK 0x3301
#define DOS_SWAP_BREAK 0x3302

/* The extended error of function 59h lies behind dos_busy_flags: its drive, locus, code,
 * action, class and pointer. */
#define DOS_ERROR_BYTES 10
#define DOS_ERROR ((volatile unsigned char DOS_FAR *)dos_busy_flags + 2)

#pragma pack(1)
/* A call sets ax, cx, the offset of dx and has_failed. The assembly code knows the
 * layout. */
struct dos_registers {
    unsigned ax, bx, cx;
    const void SMPREC_FAR *dx;
    int has_failed;
};
#pragma pack()

static struct dos_registers SMPREC_NEAR dos_registers;

#define DOS_DX ((unsigned)(unsigned long)dos_registers.dx)
/* For a function that takes a number in DX. */
#define DOS_NUMBER(number) ((const void SMPREC_FAR *)(unsigned long)(number))

void dos_int21(struct dos_registers SMPREC_FAR *registers);

#ifdef __386__
/* clang-format off */
#pragma aux dos_int21 = "push edi" "mov eax,[edi]" "mov ebx,[edi+4]" "mov ecx,[edi+8]" \
    "mov edx,[edi+12]" "int 21h" "pop edi" "mov [edi],eax" "mov [edi+8],ecx" \
    "mov [edi+12],edx" "sbb eax,eax" "mov [edi+16],eax" \
    parm [edi] modify [eax ebx ecx edx];
/* clang-format on */

/* If set, this calls DOS in place of the extender's INT 21h. */
static void (*dos_detour)(void);

static void dos_raise(void)
{
    if (dos_detour)
        dos_detour();
    else
        dos_int21(&dos_registers);
}
#else
/* As dos_int21(), but keeps FS, GS and the registers' upper halves, which some BIOSes and
 * DOSes change and a 16-bit program's 386 assembly may be using. */
void dos_int21_on_386(struct dos_registers __far *registers);
/* Tries to set the flags register's top four bits to `bits`, and returns what they are
 * then. */
unsigned dos_try_flags(unsigned bits);

/* clang-format off */
#define DOS_INT21_CODE \
    "push ds" "push es" "push di" "mov ax,es:[di]" "mov bx,es:[di+2]" "mov cx,es:[di+4]" \
    "lds dx,es:[di+6]" "int 21h" "pop di" "pop es" "pop ds" "mov es:[di],ax" \
    "mov es:[di+4],cx" "mov es:[di+6],dx" "sbb ax,ax" "mov es:[di+10],ax"
#pragma aux dos_int21 = DOS_INT21_CODE parm [es di] modify [ax bx cx dx];
/* The bytes are pushad, push fs, push gs, and the reverse: the compiler may be set to an
 * 8086. */
#pragma aux dos_int21_on_386 = 0x66 0x60 0x0F 0xA0 0x0F 0xA8 DOS_INT21_CODE \
    0x0F 0xA9 0x0F 0xA1 0x66 0x61 0x90 parm [es di];
#pragma aux dos_try_flags = "pushf" "pushf" "pop dx" "and dh,0Fh" "or ax,dx" "push ax" \
    "popf" "pushf" "pop ax" "popf" "and ax,0F000h" parm [ax] value [ax] modify [dx];
/* clang-format on */

/* Before the 286 these bits are always set, and on a 286 in real mode never. */
#define dos_is_8086() (dos_try_flags(0) == 0xF000)
#define dos_is_386() ((dos_try_flags(0x4000) & 0xC000) == 0x4000)

static void dos_raise(void)
{
    if (dos_is_386())
        dos_int21_on_386(&dos_registers);
    else
        dos_int21(&dos_registers);
}
#endif

/* Returns whether DOS reports no error. dos_registers has the results. */
static int dos_interrupt(unsigned ax, unsigned bx, unsigned cx, const void SMPREC_FAR *dx)
{
    dos_registers.ax = ax;
    dos_registers.bx = bx;
    dos_registers.cx = cx;
    dos_registers.dx = dx;
    dos_raise();
    return !dos_registers.has_failed;
}

/* The program's part of DOS's state, while smprec uses DOS. */
static struct {
    unsigned long on_critical_error;
    unsigned checks_break;
    unsigned char error[DOS_ERROR_BYTES];
} SMPREC_NEAR dos_saved;

/* Until dos_restore_state(), a disk that fails asks no question, and BREAK=ON does not
 * make DOS take a Ctrl-C that is waiting for the program. */
static void dos_save_state(void)
{
    unsigned i;

    for (i = 0; i < DOS_ERROR_BYTES; i++)
        dos_saved.error[i] = DOS_ERROR[i];
    dos_interrupt(DOS_SWAP_BREAK, 0, 0, DOS_NUMBER(0));
    dos_saved.checks_break = DOS_DX & 0xFF;
    dos_saved.on_critical_error = DOS_LONG(0, CRITICAL_ERROR_VECTOR * 4);
    DOS_LONG(0, CRITICAL_ERROR_VECTOR * 4) = REAL_ROUTINE(on_critical_error);
}

static void dos_restore_state(void)
{
    unsigned i;

    DOS_LONG(0, CRITICAL_ERROR_VECTOR * 4) = dos_saved.on_critical_error;
    if (dos_saved.checks_break)
        dos_interrupt(DOS_SET_BREAK, 0, 0, DOS_NUMBER(dos_saved.checks_break));
    for (i = 0; i < DOS_ERROR_BYTES; i++)
        DOS_ERROR[i] = dos_saved.error[i];
}
