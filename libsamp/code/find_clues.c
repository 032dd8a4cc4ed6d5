/* Prologues, padding, tables and text. */
#include "code/find_clues.h"

#include "code/segments.h"

enum {
    CLD = 0xFC,
    SMALLEST_TABLE = 8,
    FARTHEST_CASE = 0x2000 /* from its table, in 16-bit code */
};

bool samp_has_prologue(const struct samp_code *code, uint64_t link_addr)
{
    struct samp_cursor bytes = samp_exe_bytes(code->exe, link_addr);
    uint32_t first = samp_take_u32(&bytes);
    uint8_t opcode = (uint8_t)first;

    return (opcode >= 0x50 && opcode <= 0x57) || /* push of a register */
           opcode == 0x60 || opcode == 0xC8 ||   /* pusha, enter */
           (first & 0xFFFD) == 0xEC81 ||         /* sub esp */
           (first & 0xFFFF) == 0x5545 ||         /* inc bp, push bp */
           first == 0xFB1E0FF3;                  /* endbr32 */
}

bool samp_is_local_call(const struct samp_code *code, const struct samp_instruction *call)
{
    struct samp_instruction next;

    if (call->target == samp_end_of(call))
        return !call->never_returns;
    if (call->target - samp_end_of(call) > 2 || samp_has_prologue(code, call->target) ||
        !samp_decode(code, samp_end_of(call), &next) || next.is_padding)
        return false;
    return next.step == SAMP_GOES_ON ? samp_end_of(&next) == call->target
                                     : next.step == SAMP_JUMPS && !next.is_indirect &&
                                           next.target > call->target;
}

bool samp_looks_like_text(const struct samp_code *code, const struct samp_instruction *at)
{
    struct samp_cursor bytes = samp_exe_bytes(code->exe, at->link_addr);

    switch (samp_take_u8(&bytes)) {
    case 'b':  /* bound */
    case 'c':  /* arpl */
    case 'l':  /* insb */
    case 'm':  /* insw */
    case 'n':  /* outsb */
    case 'o':  /* outsw */
    case '\'': /* daa */
    case '/':  /* das */
    case '7':  /* aaa */
    case '?':  /* aas */
        return true;
    default:
        return false;
    }
}

uint64_t samp_pass_table(const struct samp_code *code, uint64_t link_addr, uint64_t limit)
{
    const struct samp_exe *exe = code->exe;
    size_t width = samp_exe_section(exe, link_addr)->is_32_bit ? 4 : 2;
    struct samp_cursor bytes = samp_exe_bytes(exe, link_addr);
    uint64_t end = link_addr;

    for (;; end += width) {
        const struct samp_relocation *relocation = samp_exe_relocation(exe, end);
        uint32_t offset = (uint32_t)samp_take_le(&bytes, width);
        uint64_t to =
            relocation ? relocation->target : samp_code_offset(code, link_addr, offset);

        if (bytes.overrun || to <= end || to >= limit ||
            (width == 2 && to > end + FARTHEST_CASE))
            break;
        /* Two one-byte pushes at the start of a function can look like a 16-bit entry, so
         * they end the table. */
        if (width == 2 && samp_has_prologue(code, end) &&
            samp_has_prologue(code, end + 1))
            break;
    }
    return end - link_addr >= SMALLEST_TABLE ? end : link_addr;
}

unsigned samp_filler_size(const struct samp_code *code, uint64_t link_addr)
{
    const struct samp_exe *exe = code->exe;
    const struct samp_relocation *relocation = samp_exe_relocation(exe, link_addr);
    struct samp_cursor bytes = samp_exe_bytes(exe, link_addr);
    uint8_t first = samp_take_u8(&bytes);
    struct samp_instruction instruction;

    if (relocation)
        return relocation->size;
    /* Watcom aligns 16-bit code with a cld. */
    if (!first ||
        (first == CLD && link_addr % 2 && !samp_exe_section(exe, link_addr)->is_32_bit))
        return 1;
    return samp_decode(code, link_addr, &instruction) && instruction.is_padding
               ? instruction.size
               : 0;
}
