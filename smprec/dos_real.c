/* All of smprec's real-mode machine code, and the block of low memory that it runs in.
 * The code is in hex because the 32-bit compiler cannot assemble 16-bit instructions, and
 * smprec must build from one C file. */

#pragma pack(1)
/* A routine may be shorter than its array; the compiler refuses a longer one. */
struct real_code {
    smprec_u8 on_exit[80];
#ifdef __386__
    smprec_u8 on_tick[72];
#endif
};

/* The block starts a segment, so the code finds each field at CS:offsetof(field). */
struct real_block {
    /* For on_tick */
    volatile smprec_u32 ticks; /* counted, and not yet made into samples */
    smprec_u32 period;         /* in microseconds */
    /* For on_exit: the state to go back to */
    smprec_u32 exit_address;
    smprec_u8 clock_control, clock_rate, slave_mask, master_mask;
    smprec_u16 hook_count; /* at least 1 */
    struct {
        smprec_u16 vector_address;
        smprec_u32 handler;
    } hooks[DOS_MAX_HOOKS];
    struct real_code code;
};
#pragma pack()

#define REAL_PARAGRAPHS ((sizeof(struct real_block) + 15) / 16)

/* The two bytes of a field's address. */
#define FIELD(name) offsetof(struct real_block, name), 0

/* clang-format off */
static const struct real_code SMPREC_FAR real_code = {
    /* on_exit does what dos_restore_machine() does, and goes on to DOS's exit address. */
    {
        0x9C, 0xFA, 0xFC,                        /* pushf; cli; cld             */
        0x50, 0x51, 0x56, 0x57, 0x06, 0x1E,      /* push ax, cx, si, di, es, ds */
        0x0E, 0x1F,                              /* push cs; pop ds             */
        0xB0, 0x0B, 0xE6, 0x70,                  /* mov al,0Bh; out 70h,al      */
        0xA0, FIELD(clock_control),              /* mov al,clock_control        */
        0xE6, 0x71,                              /* out 71h,al                  */
        0xB0, 0x0A, 0xE6, 0x70,                  /* mov al,0Ah; out 70h,al      */
        0xA0, FIELD(clock_rate),                 /* mov al,clock_rate           */
        0xE6, 0x71,                              /* out 71h,al                  */
        0xE4, 0xA1,                              /* in al,0A1h                  */
        0x0A, 0x06, FIELD(slave_mask),           /* or al,slave_mask            */
        0xE6, 0xA1,                              /* out 0A1h,al                 */
        0xE4, 0x21,                              /* in al,21h                   */
        0x0A, 0x06, FIELD(master_mask),          /* or al,master_mask           */
        0xE6, 0x21,                              /* out 21h,al                  */
        0x31, 0xC0, 0x8E, 0xC0,                  /* xor ax,ax; mov es,ax        */
        0x8B, 0x0E, FIELD(hook_count),           /* mov cx,hook_count           */
        0xBE, FIELD(hooks),                      /* mov si,offset hooks         */
        0xAD, 0x97,                              /* next: lodsw; xchg ax,di     */
        0xA5, 0xA5,                              /* movsw; movsw                */
        0xE2, 0xFA,                              /* loop next                   */
        0x1F, 0x07, 0x5F, 0x5E, 0x59, 0x58,      /* pop ds, es, di, si, cx, ax  */
        0x9D,                                    /* popf                        */
        0x2E, 0xFF, 0x2E, FIELD(exit_address)    /* jmp far cs:exit_address     */
    },
#ifdef __386__
    /* on_tick counts a tick that arrives in real mode, during a call to DOS or the BIOS,
     * and then does what dos_clock_acknowledge() does. */
    {
        0x66, 0x50,                              /* push eax                    */
        0x1E,                                    /* push ds                     */
        0x2E, 0x66, 0xFF, 0x06, FIELD(ticks),    /* inc dword ptr cs:ticks      */
        0xB0, 0x0C, 0xE6, 0x70,                  /* mov al,0Ch; out 70h,al      */
        0xE4, 0x71,                              /* in al,71h                   */
        0xB0, 0x20, 0xE6, 0xA0,                  /* mov al,20h; out 0A0h,al     */
        0xE6, 0x20,                              /* out 20h,al                  */
        0x6A, 0x40, 0x1F,                        /* push 40h; pop ds            */
        0xF6, 0x06, 0xA0, 0x00, 0x01,            /* test byte ptr [0A0h],1      */
        0x74, 0x1F,                              /* jz done                     */
        0x2E, 0x66, 0xA1, FIELD(period),         /* mov eax,cs:period           */
        0x66, 0x29, 0x06, 0x9C, 0x00,            /* sub [9Ch],eax               */
        0x77, 0x13,                              /* ja done                     */
        0x66, 0x31, 0xC0,                        /* xor eax,eax                 */
        0x66, 0xA3, 0x9C, 0x00,                  /* mov [9Ch],eax               */
        0xA2, 0xA0, 0x00,                        /* mov [0A0h],al               */
        0x53, 0xC5, 0x1E, 0x98, 0x00,            /* push bx; lds bx,[98h]       */
        0x80, 0x0F, 0x80,                        /* or byte ptr [bx],80h        */
        0x5B,                                    /* pop bx                      */
        0x1F, 0x66, 0x58,                        /* done: pop ds; pop eax       */
        0xCF                                     /* iret                        */
    }
#endif
};
/* clang-format on */

#undef FIELD

static unsigned real_segment;

#define REAL_BLOCK ((struct real_block DOS_FAR *)DOS_MEMORY(real_segment, 0))
/* The address of on_exit or on_tick, as segment << 16 | offset. */
#define REAL_ROUTINE(name)                                                               \
    ((smprec_u32)real_segment << 16 |                                                    \
     (offsetof(struct real_block, code) + offsetof(struct real_code, name)))

/* Sets the block up in the REAL_PARAGRAPHS of low memory at `segment`. */
static void real_load(unsigned segment)
{
    real_segment = segment;
    REAL_BLOCK->ticks = 0;
    REAL_BLOCK->code = real_code;
}
