/* A forward data-flow analysis over the basic blocks. Calls are taken to preserve BP, as
 * they do under every calling convention. */
#include "unwind/frame_pointer.h"

struct bp_state {
    int32_t above_bp, saved_bp; /* as in struct samp_frame_rule */
    bool is_reached;
};

static const struct bp_state nothing_known = {SAMP_NO_FRAME_POINTER, SAMP_BP_LOST, true};

static struct bp_state overwrite(struct bp_state state, int64_t above_bp)
{
    bool is_sane = above_bp > -SAMP_ANY_DEPTH && above_bp < SAMP_ANY_DEPTH;

    state.above_bp = is_sane ? (int32_t)above_bp : SAMP_NO_FRAME_POINTER;
    if (state.saved_bp == SAMP_BP_NOT_SAVED)
        state.saved_bp = SAMP_BP_LOST;
    return state;
}

static struct bp_state push(struct bp_state state, int32_t depth, int32_t offset)
{
    if (state.saved_bp == SAMP_BP_NOT_SAVED && depth != SAMP_NO_DEPTH)
        state.saved_bp = depth + offset;
    return state;
}

/* `from` is how far the popped word lies below the return address. */
static struct bp_state pop(struct bp_state state, int64_t from)
{
    if (state.saved_bp > 0 && from == state.saved_bp)
        return (struct bp_state){SAMP_NO_FRAME_POINTER, SAMP_BP_NOT_SAVED, true};
    return overwrite(state, SAMP_NO_FRAME_POINTER);
}

static struct bp_state apply(struct bp_state state, const struct samp_effect *effect,
                             int32_t depth)
{
    /* With an unknown depth, every sum below is out of range, and so unknown too. */
    int64_t known_depth = depth == SAMP_NO_DEPTH ? SAMP_NO_FRAME_POINTER : depth;

    switch (effect->bp) {
    case SAMP_KEEPS_BP:
        return state;
    case SAMP_PUSHES_BP:
        return push(state, depth, effect->offset);
    case SAMP_POPS_BP:
        return pop(state, known_depth - effect->offset);
    case SAMP_SETS_BP:
        return overwrite(state, known_depth - effect->offset);
    case SAMP_MOVES_BP:
        /* Making the caller's value odd loses nothing, as its reader ignores that bit. */
        if (state.saved_bp == SAMP_BP_NOT_SAVED && abs(effect->offset) == 1)
            return state;
        return overwrite(state, (int64_t)state.above_bp - effect->offset);
    case SAMP_ENTERS:
        return overwrite(push(state, depth, effect->offset),
                         known_depth + effect->offset);
    case SAMP_LEAVES:
        return pop(state, state.above_bp);
    default:
        return overwrite(state, SAMP_NO_FRAME_POINTER);
    }
}

/* Keeps only what holds on one more path too. Returns whether the state has changed. */
static bool meet(struct bp_state *state, struct bp_state other)
{
    struct bp_state before = *state;

    if (!state->is_reached)
        *state = other;
    if (state->above_bp != other.above_bp)
        state->above_bp = SAMP_NO_FRAME_POINTER;
    if (state->saved_bp != other.saved_bp)
        state->saved_bp = SAMP_BP_LOST;
    return !before.is_reached || state->above_bp != before.above_bp ||
           state->saved_bp != before.saved_bp;
}

/* Sets the rules of a block, and returns the state at its end. */
static struct bp_state run_block(const struct samp_flow_block *block,
                                 struct bp_state state, const struct samp_effect *effects,
                                 struct samp_frame_rule *rules)
{
    for (uint32_t i = block->first; i < block->first + block->count; i++) {
        rules[i].above_bp = state.above_bp;
        rules[i].saved_bp = state.saved_bp;
        state = apply(state, &effects[i], samp_exact_depth(&rules[i]));
    }
    return state;
}

bool samp_follow_frame_pointer(const struct samp_flow *flow,
                               const struct samp_effect *effects,
                               struct samp_frame_rule *rules)
{
    struct bp_state *at_start = samp_zeroed(flow->blocks.count, sizeof *at_start);
    samp_indexes waiting = {0};
    bool ok = at_start != NULL;

    for (size_t i = 0; i < flow->blocks.count; i++)
        run_block(&flow->blocks.at[i], nothing_known, effects, rules);
    if (ok && flow->blocks.count && samp_exact_depth(&rules[0]) == 0) {
        at_start[0] = (struct bp_state){SAMP_NO_FRAME_POINTER, SAMP_BP_NOT_SAVED, true};
        ok = SAMP_PUSH(&waiting, 0);
    }
    while (ok && waiting.count) {
        uint32_t index = waiting.at[--waiting.count];
        const struct samp_flow_block *block = &flow->blocks.at[index];
        struct bp_state at_end = run_block(block, at_start[index], effects, rules);

        for (uint32_t k = 0; ok && k < block->edge_count; k++) {
            uint32_t next = flow->edges.at[block->first_edge + k];

            if (meet(&at_start[next], at_end))
                ok = SAMP_PUSH(&waiting, next);
        }
    }
    free(waiting.at);
    free(at_start);
    return ok;
}
