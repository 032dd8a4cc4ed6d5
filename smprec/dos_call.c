/* Calls to DOS that bypass the run-time library, which the program may be in the middle
 * of. */

#define DOS_STANDARD_ERROR 2

/* INT 21h. Returns (E)AX, or -1 if DOS reports an error. */
int dos_call(unsigned ax, unsigned bx, unsigned cx, const void SMPREC_FAR *dx);
/* Moves to `high` << 16 | `low` in a file. Returns as dos_call() does. */
int dos_call_seek(unsigned handle, unsigned high, unsigned low);
/* Returns 0, or -1. */
int dos_call_rename(const char SMPREC_FAR *from, const char SMPREC_FAR *to);
/* The date << 16 | the time of an open file. */
unsigned long dos_call_get_time(unsigned handle);
/* The real-mode segment of the running process's program segment prefix (PSP). */
unsigned short dos_current_psp(void);

/* clang-format off */
#ifdef __386__
#pragma aux dos_call = "int 21h" "sbb edx,edx" "or eax,edx" \
    parm [eax] [ebx] [ecx] [edx] value [eax] modify [ebx ecx edx];
#pragma aux dos_call_seek = "mov eax,4200h" "int 21h" "sbb eax,eax" \
    parm [ebx] [ecx] [edx] value [eax] modify [ebx ecx edx];
#pragma aux dos_call_rename = "push es" "push ds" "pop es" "mov ah,56h" "int 21h" \
    "pop es" "sbb eax,eax" parm [edx] [edi] value [eax];
#pragma aux dos_call_get_time = "mov eax,5700h" "int 21h" "shl edx,16" "mov dx,cx" \
    parm [ebx] value [edx] modify [eax ecx];
#else
#pragma aux dos_call_rename = "push ds" "mov ds,cx" "mov dx,bx" "mov ah,56h" "int 21h" \
    "pop ds" "sbb ax,ax" parm [cx bx] [es di] value [ax] modify [dx];
#pragma aux dos_call_get_time = "mov ax,5700h" "int 21h" "mov ax,cx" \
    parm [bx] value [dx ax] modify [cx];
#pragma aux dos_call = "push ds" "push es" "pop ds" "int 21h" "pop ds" \
    "sbb dx,dx" "or ax,dx" \
    parm [ax] [bx] [cx] [es dx] value [ax] modify [bx cx dx];
#pragma aux dos_call_seek = "mov ax,4200h" "int 21h" "sbb ax,ax" \
    parm [bx] [cx] [dx] value [ax] modify [bx cx dx];
#pragma aux dos_current_psp = "mov ah,62h" "int 21h" value [bx] modify [ax];
#endif
/* clang-format on */

/* Returns a handle, or -1. */
static int dos_create(const char SMPREC_FAR *path)
{
    int handle = dos_call(0x3C00, 0, 0, path);

    return handle == -1 ? -1 : handle & 0xFF;
}

/* For reading. Returns a handle, or -1. */
static int dos_open(const char SMPREC_FAR *path)
{
    int handle = dos_call(0x3D00, 0, 0, path);

    return handle == -1 ? -1 : handle & 0xFF;
}

/* Whether all was written: to DOS, a full disk is a short count and no error. */
static int dos_write(int handle, const void SMPREC_FAR *data, unsigned size)
{
    return size == 0 || dos_call(0x4000, handle, size, data) == (int)size;
}

static int dos_seek(int handle, unsigned long offset)
{
    return dos_call_seek(handle, (unsigned)(offset >> 16), (unsigned)(offset & 0xFFFF)) ==
           0;
}

/* Brings the directory up to date, so that what was written survives a reset. */
static void dos_commit(int handle)
{
    dos_call(0x6800, handle, 0, NULL);
}

static void dos_close(int handle)
{
    dos_call(0x3E00, handle, 0, NULL);
}
