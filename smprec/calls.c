/* Recognises an indirect call in 32-bit code from the address behind it. */

#define CALLS_OPCODE 0xFF
/* In the ModR/M byte, operations 2 and 3 of that opcode are the near and the far call. */
#define CALLS_IS_CALL(modrm) (((modrm)&0x30) == 0x10)

/* The length of an instruction that is an opcode, a ModR/M byte and what that implies. */
static int calls_length(const smprec_u8 *code)
{
    int mode = code[1] >> 6, base = code[1] & 7, length = 2;

    if (mode != 3 && base == 4) { /* a SIB byte follows */
        base = code[2] & 7;
        length++;
    }
    if (mode == 1)
        return length + 1;
    return mode == 2 || (mode == 0 && base == 5) ? length + 4 : length;
}

static int smprec_follows_indirect_call(const smprec_u8 *next)
{
    const smprec_u8 *code;

    for (code = next - 2; code >= next - SMPREC_LONGEST_CALL; code--)
        if (code[0] == CALLS_OPCODE && CALLS_IS_CALL(code[1]) &&
            code + calls_length(code) == next)
            return 1;
    return 0;
}
