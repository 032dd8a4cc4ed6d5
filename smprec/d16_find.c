/* Picks, from a group of 16 stack words, those that may be recorded: return addresses,
 * with their segments and an interrupt's flags, and the saved frame pointers just below
 * them. A set of words is a mask, in which bit 0 is the innermost word. */

#define GROUP_WORDS 16

/* Prologues push BP within this many words below their return address. */
#define FIND_SAVED_WORDS 7

/* The bits of the flags that are the same whenever a device interrupts. */
#define FIXED_FLAGS 0x032A
#define FIXED_FLAGS_SET 0x0202

/* So many bytes before a return address are read to tell an indirect call. */
#define FIND_CALL_BYTES 4

#define FIND_SEGMENTS 3
/* How far behind a call's target an address still counts as being in the callee. */
#define FIND_CALLEE_BYTES 1024
/* How far below a word in text the frame of its callee is searched. */
#define FIND_CALLEE_WORDS 2048

/* About how many instructions each step takes. */
#define FIND_GROUP_COST 130
#define FIND_OPCODE_COST 16
#define FIND_WORD_COST 150
#define FIND_SEARCH_COST 8

/* What the scan has met on its way out from the stack pointer. */
static struct {
    stack_word start;
    unsigned library_segment;
    /* A near return address lies in the segment of its callee, and so of some address
     * further in. These are the run-time library's segment, which has most near calls,
     * and the latest two others; 0 where none has been met. */
    unsigned segments[FIND_SEGMENTS];
    /* The words of the present group that are on the stack. */
    stack_word first;
    unsigned count;
    unsigned cost;   /* of the group so far */
    unsigned saved;  /* the mask of its saved frame pointers */
    int is_in_doubt; /* a word was left out that a later sample may bear out */
} __near find;

/* These two test the last `count` words of a group, which start at `words`. The first
 * gives the mask of the values from `first` up to, but not including, `first` + `size`.
 */
unsigned find_in_range(stack_word words, unsigned count, unsigned first, unsigned size);
/* The second gives those that, as offsets in `segment`, have a near call's opcode at one
 * of the right distances before them. Only `size` bytes are looked at. */
unsigned find_after_opcode(stack_word words, unsigned count, unsigned segment,
                           unsigned size);
/* How many of `count` words are left after the first that differs from `value`. */
unsigned find_left_after_other(stack_word words, unsigned count, unsigned value);

/* clang-format off */
#pragma aux find_left_after_other = "push ss" "pop es" "repe scasw" \
    parm [di] [cx] [ax] value [cx] modify exact [cx di es];
#pragma aux find_in_range = "xor di,di" \
    "again: lods word ptr ss:[si]" "sub ax,bx" "cmp ax,dx" "rcr di,1" "loop again" \
    parm [si] [cx] [bx] [dx] value [di] modify exact [ax cx si di];
#pragma aux find_after_opcode = "mov es,ax" "xor di,di" \
    "again: lods word ptr ss:[si]" "sub ax,4" "cmp ax,dx" "jae shift" \
    "xchg ax,bx" "mov ax,es:[bx]" \
    "cmp ah,0E8h" "je turn" "cmp ah,0FFh" "je turn" "cmp al,0FFh" "je turn" \
    "cmp byte ptr es:[bx+2],0FFh" \
    "turn: cmc" \
    "shift: rcr di,1" "loop again" \
    parm [si] [cx] [ax] [dx] value [di] modify exact [ax bx cx si di es];
/* clang-format on */

/* How many offsets of the segment, from FIND_CALL_BYTES on, lie in the program. */
static unsigned __near find_code_size(unsigned segment)
{
    unsigned paragraphs = program.first_segment + program.segment_count - segment;

    return (paragraphs >= 0x1000 ? 0 : paragraphs << 4) - FIND_CALL_BYTES;
}

#define FIND_IS_IN_CODE(segment, offset)                                                 \
    ((offset)-FIND_CALL_BYTES < find_code_size(segment))

/* The middle field of an indirect call's ModRM byte is 10h if it is near, and 18h if it
 * is far. These are the bits to compare with 10h, to accept the first or both. */
#define FIND_NEAR_ONLY 0x38
#define FIND_NEAR_OR_FAR 0x30

/* Whether `next` may follow a call through a register or memory. `kinds` is one of the
 * two above. */
static int __near find_follows_indirect(const smprec_u8 __far *next, smprec_u8 kinds)
{
    if (next[-2] == 0xFF && (next[-1] & kinds) == 0x10 &&
        (next[-1] >= 0xC0 || (next[-1] < 0x40 && (next[-1] & 7) != 6)))
        return 1;
    kinds |= 0xC0;
    if (next[-3] == 0xFF && (next[-2] & kinds) == 0x50)
        return 1;
    return next[-4] == 0xFF &&
           ((next[-3] & kinds) == 0x90 || (next[-3] & (kinds | 7)) == 0x16);
}

#define FIND_IS_PRINTABLE(value) ((unsigned)(value) - ' ' <= '~' - ' ')

/* How many words in a row, up to 4, are two printable characters each. `step` is 1 or -1.
 */
static unsigned __near find_text_run(stack_word word, int step)
{
    unsigned count = 0;

    for (; count < 4 && word >= find.start && FIND_IS_PRINTABLE(*word >> 8) &&
           FIND_IS_PRINTABLE(*word & 0xFF);
         word += step)
        count++;
    return count;
}

/* Whether the word is one of three in a row that read as text. The last of them may be a
 * character and the 0 that ends a string. */
static int __near find_is_in_text(stack_word word)
{
    unsigned count;

    if (!FIND_IS_PRINTABLE(*word & 0xFF))
        return 0;
    count = find_text_run(word, 1);
    count += FIND_IS_PRINTABLE(word[count]);
    return count > 0 && count + find_text_run(word - 1, -1) >= 3;
}

/* Whether the word lies above more text than saved registers are likely to make up, or
 * in the midst of a text. */
static int __near find_is_deep_in_text(stack_word word)
{
    unsigned below = find_is_in_text(word) ? find_text_run(word - 1, -1) : 0;

    return below == 4 || (below >= 2 && find_text_run(word, 1) >= 3);
}

/* Whether `next` may follow a call of any kind. */
static int __near find_follows_call(const smprec_u8 __far *next)
{
    return SMPREC_FOLLOWS_NEAR_CALL(next) || SMPREC_FOLLOWS_FAR_CALL(next) ||
           find_follows_indirect(next, FIND_NEAR_OR_FAR);
}

#define FIND_CALLEE_START(word)                                                          \
    ((unsigned)((word)-find.start) > FIND_CALLEE_WORDS ? (word)-FIND_CALLEE_WORDS        \
                                                       : find.start)

/* Now and then two characters of a text point behind a call by chance. But a true return
 * address may read as text too, and so may the registers that are saved next to it. So a
 * word in text is kept only if the sample, or a return address further in, lies in the
 * function that its call goes to. */
static int __near find_has_callee(stack_word word, unsigned segment, unsigned target)
{
    stack_word inner = word, end = FIND_CALLEE_START(word);

    if (!PROGRAM_IS_CODE(segment) || find_is_deep_in_text(word))
        return 0;
    if ((unsigned)smprec_sample.address.offset - target < FIND_CALLEE_BYTES)
        return 1;
    while (inner-- > end)
        if (*inner - target<FIND_CALLEE_BYTES && * inner> FIND_CALL_BYTES &&
            FIND_IS_IN_CODE(segment, *inner) &&
            find_follows_call(CODE_AT(segment, *inner)))
            break;
    SMPREC_CHARGE((unsigned)(word - inner) * FIND_SEARCH_COST);
    find.is_in_doubt |= inner < end;
    return inner >= end;
}

#define FIND_OPERAND(next, distance) (*(const unsigned __far *)((next) - (distance)))

static int __near find_is_near(stack_word word)
{
    const unsigned __near *segment = find.segments;

    for (; segment < find.segments + FIND_SEGMENTS; segment++) {
        const smprec_u8 __far *next = CODE_AT(*segment, *word);

        if (*segment == 0 || !FIND_IS_IN_CODE(*segment, *word))
            continue;
        if (SMPREC_FOLLOWS_NEAR_CALL(next) &&
            (!find_is_in_text(word) ||
             find_has_callee(word, *segment, *word + FIND_OPERAND(next, 2))))
            return 1;
        /* Few offsets follow an indirect call, so that is evidence enough. */
        if (find_follows_indirect(next, FIND_NEAR_ONLY) && !find_is_deep_in_text(word))
            return 1;
    }
    return 0;
}

/* For a word that has a segment of the program above it. */
static int __near find_follows_far_call(stack_word word)
{
    const smprec_u8 __far *next = CODE_AT(word[1], word[0]);

    if (word[0] <= FIND_CALL_BYTES || !FIND_IS_IN_CODE(word[1], word[0]))
        return 0;
    if (SMPREC_FOLLOWS_FAR_CALL(next))
        return !find_is_in_text(word + 1) ||
               find_has_callee(word, FIND_OPERAND(next, 2), FIND_OPERAND(next, 4));
    /* The linker shortens a far call within a segment to "push cs" and a near call. */
    if (SMPREC_FOLLOWS_NEAR_CALL(next))
        return !find_is_in_text(word + 1) ||
               find_has_callee(word, word[1], *word + FIND_OPERAND(next, 2));
    return (SMPREC_FOLLOWS_INT(next) || find_follows_indirect(next, FIND_NEAR_OR_FAR)) &&
           !find_is_deep_in_text(word + 1);
}

/* Returns the mask, from the word on, of an interrupt's frame or a far return
 * address; or 0. */
static unsigned __near find_far(stack_word word)
{
    if (!PROGRAM_IS_CODE(word[1]))
        return 0;
    if ((word[2] & FIXED_FLAGS) == FIXED_FLAGS_SET && !find_is_in_text(word + 2) &&
        (word[0] < FIND_CALL_BYTES || FIND_IS_IN_CODE(word[1], word[0])))
        return 7;
    return find_follows_far_call(word) ? 3 : 0;
}

/* Returns whether the segment is new among those for near addresses. */
static int __near find_note_segment(unsigned segment)
{
    int is_new;

    if (segment == find.segments[0] || segment == find.segments[1])
        return 0;
    if (segment == find.library_segment) {
        find.segments[0] = segment;
        return 1;
    }
    is_new = segment != find.segments[2];
    find.segments[2] = find.segments[1];
    find.segments[1] = segment;
    return is_new;
}

/* Starts on the stack of smprec_sample. */
static void __near find_start(stack_word words)
{
    unsigned cs = smprec_sample.address.segment;

    find.start = words;
    find.segments[1] = find.segments[2] = 0;
    /* With near function pointers, all compiled code is in the library's segment. */
    find.segments[0] =
        sizeof(void (*)(void)) == 2 || !PROGRAM_IS_CODE(cs) ? find.library_segment : 0;
    if (PROGRAM_IS_CODE(cs))
        find_note_segment(cs);
}

/* Takes note of the segments among the words that were kept of a group which has not
 * changed. */
static void __near find_pass(stack_word kept, unsigned count)
{
    unsigned i;

    SMPREC_CHARGE(count * 2 * FIND_SEARCH_COST);
    for (i = 0; i < count; i++)
        if (PROGRAM_IS_CODE(kept[i]) && kept[i] != find.segments[0] &&
            kept[i] != find.segments[1] &&
            (i == 0 || FIND_IS_IN_CODE(kept[i], kept[i - 1])))
            find_note_segment(kept[i]);
}

static unsigned __near find_maybe_near(unsigned segment)
{
    find.cost += find.count * FIND_OPCODE_COST;
    return find_after_opcode(find.first, find.count, segment, find_code_size(segment));
}

/* The mask of the words at which a return address starts. Adds all words of those to
 * `*kept`. */
static unsigned __near find_returns(stack_word words, unsigned __near *kept)
{
    unsigned maybe = find_in_range(find.first + 1, find.count, program.first_segment,
                                   program.segment_count);
    unsigned maybe_near = 0, returns = 0, bit, i;
    stack_word word = words;

    for (i = 0; i < FIND_SEGMENTS; i++)
        if (find.segments[i])
            maybe_near |= find_maybe_near(find.segments[i]);
    for (bit = 1; (maybe = (maybe | maybe_near) & (0 - bit)) != 0; bit <<= 1, word++) {
        unsigned mask;

        for (; !(maybe & bit); bit <<= 1)
            word++;
        find.cost += FIND_WORD_COST;
        mask = find_far(word);
        if (mask && find_note_segment(word[1]))
            maybe_near |= find_maybe_near(word[1]);
        if (mask || (maybe_near & bit && (mask = find_is_near(word)) != 0)) {
            returns |= bit;
            *kept |= mask * bit;
        }
    }
    return returns;
}

/* Whether a return address starts within reach of the word, from `above` on. */
static int __near find_is_below_return(stack_word word, stack_word above)
{
    for (; above <= word + FIND_SAVED_WORDS && above < program.stack_top; above++) {
        find.cost += FIND_WORD_COST;
        if (find_far(above) || find_is_near(above))
            return 1;
    }
    return 0;
}

/* For a word in text that points up the stack. It is taken for a saved frame pointer only
 * as a link of a chain: BP or a word further in points at it, and it points at another
 * frame. A far function sets bit 0 of the BP that it saves. */
static int __near find_is_chained(stack_word word)
{
    stack_word inner = word, end = FIND_CALLEE_START(word);
    stack_word outer = (stack_word)(*word & ~1);

    if (find_is_deep_in_text(word) || !find_is_below_return(outer, outer + 1))
        return 0;
    if ((unsigned)program.stack_top - smprec_sample.frame_pointer == (unsigned)word)
        return 1;
    while (inner-- > end && (*inner & ~1) != (unsigned)word)
        continue;
    SMPREC_CHARGE((unsigned)(word - inner) * FIND_SEARCH_COST);
    find.is_in_doubt |= inner < end;
    return inner >= end;
}

/* The mask of the words that may be saved frame pointers. */
static unsigned __near find_saved(stack_word words, unsigned returns)
{
    unsigned maybe = find_in_range(find.first, find.count, (unsigned)words,
                                   (unsigned)program.stack_top - (unsigned)words);
    unsigned saved = 0;
    stack_word word = words;
    unsigned bit;

    for (bit = 1; maybe; maybe &= ~bit, bit <<= 1, word++) {
        for (; !(maybe & bit); bit <<= 1)
            word++;
        find.cost += FIND_WORD_COST;
        if (*word > (unsigned)word &&
            (returns & ((bit << (FIND_SAVED_WORDS + 1)) - bit) ||
             find_is_below_return(word, words + GROUP_WORDS)) &&
            (!find_is_in_text(word) || find_is_chained(word)))
            saved |= bit;
    }
    return saved;
}

/* The mask of the words to keep. Groups must come from the innermost outwards. The first
 * may start below the stack pointer, and then nothing is kept there. */
static unsigned __near find_in_group(stack_word words)
{
    static unsigned __near kept;
    unsigned returns;

    find.first = words;
    if (words < find.start)
        find.first = find.start;
    find.count = GROUP_WORDS - (find.first - words);
    find.cost = FIND_GROUP_COST + find.count * 10;
    kept = find.saved = find.is_in_doubt = 0;
    /* Buffers are often filled with one value, which needs only one test. */
    if (words > find.start &&
        !find_left_after_other(words - 1, GROUP_WORDS + 3, *words) && !find_far(words) &&
        !find_is_near(words)) {
        SMPREC_CHARGE(FIND_GROUP_COST + FIND_WORD_COST);
        return 0;
    }
    /* The segment and flags of an address that starts in the group below. */
    if (words > find.start)
        kept = find_far(words - 1) >> 1;
    if (words > find.start + 1)
        kept |= find_far(words - 2) >> 2;
    returns = find_returns(words, &kept);
    find.saved = find_saved(words, returns) & ~kept;
    SMPREC_CHARGE(find.cost);
    return kept | find.saved;
}
