/* The depth is 0 at a function's entry and at each return, and most instructions fix how
 * it differs from their successors'. Those equations are solved first, with a union-find
 * structure, which works from both ends of the function at once.
 *
 * A call through a pointer gives no equation, since its callee may pop any number of
 * arguments. It gives two inequalities: the depth does not rise across it, and does not
 * fall below the function's local variables. They bound the depths that the equations
 * leave open, and usually the two bounds meet. */
#include "unwind/depths.h"

#include "code/returns.h"

enum {
    /* The fewest bytes that count as local variables. A smaller subtraction from the
     * stack pointer may only make room for an argument. */
    SMALLEST_LOCALS = 16,
    /* The most passes that narrow the bounds. Bounds that have not settled by then are
     * still true, only wider than they could be. */
    MOST_ROUNDS = 8
};

/* What may have happened to the stack pointer on the way to an instruction. */
enum history {
    WAS_GROWN = 1,
    WAS_LOST = 2
};

/* An instruction, in a set of those whose depths are tied to each other. */
struct node {
    uint32_t parent;
    int64_t above;       /* its depth less its parent's */
    int64_t least, most; /* of a set's root: the bounds of its depth */
    uint32_t block;
    int32_t pushed; /* for a call, what is left once it has returned */
    bool has_unknown_callee;
    uint8_t history;
};

struct solver {
    const struct samp_flow *flow;
    const struct samp_effect *effects;
    const struct samp_surroundings *around;
    struct node *nodes;
    uint32_t count; /* of instructions; one more node stands for the depth 0 */
    /* The instruction that makes room for the local variables, and the depth after it. */
    uint32_t locals_made_at;
    int64_t locals_depth;
    bool can_undo_growth; /* of the stack, without knowing the amount */
    bool moves_at_run_time, misaligns_stack;
    bool is_contradictory;
};

static uint32_t successor_count(const struct solver *s, uint32_t i)
{
    const struct samp_flow_block *block = &s->flow->blocks.at[s->nodes[i].block];

    return i + 1 < block->first + block->count ? 1 : block->edge_count;
}

static uint32_t successor(const struct solver *s, uint32_t i, uint32_t number)
{
    const struct samp_flow *flow = s->flow;
    const struct samp_flow_block *block = &flow->blocks.at[s->nodes[i].block];

    return i + 1 < block->first + block->count
               ? i + 1
               : flow->blocks.at[flow->edges.at[block->first_edge + number]].first;
}

/* A call of the very next instruction only pushes its address. */
static bool is_call(const struct solver *s, uint32_t i)
{
    const struct samp_instruction *at = &s->flow->instructions.at[i];

    return at->step == SAMP_CALLS && at->target != samp_end_of(at);
}

static bool sets_stack_pointer(const struct samp_effect *effect)
{
    return effect->kind == SAMP_RESTORES_STACK || effect->kind == SAMP_LOSES_STACK;
}

static void describe(struct solver *s, uint32_t i)
{
    const struct samp_effect *effect = &s->effects[i];
    struct node *node = &s->nodes[i];

    node->pushed = effect->kind == SAMP_INTERRUPTS ? 0 : effect->pushed;
    if (is_call(s, i)) {
        int32_t popped =
            s->around->popped_by(s->around->context, s->flow->instructions.at[i].target);

        node->has_unknown_callee = popped == SAMP_NO_DEPTH;
        node->pushed = node->has_unknown_callee ? 0 : effect->pushed - popped;
    }
    /* Setting up a frame pointer is enough to count here. The instruction that restores
     * the stack pointer from it may be in an epilogue that is shared with another
     * function, or be left out of a function that never returns. */
    s->can_undo_growth |= sets_stack_pointer(effect) ||
                          (node->block == 0 && !s->moves_at_run_time &&
                           (effect->bp == SAMP_SETS_BP || effect->bp == SAMP_ENTERS));
    s->moves_at_run_time |=
        effect->kind == SAMP_GROWS_STACK || effect->kind == SAMP_LOSES_STACK;
    s->misaligns_stack |= effect->pushed % s->around->word_size != 0;
}

/* Marks what can run after an instruction of this kind, up to and including the next one
 * that sets the stack pointer. */
static bool spread_history(struct solver *s, enum samp_effect_kind kind, uint8_t history)
{
    samp_indexes waiting = {0};
    bool ok = true;

    for (uint32_t i = 0; ok && i < s->count; i++)
        if (s->effects[i].kind == kind)
            ok = SAMP_PUSH(&waiting, i);
    while (ok && waiting.count) {
        uint32_t i = waiting.at[--waiting.count];

        for (uint32_t k = 0; ok && k < successor_count(s, i); k++) {
            uint32_t next = successor(s, i, k);

            if (!(s->nodes[next].history & history) &&
                !sets_stack_pointer(&s->effects[next]))
                ok = SAMP_PUSH(&waiting, next);
            s->nodes[next].history |= history;
        }
    }
    free(waiting.at);
    return ok;
}

/* After alloca, the depth at one instruction differs from run to run. But a function that
 * cannot undo that has to take back a known amount, as after gcc's probe of a large
 * frame, and there the equations hold. */
static bool has_variable_depth(const struct solver *s, uint32_t i)
{
    return s->nodes[i].history & WAS_GROWN && s->can_undo_growth;
}

/* The root of a node's set. Adds to `above` how much deeper the node is. */
static struct node *find_root(struct node *nodes, uint32_t i, int64_t *above)
{
    while (nodes[i].parent != i) {
        const struct node *parent = &nodes[nodes[i].parent];

        nodes[i].above += parent->above;
        nodes[i].parent = parent->parent;
        *above += nodes[i].above;
        i = nodes[i].parent;
    }
    return &nodes[i];
}

/* Says that the depth at `to` is that at `from` plus `more`. False if it is known not to
 * be. */
static bool tie(struct solver *s, uint32_t from, uint32_t to, int64_t more)
{
    int64_t to_above = 0;
    struct node *from_root = find_root(s->nodes, from, &more);
    struct node *to_root = find_root(s->nodes, to, &to_above);

    if (from_root == to_root)
        return more == to_above;
    to_root->parent = from_root->parent;
    to_root->above = more - to_above;
    return true;
}

static bool moves_by_known_amount(const struct solver *s, uint32_t i)
{
    enum samp_effect_kind kind = s->effects[i].kind;

    return (kind == SAMP_MOVES_STACK || kind == SAMP_INTERRUPTS) &&
           !s->nodes[i].has_unknown_callee && !has_variable_depth(s, i);
}

/* Whether instruction `i` is a call that may never return. Such a call seems to fall
 * through into unrelated code, which is really reached by a jump and so starts a
 * block. */
static bool may_not_return(const struct solver *s, uint32_t i)
{
    return is_call(s, i) && successor_count(s, i) &&
           s->nodes[successor(s, i, 0)].block != s->nodes[i].block;
}

static void tie_successors(struct solver *s, uint32_t i)
{
    for (uint32_t k = 0; moves_by_known_amount(s, i) && k < successor_count(s, i); k++)
        if (!has_variable_depth(s, successor(s, i, k)) &&
            !tie(s, i, successor(s, i, k), s->nodes[i].pushed) && !may_not_return(s, i))
            s->is_contradictory = true;
}

/* Adds the equation for a jump out of the function. Watcom also jumps to functions that
 * never return, such as longjmp, and does so from any depth. So a contradiction with the
 * other equations is ignored. */
static void tie_exit(struct solver *s, const struct samp_flow_exit *exit)
{
    const struct samp_surroundings *around = s->around;
    uint32_t i = samp_flow_instruction_at(s->flow, exit->from);
    int32_t depth = around->depth_at(around->context, exit->to);

    if (i != SAMP_NONE && depth != SAMP_NO_DEPTH && !is_call(s, i) &&
        moves_by_known_amount(s, i) &&
        around->popped_by(around->context, exit->to) != SAMP_NO_DEPTH)
        tie(s, s->count, i, depth - s->nodes[i].pushed);
}

/* Forgets all equations, and then sets the entry's depth to 0 if the function is known to
 * be called. */
static void start_equations(struct solver *s)
{
    for (uint32_t i = 0; i <= s->count; i++) {
        s->nodes[i].parent = i;
        s->nodes[i].above = 0;
    }
    if (s->around->is_called && !s->nodes[0].history)
        tie(s, s->count, 0, 0);
}

static void solve_equations(struct solver *s)
{
    start_equations(s);
    for (uint32_t i = 0; i < s->count; i++) {
        if (s->flow->instructions.at[i].step == SAMP_RETURNS && !has_variable_depth(s, i))
            s->is_contradictory |= !tie(s, s->count, i, 0);
        if (!may_not_return(s, i))
            tie_successors(s, i);
    }
    /* Exits, and calls that may not return, give doubtful equations. They come last,
     * since tie() ignores an equation that contradicts earlier ones. */
    for (size_t i = 0; i < s->flow->exits.count; i++)
        tie_exit(s, &s->flow->exits.at[i]);
    for (uint32_t i = 0; i < s->count; i++)
        if (may_not_return(s, i))
            tie_successors(s, i);
    if (s->around->may_be_called && !s->nodes[0].history)
        tie(s, s->count, 0, 0);
}

/* Where the equations contradict each other, as in a loop that pushes, the prologue can
 * still be trusted. It may set up a frame pointer. */
static void solve_prologue(struct solver *s)
{
    const struct samp_flow_block *first = &s->flow->blocks.at[0];

    start_equations(s);
    if (first->is_jumped_to)
        s->nodes[0].parent = 0;
    else if (s->around->may_be_called)
        tie(s, s->count, 0, 0);
    for (uint32_t i = 0; i + 1 < first->count; i++)
        tie_successors(s, i);
}

struct bounds {
    int64_t least, most;
};

static struct bounds bounds_of(struct solver *s, uint32_t i)
{
    int64_t above = 0;
    const struct node *root = find_root(s->nodes, i, &above);

    return (struct bounds){root->least + above, root->most + above};
}

/* Returns whether the bounds got narrower. */
static bool narrow(struct solver *s, uint32_t i, int64_t least, int64_t most)
{
    int64_t above = 0;
    struct node *root = find_root(s->nodes, i, &above);
    bool narrows = least - above > root->least || most - above < root->most;

    root->least = SAMP_MAX(root->least, least - above);
    root->most = SAMP_MIN(root->most, most - above);
    return narrows;
}

/* A callee may pop arguments but leaves nothing pushed, so the depth after a call is at
 * most that before it. Returns whether this narrowed any bounds. */
static bool narrow_across_call(struct solver *s, uint32_t i)
{
    if (!s->nodes[i].has_unknown_callee || s->nodes[i].history ||
        !successor_count(s, i) || s->nodes[successor(s, i, 0)].history)
        return false;

    uint32_t next = successor(s, i, 0);
    bool narrows_next = narrow(s, next, 0, bounds_of(s, i).most);

    return narrow(s, i, bounds_of(s, next).least, SAMP_ANY_DEPTH) || narrows_next;
}

static void find_locals(struct solver *s)
{
    for (uint32_t i = 0; i < s->flow->blocks.at[0].count; i++) {
        struct bounds bounds = bounds_of(s, i);

        if (s->nodes[i].pushed >= SMALLEST_LOCALS && bounds.least == bounds.most) {
            s->locals_made_at = i;
            s->locals_depth = bounds.least + s->nodes[i].pushed;
            return;
        }
    }
}

static void start_bounds(struct solver *s)
{
    for (uint32_t i = 0; i <= s->count; i++) {
        s->nodes[i].least = INT32_MIN;
        s->nodes[i].most = INT32_MAX;
    }
    narrow(s, s->count, 0, 0);
    for (uint32_t i = 0; i < s->count; i++)
        if (bounds_of(s, i).least != bounds_of(s, i).most)
            narrow(s, i, 0, SAMP_ANY_DEPTH);
}

/* False if the inequalities cannot all hold. */
static bool solve_inequalities(struct solver *s)
{
    bool has_narrowed = true;

    for (uint32_t i = s->locals_made_at; i < s->count; i++)
        if (s->nodes[i].has_unknown_callee && successor_count(s, i))
            narrow(s, successor(s, i, 0), s->locals_depth, SAMP_ANY_DEPTH);
    for (unsigned round = 0; has_narrowed && round < MOST_ROUNDS; round++) {
        has_narrowed = false;
        for (uint32_t i = 0; i < s->count; i++)
            has_narrowed |= narrow_across_call(s, i);
        for (uint32_t i = s->count; i-- > 0;)
            has_narrowed |= narrow_across_call(s, i);
    }
    for (uint32_t i = 0; i < s->count; i++)
        if (bounds_of(s, i).least > bounds_of(s, i).most)
            return false;
    return true;
}

static void solve(struct solver *s)
{
    solve_equations(s);
    if (s->is_contradictory)
        solve_prologue(s);
    start_bounds(s);
    find_locals(s);
    if (s->is_contradictory || solve_inequalities(s))
        return;
    /* The inequalities contradict each other, so what was taken for local variables must
     * have been arguments. They are solved again without that lower bound. */
    s->locals_depth = 0;
    start_bounds(s);
    /* If the inequalities still cannot all hold, one of the calls does not return. Their
     * bounds are then dropped, and only the equations are used. */
    if (!solve_inequalities(s))
        start_bounds(s);
}

/* Assembly code may count with the stack pointer, or point it at pixels. */
static bool may_misuse_stack_pointer(const struct solver *s, uint32_t i)
{
    return s->misaligns_stack || s->nodes[i].history & WAS_LOST ||
           (s->is_contradictory && s->moves_at_run_time && !has_variable_depth(s, i));
}

static void set_depths(struct solver *s, uint32_t i, struct samp_frame_rule *rule)
{
    struct bounds bounds = bounds_of(s, i);

    if (has_variable_depth(s, i))
        bounds = (struct bounds){s->locals_depth, SAMP_ANY_DEPTH};
    if (bounds.least < 0 || bounds.least >= SAMP_ANY_DEPTH ||
        bounds.least > bounds.most ||
        (bounds.least != bounds.most && may_misuse_stack_pointer(s, i)))
        bounds = (struct bounds){SAMP_NO_DEPTH, SAMP_NO_DEPTH};
    rule->least_depth = (int32_t)bounds.least;
    rule->most_depth = (int32_t)SAMP_MIN(bounds.most, SAMP_ANY_DEPTH);
}

bool samp_find_depths(const struct samp_flow *flow, const struct samp_effect *effects,
                      const struct samp_surroundings *around,
                      struct samp_frame_rule *rules)
{
    struct solver s = {.flow = flow,
                       .effects = effects,
                       .around = around,
                       .nodes =
                           samp_zeroed(flow->instructions.count + 1, sizeof *s.nodes),
                       .count = (uint32_t)flow->instructions.count};

    if (!s.nodes)
        return false;
    for (uint32_t block = 0, i = 0; i < s.count; i++) {
        if (i == flow->blocks.at[block].first + flow->blocks.at[block].count)
            block++;
        s.nodes[i].block = block;
        describe(&s, i);
    }

    bool ok = spread_history(&s, SAMP_GROWS_STACK, WAS_GROWN) &&
              spread_history(&s, SAMP_LOSES_STACK, WAS_LOST);

    if (ok && s.count)
        solve(&s);
    for (uint32_t i = 0; ok && i < s.count; i++)
        set_depths(&s, i, &rules[i]);
    free(s.nodes);
    return ok;
}
