/* What an instruction does to the stack pointer and to the frame pointer. */
#include "code/effect.h"

#include "code/zydis.h"

#ifdef SAMP_HAVE_ZYDIS

enum {
    ALL_REGISTERS = 8,
    BP_AMONG_ALL = 6, /* pusha pushes it sixth */
    INTERRUPT_WORDS = 3,
    LARGEST_FRAME = 1 << 24
};

static bool is_stack_pointer(ZydisRegister r)
{
    return r == ZYDIS_REGISTER_SP || r == ZYDIS_REGISTER_ESP;
}

static bool is_frame_pointer(ZydisRegister r)
{
    return r == ZYDIS_REGISTER_BP || r == ZYDIS_REGISTER_EBP;
}

/* The register that an operand writes, if any. */
static ZydisRegister written(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                   operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE
               ? operand->reg.value
               : ZYDIS_REGISTER_NONE;
}

static struct samp_effect move(int64_t pushed)
{
    return pushed > LARGEST_FRAME || pushed < -LARGEST_FRAME
               ? (struct samp_effect){.kind = SAMP_LOSES_STACK}
               : (struct samp_effect){.pushed = (int32_t)pushed};
}

/* The effect of an instruction that names the stack pointer as its destination. */
static struct samp_effect assign(const struct samp_decoded *decoded)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    ZydisMnemonic mnemonic = decoded->is.mnemonic;

    if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC)
        return move(mnemonic == ZYDIS_MNEMONIC_DEC ? 1 : -1);
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && mnemonic == ZYDIS_MNEMONIC_SUB)
        return move(source->imm.value.s);
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && mnemonic == ZYDIS_MNEMONIC_ADD)
        return move(-source->imm.value.s);
    if (mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_AND)
        return (struct samp_effect){.kind = SAMP_GROWS_STACK};
    if (mnemonic == ZYDIS_MNEMONIC_LEA && is_stack_pointer(source->mem.base) &&
        source->mem.index == ZYDIS_REGISTER_NONE)
        return move(-source->mem.disp.value);
    if ((mnemonic == ZYDIS_MNEMONIC_LEA && is_frame_pointer(source->mem.base)) ||
        (mnemonic == ZYDIS_MNEMONIC_MOV && source->type == ZYDIS_OPERAND_TYPE_REGISTER &&
         is_frame_pointer(source->reg.value)))
        return (struct samp_effect){.kind = SAMP_RESTORES_STACK};
    return (struct samp_effect){.kind = SAMP_LOSES_STACK};
}

static struct samp_effect imply(const ZydisDecodedInstruction *is)
{
    int64_t word = is->operand_width / 8;
    int64_t address = is->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ? 2 * word : word;

    switch (is->mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_PUSHF:
    case ZYDIS_MNEMONIC_PUSHFD:
        return move(word);
    case ZYDIS_MNEMONIC_POP:
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFD:
        return move(-word);
    case ZYDIS_MNEMONIC_PUSHA:
    case ZYDIS_MNEMONIC_PUSHAD:
        return move(word * ALL_REGISTERS);
    case ZYDIS_MNEMONIC_POPA:
    case ZYDIS_MNEMONIC_POPAD:
        return move(-word * ALL_REGISTERS);
    case ZYDIS_MNEMONIC_ENTER:
        return move((uint16_t)is->raw.imm[0].value.u +
                    word * (1 + (uint8_t)is->raw.imm[1].value.u));
    case ZYDIS_MNEMONIC_LEAVE:
        return (struct samp_effect){.kind = SAMP_RESTORES_STACK};
    case ZYDIS_MNEMONIC_CALL:
        return move(address);
    case ZYDIS_MNEMONIC_RET:
        return move(-address - (uint16_t)is->raw.imm[0].value.u);
    case ZYDIS_MNEMONIC_INT:
        return (struct samp_effect){.kind = SAMP_INTERRUPTS,
                                    .pushed = is->stack_width / 8 * INTERRUPT_WORDS};
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
        return (struct samp_effect){.kind = SAMP_ENDS_INTERRUPT,
                                    .pushed = (int32_t)-word * INTERRUPT_WORDS};
    default:
        return move(0);
    }
}

struct bp_change {
    enum samp_bp_effect effect;
    int64_t offset;
};

/* The effect of an instruction that names the frame pointer as its destination. */
static struct bp_change assign_bp(const struct samp_decoded *decoded)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    ZydisMnemonic mnemonic = decoded->is.mnemonic;

    if (mnemonic == ZYDIS_MNEMONIC_POP)
        return (struct bp_change){SAMP_POPS_BP, 0};
    /* A far function of 16-bit code marks the BP that it saves by making it odd. */
    if (decoded->is.operand_width == 16 &&
        (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC))
        return (struct bp_change){SAMP_MOVES_BP, mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1};
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && mnemonic == ZYDIS_MNEMONIC_ADD)
        return (struct bp_change){SAMP_MOVES_BP, source->imm.value.s};
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && mnemonic == ZYDIS_MNEMONIC_SUB)
        return (struct bp_change){SAMP_MOVES_BP, -source->imm.value.s};
    if (mnemonic == ZYDIS_MNEMONIC_MOV && source->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        is_stack_pointer(source->reg.value))
        return (struct bp_change){SAMP_SETS_BP, 0};
    if (mnemonic == ZYDIS_MNEMONIC_LEA && is_stack_pointer(source->mem.base) &&
        source->mem.index == ZYDIS_REGISTER_NONE)
        return (struct bp_change){SAMP_SETS_BP, source->mem.disp.value};
    return (struct bp_change){SAMP_CLOBBERS_BP, 0};
}

static struct bp_change change_of_bp(const struct samp_decoded *decoded)
{
    const ZydisDecodedOperand *first = &decoded->operands[0];
    int64_t word = decoded->is.operand_width / 8;

    if (is_frame_pointer(written(&decoded->operands[1])))
        return (struct bp_change){SAMP_CLOBBERS_BP, 0};
    if (is_frame_pointer(written(first)))
        return assign_bp(decoded);
    switch (decoded->is.mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
        return first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                       is_frame_pointer(first->reg.value)
                   ? (struct bp_change){SAMP_PUSHES_BP, word}
                   : (struct bp_change){SAMP_KEEPS_BP, 0};
    case ZYDIS_MNEMONIC_PUSHA:
    case ZYDIS_MNEMONIC_PUSHAD:
        return (struct bp_change){SAMP_PUSHES_BP, word * BP_AMONG_ALL};
    case ZYDIS_MNEMONIC_POPA:
    case ZYDIS_MNEMONIC_POPAD:
        return (struct bp_change){SAMP_POPS_BP, word * (ALL_REGISTERS - BP_AMONG_ALL)};
    case ZYDIS_MNEMONIC_ENTER:
        return (struct bp_change){SAMP_ENTERS, word};
    case ZYDIS_MNEMONIC_LEAVE:
        return (struct bp_change){SAMP_LEAVES, 0};
    default:
        return (struct bp_change){SAMP_KEEPS_BP, 0};
    }
}

struct samp_effect samp_effect_at(const struct samp_code *code, uint64_t link_addr)
{
    struct samp_decoded decoded;

    if (!samp_decode_operands(code, link_addr, &decoded) ||
        is_stack_pointer(written(&decoded.operands[1])))
        return (struct samp_effect){.kind = SAMP_LOSES_STACK, .bp = SAMP_CLOBBERS_BP};

    struct samp_effect effect = is_stack_pointer(written(&decoded.operands[0]))
                                    ? assign(&decoded)
                                    : imply(&decoded.is);
    struct bp_change change = change_of_bp(&decoded);
    bool is_sane = change.offset <= LARGEST_FRAME && change.offset >= -LARGEST_FRAME;

    effect.bp = is_sane ? change.effect : SAMP_CLOBBERS_BP;
    effect.offset = is_sane ? (int32_t)change.offset : 0;
    return effect;
}

#else

struct samp_effect samp_effect_at(const struct samp_code *code, uint64_t link_addr)
{
    (void)code, (void)link_addr;
    return (struct samp_effect){.kind = SAMP_LOSES_STACK};
}

#endif
