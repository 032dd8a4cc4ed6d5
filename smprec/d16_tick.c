/* Turns the clock's ticks into samples, and writes them out when DOS can be called. */

#define OPCODE_FAR_CALL 0x9A
#define OPCODE_CALL 0xE8
#define OPCODE_INT 0xCD
#define OPCODE_IRET 0xCF
#define OPCODE_MOV 0x88 /* and the three after it */
#define OPCODE_RET 0xC3
#define FAR_BIT 8

/* Where DOS keeps the stack pointer of a process's latest call. */
#define DOS_CALLING_STACK(process) DOS_LONG(process, 0x2E)
/* The frame of that call's INT lies above the registers that DOS saved. */
#define DOS_CALLING_FRAME(process)                                                       \
    (*(const unsigned __far *)DOS_MEMORY(process, 0x2E) + 18)
/* BP is the seventh of those registers. */
#define DOS_SAVED_BP 6
#define DOS_VECTOR 0x21

/* How far from a call to DOS a late tick may arrive, and the address that it gets. */
#define LATE_CODE_BYTES 12
#define LATE_STACK_BYTES 4
#define OUTSIDE_SEGMENT 2
#define OUTSIDE_DOS 1
#define TICKS_MAY_BE_LATE(frame)                                                         \
    (FP_OFF(frame) - DOS_CALLING_FRAME(ticks.process) <= LATE_STACK_BYTES)

/* How much stack a handler may have in use, and what is known of interrupted flags. */
#define HANDLER_WORDS 48
#define FIXED_FLAGS 0x032A
#define FIXED_FLAGS_SET 0x0202
#define TICKS_OF_PATIENCE 8

/* How far above a service's stack pointer the frame of its INT is looked for. */
#define SERVICE_WORDS 4

/* What an interrupt pushes. */
struct ticks_frame {
    unsigned ip, cs, flags;
};

static struct {
    unsigned process, stack_segment, stack_bottom;
    stack_word words; /* where the latest sample's stack started */
    volatile int is_writing;
    /* A long call, such as a wait for a key, would overfill the queue. Its later samples
     * are only counted, as repeats of the latest, and smprec_now waits for them. */
    smprec_u32 repeats;
} __near ticks;

/* The interrupted code's, from the handler's assembly code. */
static volatile unsigned __near ticks_bp;

/* Not static, so that the time that writing takes has a name in the map. */
void smprec_writing(void)
{
    int has_repeats;

    do {
        unsigned flags = dos_disable_interrupts();

        has_repeats = ticks.repeats > 0;
        if (has_repeats) {
            stack_add(STACK_COPY(stack.depth), stack.depth);
            smprec_now++;
            ticks.repeats--;
        }
        dos_restore_interrupts(flags);
        if (smprec_write_is_due())
            smprec_write_out();
    } while (has_repeats);
}

#define ticks_is_on_stack(segment, pointer)                                              \
    ((segment) == ticks.stack_segment && (pointer) >= ticks.stack_bottom &&              \
     (pointer) <= (unsigned)stack.top)

/* Whether the words are the frame of an INT in the program. */
#define ticks_is_call_out(words)                                                         \
    (stack_is_code((words)[1]) && DOS_BYTE((words)[1], (words)[0] - 2) == OPCODE_INT)

/* Whether the word seems to be a return address, if a near one is in `segment`. */
static int ticks_follows_call(stack_word word, unsigned segment)
{
    if (stack_is_code(word[1]) && DOS_BYTE(word[1], word[0] - 5) == OPCODE_FAR_CALL)
        return 1;
    return DOS_BYTE(stack_is_code(word[1]) ? word[1] : segment, word[0] - 3) ==
           OPCODE_CALL;
}

/* Whether the stack is as in the latest sample, from the INT that called out upwards.
 * Data may differ, as the call may be filling a buffer. */
static int ticks_is_same_call(void)
{
    stack_word end = STACK_COPY(1), call = STACK_COPY(stack.depth), was, is;

    if (!(smprec_sample.flags & SMPREC_OUTSIDE))
        return 0;
    while (call < end && !ticks_is_call_out(call))
        call++;
    if (call >= end)
        call = STACK_COPY(stack.depth);
    is = ticks.words + (call - STACK_COPY(stack.depth));
    for (was = call; was < end; was++, is++)
        if (*is != *was && (was == call || ticks_follows_call(was, call[1])))
            return 0;
    return 1;
}

/* Whether a service that runs on the program's stack still has the program's BP. To
 * change BP it would have pushed it, so no word below the INT's frame may look like one.
 */
static int ticks_is_callers_bp(stack_word word, unsigned bp)
{
    stack_word end = word + SERVICE_WORDS;

    for (; word < end && word + 1 < stack.top; word++) {
        if (ticks_is_call_out(word))
            return bp > (unsigned)word;
        if (*word >= ticks.stack_bottom && *word < (unsigned)stack.top)
            return 0;
    }
    return 0;
}

/* `pointer` is the stack pointer of the interrupted code, and ticks_bp its BP. */
static void ticks_add(unsigned cs, unsigned ip, unsigned segment, unsigned pointer)
{
    unsigned bp = ticks_bp;

    smprec_sample.address.segment = cs;
    smprec_sample.address.offset = ip;
    smprec_sample.flags = smprec_sample.frame_pointer = 0;
    if (!stack_is_code(cs)) {
        smprec_sample.flags = SMPREC_OUTSIDE;
        if (segment != ticks.stack_segment && dos_busy_flags[1]) {
            segment = (unsigned)(DOS_CALLING_STACK(ticks.process) >> 16);
            pointer = (unsigned)DOS_CALLING_STACK(ticks.process);
            bp = ticks_is_on_stack(segment, pointer) ? ((stack_word)pointer)[DOS_SAVED_BP]
                                                     : 0;
        } else if (!ticks_is_on_stack(segment, pointer) ||
                   !ticks_is_callers_bp((stack_word)pointer, bp)) {
            bp = 0;
        }
    }
    /* Code that counts with SP leaves it between words. */
    pointer += pointer & 1;
    ticks.words = (stack_word)pointer;
    if (ticks_is_on_stack(segment, pointer)) {
        if (bp >= ticks.stack_bottom && bp < (unsigned)stack.top)
            smprec_sample.frame_pointer = (unsigned)stack.top - bp;
        stack_add(ticks.words, ((unsigned)stack.top - pointer) / 2);
    } else {
        smprec_sample.flags |=
            smprec_sample.flags ? SMPREC_NO_STACK : SMPREC_NO_STACK | SMPREC_OTHER_STACK;
        stack_add(stack.top, 0);
    }
}

/* What lies past a RET is another function. The same byte also ends "mov bx,ax". */
static int ticks_is_return(unsigned cs, unsigned ip)
{
    return (DOS_BYTE(cs, ip) & ~FAR_BIT) == OPCODE_RET &&
           (DOS_BYTE(cs, ip - 1) & ~3) != OPCODE_MOV;
}

/* A tick that falls due at the end of a call to DOS, which under DOSBox is where all of
 * its time goes, arrives a few instructions later. If this is one, it is added as DOS's.
 */
static int ticks_add_late(const struct ticks_frame __far *frame)
{
    unsigned pointer = DOS_CALLING_FRAME(ticks.process);
    struct ticks_frame __near *call = (struct ticks_frame __near *)pointer;
    unsigned cs = frame->cs, ip = frame->ip, kept_ip, kept_cs;

    if (!stack_is_code(cs) || !ticks_is_on_stack(FP_SEG(frame), pointer))
        return 0;
    while (DOS_BYTE(cs, ip - 2) != OPCODE_INT || DOS_BYTE(cs, ip - 1) != DOS_VECTOR)
        if (frame->ip - --ip > LATE_CODE_BYTES || ticks_is_return(cs, ip))
            return 0;
    /* What the program has popped since the call may be BP. */
    if (FP_OFF(frame) != pointer)
        ticks_bp = 0;
    /* The handler's own frame lies where the call's did, which the scan must see. */
    kept_ip = call->ip;
    kept_cs = call->cs;
    call->ip = ip;
    call->cs = cs;
    ticks_add(OUTSIDE_SEGMENT, OUTSIDE_DOS, ticks.stack_segment, pointer);
    call->ip = kept_ip;
    call->cs = kept_cs;
    return 1;
}

/* A handler of the program's that has let interrupts in may not survive being held up by
 * a disk, so a write waits while there is an interrupt's frame near; but not for long, as
 * that may be a dead one. */
static int ticks_should_wait(stack_word word)
{
    static unsigned __near waited;
    stack_word end = stack.top - word > HANDLER_WORDS ? word + HANDLER_WORDS : stack.top;

    for (word += 2; word < end; word++)
        if ((*word & FIXED_FLAGS) == FIXED_FLAGS_SET && stack_is_code(word[-1]) &&
            ++waited < TICKS_OF_PATIENCE)
            return 1;
    waited = 0;
    return 0;
}

/* Whether the program was running, or a service had nothing left to do but return. */
static int ticks_may_write(const struct ticks_frame __far *frame)
{
    return ticks_is_on_stack(FP_SEG(frame), FP_OFF(frame)) &&
           (stack_is_code(frame->cs) || (DOS_BYTE(frame->cs, frame->ip) == OPCODE_IRET &&
                                         stack_is_code(frame[1].cs))) &&
           dos_is_idle();
}

static void ticks_during_writing(void)
{
    void(__far * place)(void) = (void(__far *)(void))smprec_writing;

    if (ticks.repeats > 0) {
        ticks.repeats++;
        return;
    }
    if (smprec_sampling)
        ticks_add(FP_SEG(place), FP_OFF(place), 0, 0);
    smprec_now++;
}

/* For a tick while the queue is filling up, or after such ticks. Returns whether it has
 * been counted as a repeat. */
static int ticks_repeat(const struct ticks_frame __far *frame)
{
    if (ticks.repeats > 0 && ticks_may_write(frame))
        ticks.is_writing = 1;
    if (ticks.is_writing ||
        (smprec_sampling && (ticks.repeats > 0 || !stack_is_code(frame->cs)) &&
         ticks_is_same_call())) {
        ticks.repeats++;
        return 1;
    }
    if (ticks.repeats > 0) {
        smprec_add_lost(smprec_now, ticks.repeats);
        smprec_now += ticks.repeats;
        ticks.repeats = 0;
    }
    return 0;
}

/* Runs with interrupts off. Returns whether smprec_writing() is to be called. */
static int ticks_on_clock(const struct ticks_frame __far *frame)
{
    dos_clock_acknowledge();
    if (ticks.is_writing) {
        ticks_during_writing();
        return 0;
    }
    /* From this size on, a mark first calls smprec_make_room(), and so is not early. */
    if ((queue.used > SMPREC_QUEUE_BYTES / 2 || ticks.repeats > 0) && ticks_repeat(frame))
        return ticks.is_writing;
    if (smprec_sampling && !(TICKS_MAY_BE_LATE(frame) && ticks_add_late(frame)))
        ticks_add(frame->cs, frame->ip, FP_SEG(frame), FP_OFF(frame + 1));
    smprec_now++;
    if (!smprec_write_is_due())
        return 0;
    return ticks.is_writing = ticks_may_write(frame) &&
                              !ticks_should_wait((stack_word)FP_OFF(frame + 1));
}

static void smprec_make_room(void)
{
    unsigned flags = dos_disable_interrupts();
    int is_safe = (flags & DOS_INTERRUPT_FLAG) && !ticks.is_writing && dos_is_idle();

    ticks.is_writing |= is_safe;
    dos_restore_interrupts(flags);
    if (is_safe) {
        smprec_write_out();
        smprec_writing();
        ticks.is_writing = 0;
    }
}
