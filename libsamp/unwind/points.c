/* A routine's depths are measured when it is first asked about. */
#include "unwind/points.h"

#include "base/error.h"
#include "code/effect.h"
#include "code/find_clues.h"
#include "code/returns.h"

enum {
    DEEPEST_SHARING = 4, /* epilogues that jump to others */
    LONGEST_CALL = 8,
    STEPS_TO_EXIT = 8,
    LONGEST_START = 400 /* instructions in an entry routine */
};

static const struct samp_step_depth *step_at(const struct samp_routines *r,
                                             uint32_t index, uint64_t key)
{
    const struct samp_routine *routine = &r->all.at[index];

    if (!routine->step_count)
        return NULL;

    const struct samp_step_depth *steps = &r->steps.at[routine->first_step];
    size_t rank = samp_rank(steps, routine->step_count, sizeof *steps, key);

    return rank && key - steps[rank - 1].key < steps[rank - 1].size ? &steps[rank - 1]
                                                                    : NULL;
}

static int32_t depth_at(void *context, uint64_t key)
{
    const struct samp_routines *r = context;
    uint32_t index = samp_routine_at(r, key);
    const struct samp_step_depth *step =
        index == SAMP_NONE ? NULL : step_at(r, index, key);

    return step && step->key == key ? step->depth : SAMP_NO_DEPTH;
}

static int32_t popped_by(void *context, uint64_t target)
{
    const struct samp_routines *r = context;
    uint32_t index = samp_routine_at(r, target);

    return index == SAMP_NONE ? SAMP_NO_DEPTH : r->all.at[index].popped;
}

static bool keep_depths(struct samp_routines *r, uint32_t index,
                        const struct samp_flow *flow)
{
    struct samp_routine *routine = &r->all.at[index];
    struct samp_surroundings around = {popped_by, depth_at, r,
                                       routine->is_called || routine->pointee == index ||
                                           samp_has_prologue(r->code, routine->start)};
    size_t count = flow->instructions.count;
    int32_t *depths = samp_zeroed(count, sizeof *depths);
    bool ok = depths && SAMP_RESERVE(&r->steps, r->steps.count + count) &&
              samp_find_depths(r->code, flow, &around, depths);

    routine->first_step = (uint32_t)r->steps.count;
    for (size_t i = 0; ok && i < count; i++, routine->step_count++)
        r->steps.at[r->steps.count++] = (struct samp_step_depth){
            flow->instructions.at[i].key, depths[i], flow->instructions.at[i].size};
    free(depths);
    return ok;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_SHARING
static samp_status measure(struct samp_routines *r, uint32_t index, unsigned level,
                           samp_error *err)
{
    struct samp_routine *routine = &r->all.at[index];
    struct samp_flow flow = {0};

    if (routine->is_measured || level == DEEPEST_SHARING)
        return SAMP_OK;
    routine->is_measured = true;
    for (uint32_t i = 0; i < routine->tail_count; i++)
        SAMP_TRY(
            measure(r, r->tails.at[routine->first_tail + i].routine, level + 1, err));

    samp_status status = samp_routine_flow(r, index, &flow, err);

    if (status == SAMP_OK)
        status = samp_allocated(keep_depths(r, index, &flow), err);
    samp_flow_free(&flow);
    return status;
}

samp_status samp_point_running(struct samp_routines *r, uint64_t key,
                               struct samp_point *point, samp_error *err)
{
    *point = (struct samp_point){samp_routine_at(r, key), SAMP_NO_DEPTH, SAMP_NONE,
                                 SAMP_NO_CALL, false};
    if (point->routine == SAMP_NONE)
        return SAMP_OK;
    SAMP_TRY(measure(r, point->routine, 0, err));
    point->depth = depth_at(r, key);
    return SAMP_OK;
}

static bool never_returns(struct samp_code *code, struct samp_instruction call)
{
    call.step = SAMP_CALLS;
    return samp_note_return(code, &call, SAMP_NO_KEY) && call.never_returns;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than `steps`
static bool soon_exits(struct samp_code *code, uint64_t key, unsigned steps)
{
    struct samp_instruction at;

    for (uint64_t previous = SAMP_NO_KEY; steps-- && samp_decode(code, key, &at);
         previous = key, key += at.size) {
        if (at.step == SAMP_CALLS || at.step == SAMP_JUMPS)
            return never_returns(code, at);
        if (at.step == SAMP_BRANCHES && soon_exits(code, at.target, steps))
            return true;
        if (!samp_note_return(code, &at, previous) || !samp_goes_on(&at))
            return at.never_returns;
    }
    return false;
}

/* Start-up code gives what main returns to exit. */
static bool has_result_for_exit(struct samp_code *code,
                                const struct samp_instruction *call)
{
    return soon_exits(code, samp_end_of(call), STEPS_TO_EXIT);
}

/* Whether the entry calls the routine, and not as it would call main. */
static bool is_called_by(const struct samp_routines *r, const struct samp_routine *entry,
                         uint64_t start)
{
    struct samp_instruction at;
    uint64_t key = entry->start;

    for (unsigned i = 0; i < LONGEST_START && key < entry->end; i++) {
        if (!samp_decode(r->code, key, &at))
            at = (struct samp_instruction){.size = 1};
        if ((at.step == SAMP_CALLS || at.step == SAMP_JUMPS) && at.target == start)
            return at.step == SAMP_JUMPS || !has_result_for_exit(r->code, &at);
        key = at.step == SAMP_JUMPS && at.target > key && at.target < entry->end
                  ? at.target
                  : key + at.size;
    }
    return false;
}

static bool is_start_up(const struct samp_routines *r, uint32_t index)
{
    uint32_t entry = samp_routine_at(r, r->code->exe->entry);

    return r->all.at[index].is_entry ||
           (entry != SAMP_NONE &&
            is_called_by(r, &r->all.at[entry], r->all.at[index].start));
}

static enum samp_call_kind kind_of(const struct samp_instruction *at,
                                   struct samp_effect effect)
{
    if (at->step != SAMP_CALLS)
        return effect.kind == SAMP_INTERRUPTS ? SAMP_INTERRUPT_CALL : SAMP_NO_CALL;
    if (at->import)
        return SAMP_IMPORT_CALL;
    return at->is_indirect ? SAMP_POINTER_CALL : SAMP_DIRECT_CALL;
}

/* Code that no path was seen to reach can only be decoded backwards. */
static bool find_call(const struct samp_routines *r, uint32_t index, uint64_t end,
                      struct samp_instruction *at)
{
    const struct samp_step_depth *step = step_at(r, index, end - 1);

    if (step)
        return step->key + step->size == end && samp_decode(r->code, step->key, at);
    for (unsigned size = 2; size <= LONGEST_CALL; size++)
        if (samp_decode(r->code, end - size, at) && at->size == size &&
            at->step == SAMP_CALLS)
            return true;
    return false;
}

samp_status samp_point_returned_to(struct samp_routines *r, uint64_t key,
                                   struct samp_point *point, samp_error *err)
{
    uint32_t index = samp_routine_at(r, key - 1);
    struct samp_instruction call;

    *point =
        (struct samp_point){SAMP_NONE, SAMP_NO_DEPTH, SAMP_NONE, SAMP_NO_CALL, false};
    if (index == SAMP_NONE)
        return SAMP_OK;
    SAMP_TRY(measure(r, index, 0, err));
    if (!find_call(r, index, key, &call))
        return SAMP_OK;

    struct samp_effect effect = samp_effect_at(r->code, call.key);

    if ((point->call = (uint8_t)kind_of(&call, effect)) == SAMP_NO_CALL)
        return SAMP_OK;
    point->routine = index;
    point->callee = samp_routine_at(r, call.target);
    point->depth = depth_at(r, call.key);
    if (point->depth != SAMP_NO_DEPTH)
        point->depth += effect.pushed;
    point->calls_main = point->call == SAMP_DIRECT_CALL &&
                        has_result_for_exit(r->code, &call) && is_start_up(r, index);
    return SAMP_OK;
}
