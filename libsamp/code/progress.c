/* A cycle makes no progress if, with all that it polls unchanged, running it once more
 * leaves the registers and memory as they were. So it is run a few times on a machine
 * that starts with arbitrary values. Moves and the stack are exact there, while any other
 * result is a hash of its operands, which tells only whether those were the same. */
#include "code/progress.h"

#include "code/effect.h"
#include "code/zydis.h"

#ifdef SAMP_HAVE_ZYDIS

enum {
    AX,
    DX = 2,
    SP = 4,
    BP,
    FIRST_SEGMENT = 8,
    NO_REGISTER = FIRST_SEGMENT + 6,
    /* A value that is saved and spilled takes a few turns to reach all its copies. */
    TURNS = 4,
    /* The cycle is run with several sets of starting values, since with only one a byte
     * that does change could repeat by chance. */
    TRIALS = 3,
    MOST_BYTES = 256,
    OP_PUSH_CS = 0x0E,
    OP_MULTIPLY_BYTE = 0xF6
};

static unsigned number_of(ZydisRegister r)
{
    if (r >= ZYDIS_REGISTER_AL && r <= ZYDIS_REGISTER_BH)
        return (unsigned)(r - ZYDIS_REGISTER_AL) % 4;
    if (r >= ZYDIS_REGISTER_AX && r <= ZYDIS_REGISTER_DI)
        return (unsigned)(r - ZYDIS_REGISTER_AX);
    if (r >= ZYDIS_REGISTER_EAX && r <= ZYDIS_REGISTER_EDI)
        return (unsigned)(r - ZYDIS_REGISTER_EAX);
    if (r >= ZYDIS_REGISTER_ES && r <= ZYDIS_REGISTER_GS)
        return FIRST_SEGMENT + (unsigned)(r - ZYDIS_REGISTER_ES);
    return NO_REGISTER;
}

static bool is_memory(const ZydisDecodedOperand *o)
{
    return o->type == ZYDIS_OPERAND_TYPE_MEMORY && o->mem.type == ZYDIS_MEMOP_TYPE_MEM;
}

static bool is_on_stack(const ZydisDecodedOperand *o)
{
    return o->mem.index == ZYDIS_REGISTER_NONE &&
           (number_of(o->mem.base) == SP || number_of(o->mem.base) == BP);
}

static bool is_written(const ZydisDecodedOperand *o)
{
    return o->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

static bool is_understood(const ZydisDecodedInstruction *is)
{
    static const ZydisMnemonic others[] = {
        ZYDIS_MNEMONIC_MOV,   ZYDIS_MNEMONIC_MOVZX, ZYDIS_MNEMONIC_MOVSX,
        ZYDIS_MNEMONIC_CMP,   ZYDIS_MNEMONIC_TEST,  ZYDIS_MNEMONIC_PUSH,
        ZYDIS_MNEMONIC_POP,   ZYDIS_MNEMONIC_LEA,   ZYDIS_MNEMONIC_XCHG,
        ZYDIS_MNEMONIC_AND,   ZYDIS_MNEMONIC_OR,    ZYDIS_MNEMONIC_XOR,
        ZYDIS_MNEMONIC_NOT,   ZYDIS_MNEMONIC_CALL,  ZYDIS_MNEMONIC_RET,
        ZYDIS_MNEMONIC_JMP,   ZYDIS_MNEMONIC_LES,   ZYDIS_MNEMONIC_LDS,
        ZYDIS_MNEMONIC_ENTER, ZYDIS_MNEMONIC_LEAVE, ZYDIS_MNEMONIC_CBW,
        ZYDIS_MNEMONIC_CWDE,  ZYDIS_MNEMONIC_CWD,   ZYDIS_MNEMONIC_CDQ,
        ZYDIS_MNEMONIC_NOP,   ZYDIS_MNEMONIC_PAUSE, ZYDIS_MNEMONIC_CLI,
        ZYDIS_MNEMONIC_STI,   ZYDIS_MNEMONIC_PUSHF, ZYDIS_MNEMONIC_PUSHFD,
        ZYDIS_MNEMONIC_POPF,  ZYDIS_MNEMONIC_POPFD};

    for (size_t i = 0; i < SAMP_COUNT(others); i++)
        if (is->mnemonic == others[i])
            return true;
    /* Of the conditional branches, LOOP and JCXZ go by a count and not by the flags. */
    if (is->meta.category == ZYDIS_CATEGORY_COND_BR)
        return is->opcode < 0xE0;
    return is->meta.category == ZYDIS_CATEGORY_BINARY ||
           is->meta.category == ZYDIS_CATEGORY_SHIFT ||
           is->meta.category == ZYDIS_CATEGORY_ROTATE ||
           is->meta.category == ZYDIS_CATEGORY_SETCC;
}

static bool adds_constant(const struct samp_decoded *d)
{
    ZydisMnemonic m = d->is.mnemonic;

    return m == ZYDIS_MNEMONIC_INC || m == ZYDIS_MNEMONIC_DEC ||
           ((m == ZYDIS_MNEMONIC_ADD || m == ZYDIS_MNEMONIC_SUB) &&
            d->operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE);
}

static enum samp_role role_of_memory(const struct samp_decoded *d,
                                     const ZydisDecodedOperand *o)
{
    if (!is_written(o))
        return SAMP_READS_MEMORY;
    return d->is.mnemonic == ZYDIS_MNEMONIC_MOV && o->mem.base == ZYDIS_REGISTER_NONE &&
                   o->mem.index == ZYDIS_REGISTER_NONE &&
                   d->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER
               ? SAMP_WRITES_VARIABLE
               : SAMP_WORKS;
}

enum samp_role samp_role_at(const struct samp_code *code, uint64_t link_addr,
                            unsigned *written)
{
    enum samp_role role = SAMP_COMPUTES;
    struct samp_decoded d;

    if (!samp_decode_operands(code, link_addr, &d) || d.link_addr != link_addr)
        return SAMP_WORKS;
    if (d.is.mnemonic == ZYDIS_MNEMONIC_IN || d.is.mnemonic == ZYDIS_MNEMONIC_INT ||
        d.is.mnemonic == ZYDIS_MNEMONIC_HLT)
        role = SAMP_POLLS;
    else if (!is_understood(&d.is))
        return SAMP_WORKS;
    if (d.is.mnemonic == ZYDIS_MNEMONIC_CALL || d.is.mnemonic == ZYDIS_MNEMONIC_INT)
        *written = ~0U;
    for (size_t i = 0; i < d.is.operand_count_visible; i++) {
        const ZydisDecodedOperand *o = &d.operands[i];

        if (is_memory(o) && !is_on_stack(o))
            role = role_of_memory(&d, o);
        if (o->type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;

        unsigned number = number_of(o->reg.value);

        if (number == NO_REGISTER ||
            (adds_constant(&d) && !((*written | 1U << SP | 1U << BP) >> number & 1)))
            return SAMP_WORKS;
        *written |= (unsigned)is_written(o) << number;
    }
    return role;
}

bool samp_writes_memory(const struct samp_code *code, uint64_t link_addr)
{
    struct samp_decoded d;

    return samp_decode_operands(code, link_addr, &d) && is_memory(&d.operands[0]) &&
           is_written(&d.operands[0]);
}

struct state {
    uint32_t registers[NO_REGISTER + 1], flags;
    uint32_t byte_count; /* of the memory that has been written */
    uint32_t addresses[MOST_BYTES];
    uint8_t bytes[MOST_BYTES];
};

struct machine {
    struct state now;
    uint32_t seed;
    uint32_t polled[2]; /* the last values from outside, which may be two halves */
    bool has_worked;
    bool has_pushed_cs; /* by the instruction before, to make a near call a far one */
};

static uint32_t mix(uint32_t a, uint32_t b)
{
    uint64_t x = (samp_pair_key(a, b) + 1) * 0x9E3779B97F4A7C15U;

    return (uint32_t)((x ^ x >> 32) * 0xD6E8FEB86659FD93U >> 32);
}

static uint32_t mask_of(unsigned bits)
{
    return bits >= 32 ? UINT32_MAX : (1U << bits) - 1;
}

static size_t find_byte(const struct state *s, uint32_t address)
{
    size_t i = 0;

    while (i < s->byte_count && s->addresses[i] != address)
        i++;
    return i;
}

static uint32_t load(const struct machine *m, uint32_t address, unsigned bits)
{
    uint32_t value = 0;

    for (unsigned k = 0; k < SAMP_MIN(bits, 32U) / 8; k++) {
        size_t i = find_byte(&m->now, address + k);
        uint8_t byte =
            i < m->now.byte_count ? m->now.bytes[i] : (uint8_t)mix(m->seed, address + k);

        value |= (uint32_t)byte << 8 * k;
    }
    return value;
}

static void store(struct machine *m, uint32_t address, unsigned bits, uint32_t value)
{
    for (unsigned k = 0; k < SAMP_MIN(bits, 32U) / 8; k++) {
        size_t i = find_byte(&m->now, address + k);

        if (i == MOST_BYTES) {
            m->has_worked = true;
            return;
        }
        if (i == m->now.byte_count)
            m->now.byte_count++;
        m->now.addresses[i] = address + k;
        m->now.bytes[i] = (uint8_t)(value >> 8 * k);
    }
}

static uint32_t take_polled(struct machine *m, uint32_t value)
{
    m->polled[1] = m->polled[0];
    return m->polled[0] = value;
}

static uint32_t offset_of(const struct machine *m, const struct samp_decoded *d,
                          const ZydisDecodedOperand *o)
{
    const uint32_t *registers = m->now.registers;

    return (registers[number_of(o->mem.base)] +
            registers[number_of(o->mem.index)] * o->mem.scale +
            (uint32_t)o->mem.disp.value) &
           mask_of(d->is.address_width);
}

static uint32_t address_of(const struct machine *m, const struct samp_decoded *d,
                           const ZydisDecodedOperand *o)
{
    return offset_of(m, d, o) +
           (is_on_stack(o) ? 0 : mix(m->now.registers[number_of(o->mem.segment)], 0));
}

static unsigned shift_of(ZydisRegister r)
{
    return r >= ZYDIS_REGISTER_AH && r <= ZYDIS_REGISTER_BH ? 8 : 0;
}

static void set_bits(struct machine *m, unsigned number, uint32_t mask, uint32_t value)
{
    m->now.registers[number] = (m->now.registers[number] & ~mask) | (value & mask);
}

/* The value of the operand with this index, or 0 if there is none. */
static uint32_t get(struct machine *m, const struct samp_decoded *d, size_t index)
{
    const ZydisDecodedOperand *o = &d->operands[index];

    if (o->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return m->now.registers[number_of(o->reg.value)] >> shift_of(o->reg.value) &
               mask_of(o->size);
    if (o->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return o->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? (uint32_t)o->imm.value.u : 0;
    if (!is_memory(o))
        return offset_of(m, d, o);

    uint32_t value = load(m, address_of(m, d, o), o->size);

    return is_on_stack(o) ? value : take_polled(m, value);
}

/* Writes an operand. A wait may keep the value that it polled in a variable; storing any
 * other value outside the stack counts as work. */
static void put(struct machine *m, const struct samp_decoded *d, size_t index,
                uint32_t value)
{
    const ZydisDecodedOperand *o = &d->operands[index];
    uint32_t mask = mask_of(o->size);

    if (o->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        set_bits(m, number_of(o->reg.value), mask << shift_of(o->reg.value),
                 value << shift_of(o->reg.value));
        return;
    }
    m->has_worked |=
        !is_on_stack(o) && (value ^ m->polled[0]) & mask && (value ^ m->polled[1]) & mask;
    store(m, address_of(m, d, o), o->size, value);
}

/* Moves the stack pointer down by `pushed` bytes, and returns its new value. */
static uint32_t move_stack(struct machine *m, const struct samp_decoded *d,
                           int32_t pushed)
{
    uint32_t mask = mask_of(d->is.stack_width);

    set_bits(m, SP, mask, m->now.registers[SP] - (uint32_t)pushed);
    return m->now.registers[SP] & mask;
}

static void push(struct machine *m, const struct samp_decoded *d, uint32_t value)
{
    store(m, move_stack(m, d, d->is.operand_width / 8), d->is.operand_width, value);
}

static uint32_t pop(struct machine *m, const struct samp_decoded *d)
{
    uint32_t value = load(m, move_stack(m, d, 0), d->is.operand_width);

    move_stack(m, d, -(d->is.operand_width / 8));
    return value;
}

/* The services that only tell the time or the state of the keyboard.
 * Each sets the registers from AX up to `last`. */
static void interrupt(struct machine *m, uint32_t number)
{
    static const struct {
        uint8_t number, function, last;
    } services[] = {{0x21, 0x0B, AX}, {0x21, 0x2C, DX}, {0x1A, 0x00, DX},
                    {0x16, 0x01, AX}, {0x16, 0x02, AX}, {0x16, 0x11, AX}};
    uint32_t function = m->now.registers[AX] >> 8 & 0xFF;

    for (size_t i = 0; i < SAMP_COUNT(services); i++) {
        if (services[i].number != number || services[i].function != function)
            continue;
        for (unsigned r = AX; r <= services[i].last; r++)
            set_bits(m, r, UINT16_MAX, take_polled(m, mix(m->seed, function << 8 | r)));
        m->now.flags = m->polled[0];
        return;
    }
    m->has_worked = true;
}

static void call_known(struct machine *m, const struct samp_decoded *d,
                       const struct samp_known_routine *routine)
{
    move_stack(m, d, -(routine->popped + (m->has_pushed_cs ? d->is.stack_width / 8 : 0)));
    if (routine->kind == SAMP_CHECKS_STACK)
        return;
    set_bits(m, AX, mask_of(d->is.stack_width), take_polled(m, mix(m->seed, AX)));
    if (d->is.stack_width == 16 && strcmp(routine->name, "kbhit") != 0)
        set_bits(m, DX, UINT16_MAX, take_polled(m, mix(m->seed, DX)));
}

/* The bits of an AND's result that are not known to be 0, by whole bytes. */
static uint32_t kept_by(const struct samp_decoded *d)
{
    uint32_t kept = 0;

    if (d->is.mnemonic != ZYDIS_MNEMONIC_AND ||
        d->operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return UINT32_MAX;
    for (uint32_t byte = 0xFF; byte; byte <<= 8)
        kept |= d->operands[1].imm.value.u & byte ? byte : 0;
    return kept;
}

static bool has_one_register_twice(const struct samp_decoded *d)
{
    return d->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           d->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           d->operands[0].reg.value == d->operands[1].reg.value;
}

static uint32_t hash_operands(struct machine *m, const struct samp_decoded *d)
{
    const ZydisAccessedFlags *flags = d->is.cpu_flags;
    uint32_t hash = flags && flags->tested ? m->now.flags : 0;

    for (size_t i = 0; i < d->is.operand_count_visible; i++)
        if (d->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            hash = mix(hash, get(m, d, i) & kept_by(d));
    return hash;
}

/* A multiplication or division with one operand, which works on AX and DX. */
static void multiply(struct machine *m, const struct samp_decoded *d)
{
    bool divides =
        d->is.mnemonic == ZYDIS_MNEMONIC_DIV || d->is.mnemonic == ZYDIS_MNEMONIC_IDIV;
    bool uses_dx = d->is.opcode != OP_MULTIPLY_BYTE;
    uint32_t mask = mask_of(uses_dx ? d->is.operand_width : 16);
    uint32_t factor = m->now.registers[AX] & (uses_dx || divides ? mask : 0xFF);

    m->now.flags = mix(mix(get(m, d, 0), factor),
                       uses_dx && divides ? m->now.registers[DX] & mask : 0);
    set_bits(m, AX, mask, m->now.flags);
    set_bits(m, DX, uses_dx ? mask : 0, mix(m->now.flags, DX));
}

static void compute(struct machine *m, const struct samp_decoded *d)
{
    const ZydisDecodedOperand *first = &d->operands[0];
    ZydisMnemonic is = d->is.mnemonic;
    unsigned number = first->type == ZYDIS_OPERAND_TYPE_REGISTER
                          ? number_of(first->reg.value)
                          : NO_REGISTER;
    uint32_t result = hash_operands(m, d);

    if (has_one_register_twice(d) &&
        (is == ZYDIS_MNEMONIC_XOR || is == ZYDIS_MNEMONIC_SUB))
        result = 0;
    else if (has_one_register_twice(d) && is == ZYDIS_MNEMONIC_SBB)
        result = m->now.flags;
    if (d->is.meta.category != ZYDIS_CATEGORY_SETCC && is != ZYDIS_MNEMONIC_NOT)
        m->now.flags = result;
    if (has_one_register_twice(d) &&
        (is == ZYDIS_MNEMONIC_OR || is == ZYDIS_MNEMONIC_AND))
        return;
    if ((number == SP || number == BP) && adds_constant(d)) {
        uint32_t amount = d->is.operand_count_visible > 1 ? get(m, d, 1) : 1;

        result = is == ZYDIS_MNEMONIC_ADD || is == ZYDIS_MNEMONIC_INC
                     ? get(m, d, 0) + amount
                     : get(m, d, 0) - amount;
    }
    if (is_written(first))
        put(m, d, 0, result & kept_by(d));
}

/* Executes a push, pop, enter or leave. False for any other instruction. */
static bool run_on_stack(struct machine *m, const struct samp_decoded *d)
{
    uint32_t mask = mask_of(d->is.stack_width);

    switch (d->is.mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
        push(m, d, get(m, d, 0));
        return true;
    case ZYDIS_MNEMONIC_POP:
        put(m, d, 0, pop(m, d));
        return true;
    case ZYDIS_MNEMONIC_PUSHF:
    case ZYDIS_MNEMONIC_PUSHFD:
        push(m, d, m->now.flags);
        return true;
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFD:
        m->now.flags = pop(m, d);
        return true;
    case ZYDIS_MNEMONIC_ENTER:
        push(m, d, m->now.registers[BP]);
        set_bits(m, BP, mask, m->now.registers[SP]);
        move_stack(m, d, (uint16_t)get(m, d, 0));
        return true;
    case ZYDIS_MNEMONIC_LEAVE:
        set_bits(m, SP, mask, m->now.registers[BP]);
        set_bits(m, BP, mask, pop(m, d));
        return true;
    default:
        return false;
    }
}

static void run_on_data(struct machine *m, const struct samp_decoded *d)
{
    uint32_t mask = mask_of(d->is.operand_width);
    uint32_t value;

    switch (d->is.mnemonic) {
    case ZYDIS_MNEMONIC_LES:
    case ZYDIS_MNEMONIC_LDS:
        value = get(m, d, 1);
        put(m, d, 0, value);
        m->now.registers[number_of(d->is.mnemonic == ZYDIS_MNEMONIC_LES
                                       ? ZYDIS_REGISTER_ES
                                       : ZYDIS_REGISTER_DS)] = value >> 16;
        break;
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_LEA:
        put(m, d, 0, get(m, d, 1));
        break;
    case ZYDIS_MNEMONIC_XCHG:
        value = get(m, d, 0);
        put(m, d, 0, get(m, d, 1));
        put(m, d, 1, value);
        break;
    case ZYDIS_MNEMONIC_CBW:
    case ZYDIS_MNEMONIC_CWDE:
        set_bits(m, AX, mask & ~mask_of(d->is.operand_width / 2U), 0);
        break;
    case ZYDIS_MNEMONIC_CWD:
    case ZYDIS_MNEMONIC_CDQ:
        set_bits(m, DX, mask, mix(m->now.registers[AX] & mask, DX));
        break;
    case ZYDIS_MNEMONIC_IN:
        value = d->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER ? get(m, d, 1) : 0;
        put(m, d, 0, take_polled(m, mix(~m->seed, value)));
        break;
    case ZYDIS_MNEMONIC_INT:
        interrupt(m, get(m, d, 0));
        break;
    default:
        if (d->is.operand_count_visible == 1 && !is_written(&d->operands[0]))
            multiply(m, d);
        else if (d->is.operand_count_visible)
            compute(m, d);
    }
}

static void run_step(struct machine *m, const struct samp_code *code,
                     const struct samp_cycle_step *step, const struct samp_decoded *d)
{
    const struct samp_instruction *is = &step->instruction;

    if (step->routine)
        call_known(m, d, step->routine);
    else if (is->step == SAMP_CALLS || is->step == SAMP_RETURNS)
        move_stack(m, d, samp_effect_at(code, is->link_addr).pushed);
    else if (is->step == SAMP_GOES_ON && !is->is_padding && !run_on_stack(m, d))
        run_on_data(m, d);
    m->has_pushed_cs = d->is.opcode == OP_PUSH_CS && d->is.length == 1;
}

/* Whether the last of a few turns of the cycle did no work and changed nothing. Stores in
 * `flags` the processor's flags before each step of that turn. */
static bool stands_still(const struct samp_code *code,
                         const struct samp_cycle_step *steps, size_t count, uint32_t seed,
                         uint32_t *flags)
{
    struct machine m = {.seed = seed, .now.flags = seed};
    struct state before = m.now;
    struct samp_decoded decoded;

    for (unsigned r = 0; r < NO_REGISTER; r++)
        m.now.registers[r] = mix(~seed, ~r);
    for (unsigned turn = 0; turn < TURNS && !m.has_worked; turn++) {
        before = m.now;
        for (size_t i = 0; i < count; i++) {
            if (!samp_decode_operands(code, steps[i].instruction.link_addr, &decoded))
                return false;
            flags[i] = m.now.flags;
            run_step(&m, code, &steps[i], &decoded);
        }
    }
    return !m.has_worked && memcmp(&before, &m.now, sizeof before) == 0;
}

enum samp_cycle_kind samp_judge_cycle(const struct samp_code *code,
                                      const struct samp_cycle_step *steps, size_t count)
{
    uint32_t flags[TRIALS][SAMP_LONGEST_CYCLE];

    for (uint32_t trial = 0; trial < TRIALS; trial++)
        if (!stands_still(code, steps, count, mix(trial, 0), flags[trial]))
            return SAMP_PROGRESSES;
    /* A branch that met the same flags in all trials tests constants, not something
     * polled, so the cycle is no wait. Branches in callees are exempt: they test
     * constants whenever the loop passes constant arguments. */
    for (size_t i = 0; i < count; i++)
        if (steps[i].instruction.step == SAMP_BRANCHES && steps[i].caller == SAMP_NONE &&
            flags[0][i] == flags[1][i] && flags[0][i] == flags[2][i])
            return SAMP_CANNOT_REPEAT;
    return SAMP_STANDS_STILL;
}

#else

bool samp_writes_memory(const struct samp_code *code, uint64_t link_addr)
{
    (void)code, (void)link_addr;
    return false;
}

enum samp_role samp_role_at(const struct samp_code *code, uint64_t link_addr,
                            unsigned *written)
{
    (void)code, (void)link_addr;
    *written = 0;
    return SAMP_WORKS;
}

enum samp_cycle_kind samp_judge_cycle(const struct samp_code *code,
                                      const struct samp_cycle_step *steps, size_t count)
{
    (void)code, (void)steps, (void)count;
    return SAMP_PROGRESSES;
}

#endif
