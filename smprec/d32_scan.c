/* Finds the words on the program's stack that may be return addresses. Most of a stack is
 * as it was a period ago, and comparing it with a copy costs far less than a search. */

/* Deeper stacks are searched only for SCAN_CAPPED_WORDS. */
#define SCAN_MAX_WORDS 4096
#define SCAN_CAPPED_WORDS 96
/* The budget of words to search grows by this much each period, up to SCAN_MAX_WORDS. */
#define SCAN_WORDS_PER_PERIOD 256

static struct {
    const unsigned *bottom, *top;
    unsigned budget;
    unsigned copied; /* the outermost words, which have the track's known candidates */
    unsigned copy[SCAN_MAX_WORDS];
} scan;

/* Where return addresses can point, and the bits that no offset into that has. */
static unsigned scan_code_start, scan_code_size, scan_code_mask;
/* A range that holds both the code and the stack. */
static unsigned scan_pointer_start, scan_pointer_size;

#define SCAN_IS_CODE(word) ((word)-scan_code_start < scan_code_size)
#define SCAN_IS_ON_STACK(pointer) ((pointer) >= scan.bottom && (pointer) <= scan.top)

/* The inner loops, which must be fast whatever the program's options. */

/* Goes down from `word` and `copy`, bringing the copy up to date, until a value in the
 * range has come or gone. Returns how many of `count`, at least 1, are left, with that
 * one, whose copy stays as it was. */
unsigned scan_compare(const unsigned *word, unsigned *copy, unsigned count,
                      unsigned range_start, unsigned range_size);
/* Skips those of `count` words that do not point into the code. Returns how many words
 * are left, with the first that does. */
unsigned scan_skip_data(const unsigned *word, unsigned count);
/* The address of the first of `count` 16-bit words that is `half`, or else of the last.
 */
unsigned scan_find_half(const void *start, unsigned count, unsigned half);
void scan_copy(unsigned *to, const unsigned *from, unsigned count);

/* clang-format off */
#pragma aux scan_compare = \
    "std" \
    "again: repe cmpsd" \
    "je done" \
    "mov eax,[edi+4]" \
    "sub eax,edx" \
    "cmp eax,ebx" \
    "jb differs" \
    "mov eax,[esi+4]" \
    "sub eax,edx" \
    "cmp eax,ebx" \
    "jb differs" \
    "add eax,edx" \
    "mov [edi+4],eax" \
    "test ecx,ecx" \
    "jmp again" \
    "differs: inc ecx" \
    "done: cld" \
    parm [esi] [edi] [ecx] [edx] [ebx] value [ecx] modify exact [eax esi edi ecx];
#pragma aux scan_skip_data = \
    "again: jecxz done" \
    "skip: lodsd" \
    "sub eax,scan_code_start" \
    "test eax,scan_code_mask" \
    "loopnz skip" \
    "cmp eax,scan_code_size" \
    "jae again" \
    "inc ecx" \
    "done:" \
    parm [esi] [ecx] value [ecx] modify exact [eax ecx esi];
#pragma aux scan_find_half = "repne scasw" "sub edi,2" \
    parm [edi] [ecx] [eax] value [edi] modify exact [ecx edi];
#pragma aux scan_copy = "rep movsd" parm [edi] [esi] [ecx] modify exact [esi edi ecx];
/* clang-format on */

#define SCAN_RETURNS (smprec_scanned.returns)
#define SCAN_FULL (SCAN_RETURNS + SMPREC_MAX_CANDIDATES)

/* Stores in SCAN_RETURNS, as far as there is room, those of the innermost `count` words
 * that may be return addresses of a call or an INT. Returns the end of what it stored. */
static struct smprec_candidate *scan_collect(unsigned count)
{
    const unsigned *end = smprec_scanned.words + count;
    unsigned outer_words = smprec_sample.depth - count;
    struct smprec_candidate *found = SCAN_RETURNS;

    for (; (count = scan_skip_data(end - count, count)) > 0; count--) {
        const smprec_u8 *code = (const smprec_u8 *)*(end - count);

        if (SMPREC_FOLLOWS_CALL(code) || SMPREC_FOLLOWS_INT(code)) {
            found->offset = (unsigned)code;
            found->height = (smprec_u16)(outer_words + count);
            if (++found == SCAN_FULL)
                break;
        }
    }
    return found;
}

/* Takes the innermost words of a stack that is too deep, or for which there is no time.
 */
static void scan_capped(void)
{
    unsigned depth = smprec_sample.depth;
    unsigned count = depth < SCAN_CAPPED_WORDS ? depth : SCAN_CAPPED_WORDS;

    scan.copied = smprec_sample.unchanged = 0;
    smprec_sample.flags |= SMPREC_CAPPED;
    smprec_scanned.count = scan_collect(count) - SCAN_RETURNS;
    smprec_scanned.fresh_words = count;
    smprec_scanned.has_outer = 0;
    smprec_list_candidates();
}

/* How many of the outermost `count` words have no change of a value in the range. The
 * first `same` are known not to. */
#define SCAN_SAME(same, count, start, size)                                              \
    ((count)-scan_compare(scan.top - 1 - (same),                                         \
                          scan.copy + SCAN_MAX_WORDS - 1 - (same), (count) - (same),     \
                          start, size))

/* Completes the sample, whose new return addresses end at `next`. The track's known ones
 * hold up to the height `same`, and its saved frame pointers up to `stable`. Returns 0 if
 * the return addresses alone are too many. */
static int scan_join_known(const struct smprec_track *track,
                           struct smprec_candidate *next, unsigned same, unsigned stable)
{
    const struct smprec_candidate *end = track->known + SMPREC_MAX_CANDIDATES;
    const struct smprec_candidate *known = same ? end - track->known_count : end;

    while (known < end && known->height > same)
        known++;
    smprec_sample.unchanged = end - known;
    smprec_scanned.fresh_words = smprec_sample.depth - stable;
    /* If the list is full, the known frame pointers give up their room. */
    if (next + smprec_sample.unchanged >= SCAN_FULL) {
        stable = 0;
        smprec_scanned.fresh_words = smprec_sample.depth - same;
    }
    for (; known < end && known->height > stable && next < SCAN_FULL; known++)
        if (known->segment)
            *next++ = *known;
    if (next == SCAN_FULL)
        return 0;
    smprec_sample.unchanged = end - known;
    smprec_scanned.count = next - SCAN_RETURNS;
    while (known < end && !known->segment)
        known++;
    smprec_scanned.has_outer = known < end;
    if (known < end)
        *next = *known;
    smprec_list_candidates();
    return 1;
}

/* Gives the sample the stack that starts at `pointer`, and its EBP. It must then be added
 * to `track`. */
static void scan_stack(const struct smprec_track *track, const unsigned *pointer,
                       unsigned ebp)
{
    /* Code that counts with ESP leaves it between words, so this rounds it up. */
    unsigned depth = ((unsigned)scan.top - (unsigned)pointer) / 4;
    unsigned comparable = depth < scan.copied ? depth : scan.copied;
    unsigned stable = 0, same;

    smprec_scanned.words = pointer = scan.top - depth;
    smprec_sample.depth = depth;
    smprec_sample.frame_pointer =
        SCAN_IS_ON_STACK((const unsigned *)ebp) ? (unsigned)scan.top - ebp : 0;
    if (scan.budget < SCAN_MAX_WORDS)
        scan.budget += SCAN_WORDS_PER_PERIOD;
    /* A pointer into the stack that has changed calls for no new search of the words
     * below it, only for a new look at those below the known return addresses. */
    if (comparable > 0)
        stable = SCAN_SAME(0, comparable, scan_pointer_start, scan_pointer_size);
    same = stable;
    if (same < comparable && !SCAN_IS_CODE((scan.top - same)[-1]))
        same = SCAN_SAME(same, comparable, scan_code_start, scan_code_size);
    if (depth > SCAN_MAX_WORDS || depth - same > scan.budget) {
        scan_capped();
        return;
    }
    scan.budget -= depth - same;
    if (!scan_join_known(track, scan_collect(depth - same), same, stable)) {
        scan_capped();
        return;
    }
    scan_copy(scan.copy + SCAN_MAX_WORDS - depth, pointer, depth - same);
    scan.copied = depth;
}

static void scan_no_stack(void)
{
    smprec_sample.flags |= SMPREC_NO_STACK;
    smprec_sample.depth = smprec_sample.count = smprec_sample.unchanged = 0;
    scan.copied = smprec_sample.frame_pointer = 0;
}

/* Whether the innermost words hold what an interrupt of the program pushes. */
static int scan_sees_interrupt(const unsigned *word, unsigned selector)
{
    const unsigned *end =
        scan.top - word > SCAN_CAPPED_WORDS ? word + SCAN_CAPPED_WORDS : scan.top;

    /* The processor may leave the upper half of the selector's word as it was. */
    for (word++; word + 1 < end; word++) {
        word = (const unsigned *)(scan_find_half(word, (end - word - 1) * 2, selector) &
                                  ~3U);
        if ((smprec_u16)*word == selector && SCAN_IS_CODE(word[-1]) &&
            (word[1] & DOS_INTERRUPT_FLAG))
            return 1;
    }
    return 0;
}

static void scan_prepare(unsigned selector, unsigned code_start, unsigned code_end)
{
    unsigned i;

    scan_code_start = code_start + SMPREC_LONGEST_CALL;
    scan_code_size = code_end - scan_code_start;
    scan_code_mask = ~0U;
    while (scan_code_mask & scan_code_size)
        scan_code_mask <<= 1;
    scan.bottom = (const unsigned *)_STACKLOW;
    scan.top = (const unsigned *)_STACKTOP;
    smprec_scanned.top = _STACKTOP;
    scan_pointer_start = code_start < _STACKLOW ? code_start : _STACKLOW;
    scan_pointer_size =
        (code_end > _STACKTOP ? code_end : _STACKTOP) - scan_pointer_start;
    scan.budget = SCAN_MAX_WORDS;
    for (i = 0; i < SMPREC_MAX_CANDIDATES; i++)
        SCAN_RETURNS[i].segment = (smprec_u16)selector;
}
