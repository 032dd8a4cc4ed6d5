/* Whether a function can return. It cannot if all its paths end the program or loop for
 * ever. In doubt, as when it is too long to look through, it is taken to return. */
#include "code/returns.h"

enum {
    DEEPEST_CALL = 16,
    MOST_STEPS = 400,
    MOST_PATHS = 64,
    MOVE_TO_AH = 0xB4
};

enum verdict {
    CAN_RETURN,
    CANNOT_RETURN,
    OUT_OF_MEMORY
};

static bool is_last_import(const char *import)
{
    static const char *const names[] = {"ExitProcess", "ExitThread", "FatalAppExitA",
                                        "exit",        "_exit",      "abort",
                                        "_amsg_exit",  "longjmp",    "DosExit",
                                        "DOSEXIT",     "DOSCALLS.5", "DOSCALLS.234"};
    const char *separator = strrchr(import, '!');

    for (size_t i = 0; i < SAMP_COUNT(names); i++)
        if (strcmp(separator ? separator + 1 : import, names[i]) == 0)
            return true;
    return false;
}

/* DOS's function 4Ch, or Linux's exit and exit_group. */
static bool ends_program(const struct samp_code *code, uint64_t link_addr,
                         uint64_t previous)
{
    struct samp_cursor bytes = samp_exe_bytes(code->exe, link_addr);
    uint8_t number;
    uint8_t move;

    if (samp_take_u8(&bytes) != SAMP_OP_INTERRUPT)
        return false;
    number = samp_take_u8(&bytes);
    if (number == 0x20)
        return code->exe->addressing == SAMP_REAL_MODE;
    bytes = samp_exe_bytes(code->exe, previous);
    move = samp_take_u8(&bytes);
    if (move == 0x66)
        move = samp_take_u8(&bytes);
    if (number == 0x21 && move == MOVE_TO_AH)
        return samp_take_u8(&bytes) == 0x4C;
    if (number == 0x21 && move == SAMP_OP_MOVE_TO_AX)
        return samp_take_u16(&bytes) >> 8 == 0x4C;
    if (number == 0x80 && move == SAMP_OP_MOVE_TO_AX &&
        code->exe->addressing == SAMP_ABSOLUTE) {
        uint32_t call = samp_take_u32(&bytes);

        return call == 1 || call == 252;
    }
    return false;
}

/* The starts of a function's paths. Each is followed once. */
struct paths {
    uint64_t starts[MOST_PATHS];
    unsigned count, steps;
};

static bool add_path(struct paths *paths, uint64_t link_addr)
{
    for (unsigned i = 0; i < paths->count; i++)
        if (paths->starts[i] == link_addr)
            return true;
    if (paths->count == MOST_PATHS)
        return false;
    paths->starts[paths->count++] = link_addr;
    return true;
}

static bool note(struct samp_code *code, struct samp_instruction *instruction,
                 uint64_t previous, unsigned depth);

// NOLINTBEGIN(misc-no-recursion): no deeper than DEEPEST_CALL
static enum verdict follow(struct samp_code *code, struct paths *paths,
                           uint64_t link_addr, unsigned depth)
{
    struct samp_instruction step = {.link_addr = SAMP_NO_ADDR};

    do {
        uint64_t previous = step.link_addr;

        if (code->effort == 0 || ++paths->steps > MOST_STEPS ||
            !samp_decode(code, link_addr, &step))
            return CAN_RETURN;
        code->effort--;
        if (!note(code, &step, previous, depth))
            return OUT_OF_MEMORY;
        if (step.step == SAMP_RETURNS)
            return CAN_RETURN;
        if ((step.step == SAMP_JUMPS || step.step == SAMP_BRANCHES) &&
            !step.never_returns && !add_path(paths, step.target))
            return CAN_RETURN;
        link_addr += step.size;
    } while (samp_goes_on(&step));
    return CANNOT_RETURN;
}

static enum verdict judge(struct samp_code *code, uint64_t function, unsigned depth)
{
    uint32_t known = samp_hash_get(&code->returns, function);
    enum verdict verdict = CANNOT_RETURN;
    struct paths paths;

    if (known != SAMP_NONE)
        return (enum verdict)known;
    if (depth == DEEPEST_CALL || code->effort == 0)
        return CAN_RETURN;
    /* Until it is judged, the function is noted as returning, so that a recursive call
     * finds an answer and is not followed for ever. */
    if (!samp_hash_put(&code->returns, function, CAN_RETURN))
        return OUT_OF_MEMORY;
    paths.count = paths.steps = 0;
    add_path(&paths, function);
    for (unsigned i = 0; i < paths.count && verdict == CANNOT_RETURN; i++)
        verdict = follow(code, &paths, paths.starts[i], depth + 1);
    if (verdict == CANNOT_RETURN && !samp_hash_put(&code->returns, function, verdict))
        return OUT_OF_MEMORY;
    return verdict;
}

static bool note(struct samp_code *code, struct samp_instruction *instruction,
                 uint64_t previous, unsigned depth)
{
    enum verdict verdict = CAN_RETURN;

    if (instruction->step == SAMP_GOES_ON) {
        if (instruction->size == 2 &&
            ends_program(code, instruction->link_addr, previous))
            verdict = CANNOT_RETURN;
    } else if (instruction->import) {
        if (is_last_import(instruction->import))
            verdict = CANNOT_RETURN;
    } else if (instruction->step == SAMP_CALLS && instruction->target != SAMP_NO_ADDR &&
               instruction->target != samp_end_of(instruction)) {
        verdict = judge(code, instruction->target, depth);
    }
    instruction->never_returns = verdict == CANNOT_RETURN;
    return verdict != OUT_OF_MEMORY;
}
// NOLINTEND(misc-no-recursion)

bool samp_note_return(struct samp_code *code, struct samp_instruction *instruction,
                      uint64_t previous)
{
    return note(code, instruction, previous, 0);
}
