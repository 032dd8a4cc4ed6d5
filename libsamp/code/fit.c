/* A sample is always at the start of an instruction. In another build, about two in
 * three are not. */
#include "code/fit.h"

enum {
    /* Decoding from anywhere falls into step with the true instructions within a few. */
    RUN_UP = 48,
    TRIES = 4
};

/* The linker fills the gaps between modules with zeros. Gives the end of those at `from`,
 * or `limit` if they reach it. */
static uint64_t skip_zeros(const struct samp_code *code, uint64_t from, uint64_t limit)
{
    struct samp_cursor bytes = samp_exe_bytes(code->exe, from);

    while (from < limit && !samp_take_u8(&bytes))
        from++;
    return from;
}

/* Whether an interrupt of the 8087 emulator is at `key`. On a machine with a coprocessor
 * it is patched into an fwait and an instruction, so a sample may be at its second
 * byte. */
static bool is_emulated(const struct samp_code *code, uint64_t key)
{
    struct samp_cursor bytes = samp_exe_bytes(code->exe, key);
    uint8_t opcode = samp_take_u8(&bytes);
    uint8_t number = samp_take_u8(&bytes);

    return opcode == SAMP_OP_INTERRUPT && number >= SAMP_FIRST_EMULATED &&
           number <= SAMP_LAST_EMULATED;
}

static bool leads_to(const struct samp_code *code, uint64_t from, uint64_t key)
{
    struct samp_instruction instruction;

    while (from < key) {
        if (from + 1 == key && is_emulated(code, from))
            return true;
        if (!samp_decode(code, from, &instruction)) {
            from++;
            continue;
        }
        from += instruction.size;
        if (instruction.step == SAMP_RETURNS || instruction.step == SAMP_JUMPS)
            from = skip_zeros(code, from, key);
    }
    return from == key;
}

static bool is_start(const struct samp_code *code, uint64_t lowest, uint64_t key)
{
    for (uint64_t i = 0; i < TRIES; i++)
        if (leads_to(code, key - SAMP_MIN(key - lowest, RUN_UP - i), key))
            return true;
    return false;
}

void samp_fit_sample(struct samp_fit *fit, const struct samp_code *code,
                     uint64_t function, uint64_t key)
{
    const struct samp_exe_section *section = samp_exe_section(code->exe, key);
    struct samp_cursor bytes = samp_exe_bytes(code->exe, key);

    if (!section || !section->is_code || !samp_left(&bytes))
        return;
    fit->judged++;
    /* Decoding from the function's start is tried first, since data or padding before the
     * function can put every try from further back out of step. */
    if (function <= key && key - function <= RUN_UP && leads_to(code, function, key))
        return;
    fit->inside += !is_start(code, section->start, key);
}
