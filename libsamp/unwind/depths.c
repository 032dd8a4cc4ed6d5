/* The depth is 0 at the entry and at each return, and most instructions fix how it
 * differs from their successors'. Solving these equations works from both ends at once,
 * and so gets past a frame pointer, or a callee that pops who knows what. Where they
 * contradict each other, nothing is known. */
#include "unwind/depths.h"

#include "code/effect.h"
#include "code/returns.h"

enum {
    DEEPEST = 1 << 28
};

/* An instruction, in a set of those whose depths are tied to each other. */
struct node {
    int64_t above; /* its depth less its parent's */
    uint32_t parent;
    uint32_t block;
    struct samp_effect effect; /* of a call, once that has returned */
    bool is_guess;             /* that its callee pops no arguments */
    bool is_lost;
};

struct solver {
    const struct samp_flow *flow;
    const struct samp_surroundings *around;
    struct node *nodes;
    uint32_t zero; /* one more node, for the depth 0 */
    bool may_guess, has_end, contradicts;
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

static void describe(struct solver *s, const struct samp_code *code, uint32_t i)
{
    const struct samp_instruction *at = &s->flow->instructions.at[i];
    struct node *node = &s->nodes[i];

    node->effect = samp_effect_at(code, at->key);
    if (node->effect.kind == SAMP_INTERRUPTS)
        node->effect = (struct samp_effect){SAMP_MOVES_STACK, 0};
    if (at->step == SAMP_CALLS && at->target != samp_end_of(at)) {
        int32_t popped = s->around->popped_by(s->around->context, at->target);

        node->is_guess = popped == SAMP_NO_DEPTH;
        node->effect.pushed = node->is_guess ? 0 : node->effect.pushed - popped;
    }
    /* That would hide a wrong guess. */
    s->may_guess &= node->effect.kind != SAMP_RESTORES_STACK;
}

/* Marks what runs between a loss of the stack pointer and its restoring. */
static bool spread_losses(struct solver *s)
{
    samp_indexes waiting = {0};
    bool ok = true;

    for (uint32_t i = 0; ok && i < s->zero; i++)
        if (s->nodes[i].effect.kind == SAMP_LOSES_STACK)
            ok = SAMP_PUSH(&waiting, i);
    while (ok && waiting.count) {
        uint32_t i = waiting.at[--waiting.count];

        for (uint32_t k = 0; ok && k < successor_count(s, i); k++) {
            uint32_t next = successor(s, i, k);

            if (!s->nodes[next].is_lost &&
                s->nodes[next].effect.kind != SAMP_RESTORES_STACK)
                ok = SAMP_PUSH(&waiting, next);
            s->nodes[next].is_lost = true;
        }
    }
    free(waiting.at);
    return ok;
}

/* Adds to `above` how much deeper the node is than the root of its set. */
static uint32_t find_root(struct node *nodes, uint32_t i, int64_t *above)
{
    while (nodes[i].parent != i) {
        const struct node *parent = &nodes[nodes[i].parent];

        nodes[i].above += parent->above;
        nodes[i].parent = parent->parent;
        *above += nodes[i].above;
        i = nodes[i].parent;
    }
    return i;
}

/* Says that the depth at `to` is that at `from` and `more`. */
static void tie(struct solver *s, uint32_t from, uint32_t to, int64_t more)
{
    int64_t to_above = 0;
    uint32_t from_root = find_root(s->nodes, from, &more);
    uint32_t to_root = find_root(s->nodes, to, &to_above);

    if (from_root == to_root) {
        s->contradicts |= more != to_above;
    } else {
        s->nodes[to_root].parent = from_root;
        s->nodes[to_root].above = more - to_above;
    }
}

static void tie_exit(struct solver *s, uint32_t i, uint64_t exit)
{
    size_t rank = SAMP_RANK(&s->flow->exits, exit);
    int32_t depth = rank && s->flow->exits.at[rank - 1].to == exit
                        ? s->around->depth_at(s->around->context, exit)
                        : SAMP_NO_DEPTH;

    if (depth != SAMP_NO_DEPTH)
        tie(s, s->zero, i, depth - s->nodes[i].effect.pushed);
    s->has_end |= depth != SAMP_NO_DEPTH;
}

static void tie_instruction(struct solver *s, uint32_t i)
{
    const struct samp_instruction *at = &s->flow->instructions.at[i];
    const struct node *node = &s->nodes[i];

    if (at->step == SAMP_RETURNS) {
        tie(s, s->zero, i, 0);
        s->has_end = true;
    }
    if (node->effect.kind != SAMP_MOVES_STACK || (node->is_guess && !s->may_guess))
        return;
    for (uint32_t k = 0; k < successor_count(s, i); k++)
        tie(s, i, successor(s, i, k), node->effect.pushed);
    /* A call that ends a function never returns into the next. */
    if (at->step != SAMP_CALLS && samp_goes_on(at))
        tie_exit(s, i, samp_end_of(at));
    if (at->step == SAMP_JUMPS || at->step == SAMP_BRANCHES)
        tie_exit(s, i, at->target);
}

static void solve(struct solver *s)
{
    s->has_end = s->contradicts = false;
    for (uint32_t i = 0; i <= s->zero; i++) {
        s->nodes[i].parent = i;
        s->nodes[i].above = 0;
    }
    if (s->around->is_entered && s->zero && !s->nodes[0].is_lost)
        tie(s, s->zero, 0, 0);
    for (uint32_t i = 0; i < s->zero; i++)
        if (!s->nodes[i].is_lost)
            tie_instruction(s, i);
}

static int32_t depth_of(struct solver *s, uint32_t i)
{
    int64_t above = 0;
    int64_t zero = 0;

    if (s->contradicts || s->nodes[i].is_lost ||
        find_root(s->nodes, i, &above) != find_root(s->nodes, s->zero, &zero))
        return SAMP_NO_DEPTH;
    return above >= zero && above - zero < DEEPEST ? (int32_t)(above - zero)
                                                   : SAMP_NO_DEPTH;
}

bool samp_find_depths(const struct samp_code *code, const struct samp_flow *flow,
                      const struct samp_surroundings *around, int32_t *depths)
{
    struct solver s = {flow, around,
                       samp_zeroed(flow->instructions.count + 1, sizeof *s.nodes),
                       (uint32_t)flow->instructions.count, .may_guess = true};

    if (!s.nodes)
        return false;
    for (uint32_t b = 0, i = 0; i < s.zero; i++) {
        b += i == flow->blocks.at[b].first + flow->blocks.at[b].count;
        s.nodes[i].block = b;
        describe(&s, code, i);
    }

    bool ok = spread_losses(&s);

    solve(&s);
    /* Guesses stand only if the way from the entry to an end bears them out. */
    if (s.may_guess && (s.contradicts || !s.has_end || !around->is_entered)) {
        s.may_guess = false;
        solve(&s);
    }
    for (uint32_t i = 0; i < s.zero; i++)
        depths[i] = depth_of(&s, i);
    free(s.nodes);
    return ok;
}
