/* Records a 16-bit stack. Almost any 16-bit word could be a near or a far return address,
 * so testing each would cost too much. An entry instead holds all words that changed
 * since the sample before. */

/* The caps on a sample's cost. Only the innermost STACK_CAPPED_WORDS are taken of a stack
 * that is deeper than STACK_MAX_WORDS, or whose changes have used up the budget, which
 * grows by STACK_BYTES_PER_PERIOD. */
#define STACK_MAX_WORDS 1536
#define STACK_BYTES_PER_PERIOD 256
#define STACK_MAX_BUDGET 16384
#define STACK_CAPPED_WORDS 48

#define STACK_FLAGS_SHIFT 12

struct stack_entry {
    unsigned flags_and_depth, following_words, frame_pointer;
};

static struct smprec_track __near stack_track;

static struct {
    int budget;                         /* in bytes */
    unsigned depth;                     /* of the latest entry */
    unsigned deepest;                   /* of the entries in this block */
    unsigned copy[STACK_MAX_WORDS + 1]; /* what those add up to, and a spare word */
} __near stack;

#define STACK_COPY(depth) (stack.copy + STACK_MAX_WORDS - (depth))

/* Brings `count` words of the copy up to date, of which the last must be so already, and
 * lists the changes as runs. Returns the end of the list, at once if that passes `full`.
 */
unsigned __near *stack_compare(stack_word words, unsigned __near *copy, unsigned count,
                               void __near *list, const void __near *full);
void stack_move(unsigned __near *to, stack_word from, unsigned count);
void stack_clear(unsigned __near *words, unsigned count);

/* clang-format off */
#pragma aux stack_compare = "push ds" "push bp" "mov ax,ss" "mov ds,ax" "mov es,ax" \
    "again: repe cmpsw" "je done" \
    "cmp bx,dx" "jae done" \
    "mov bp,bx" "mov [bx],cx" "add bx,2" "mov ax,[si-2]" \
    "more: mov [di-2],ax" "mov [bx],ax" "add bx,2" \
    "add word ptr [bp],800h" "js again" \
    "lodsw" "scasw" "loopne more" \
    "jmp again" \
    "done: pop bp" "pop ds" \
    parm [si] [di] [cx] [bx] [dx] value [bx] modify exact [ax bx cx si di es];
#pragma aux stack_move = "push ds" "push ss" "pop ds" "push ss" "pop es" "rep movsw" "pop ds" \
    parm [di] [si] [cx] modify exact [cx si di es];
#pragma aux stack_clear = "push ss" "pop es" "xor ax,ax" "rep stosw" \
    parm [di] [cx] modify exact [ax cx di es];
/* clang-format on */

#define STACK_ENTRY(offset)                                                              \
    ((struct stack_entry __near *)(stack_track.entries + (offset)))
/* Short of this, there is room for an entry with a run of 16 words, the longest. */
#define STACK_FULL STACK_ENTRY(SMPREC_BLOCK_BYTES - sizeof(struct stack_entry) - 17 * 2)

/* Every block stands alone, so its first entry has all the words. Returns their end. */
static unsigned __near *stack_start_block(stack_word words)
{
    unsigned __near *list = (unsigned __near *)(STACK_ENTRY(0) + 1);

    smprec_start_block(&stack_track);
    stack.deepest = stack.depth;
    stack_move(STACK_COPY(stack.depth), words, stack.depth);
    stack_move(list, words, stack.depth);
    return list + stack.depth;
}

/* Records smprec_sample with a stack of `depth` words, innermost first. */
static void stack_add(stack_word words, unsigned depth)
{
    struct stack_entry __near *entry = STACK_ENTRY(stack_track.entry_bytes);
    const void __near *end = STACK_FULL;
    unsigned size;

    if ((depth > STACK_MAX_WORDS || stack.budget < 0) && depth > STACK_CAPPED_WORDS) {
        depth = STACK_CAPPED_WORDS;
        smprec_sample.flags |= SMPREC_CAPPED;
        smprec_sample.frame_pointer = 0;
    }
    stack.depth = depth;
    if (SMPREC_CAN_JOIN(&stack_track)) {
        if (depth > stack.deepest) {
            stack_clear(STACK_COPY(depth), depth - stack.deepest);
            stack.deepest = depth;
        }
        *STACK_COPY(0) = words[depth];
        end = stack_compare(words, STACK_COPY(depth), depth + 1, entry + 1, end);
    }
    if (end >= STACK_FULL) {
        entry = STACK_ENTRY(0);
        end = stack_start_block(words);
    }
    size = (unsigned)end - (unsigned)entry;
    entry->flags_and_depth = smprec_sample.flags << STACK_FLAGS_SHIFT | stack.depth;
    entry->following_words = (size - sizeof *entry) / 2;
    entry->frame_pointer = smprec_sample.frame_pointer;
    SMPREC_ADD_ENTRY(&stack_track, size);
    if (stack.budget < STACK_MAX_BUDGET)
        stack.budget += STACK_BYTES_PER_PERIOD;
    stack.budget -= size;
}

static void smprec_add_again(void)
{
    struct stack_entry __near *entry = STACK_ENTRY(stack_track.entry_bytes);

    if (!SMPREC_CAN_JOIN(&stack_track) || entry + 1 >= STACK_FULL) {
        stack_add(STACK_COPY(stack.depth), stack.depth);
        return;
    }
    entry->flags_and_depth = smprec_sample.flags << STACK_FLAGS_SHIFT | stack.depth;
    entry->following_words = 0;
    entry->frame_pointer = smprec_sample.frame_pointer;
    SMPREC_ADD_ENTRY(&stack_track, sizeof *entry);
}
