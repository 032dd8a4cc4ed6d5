/* A depth-first search over the jumps between routines. Where it finds several ways, only
 * the functions that are on all of them are reported. */
#include "unwind/tail_calls.h"

enum {
    MOST_STEPS = 256
};

struct search {
    const struct samp_routines *routines;
    uint32_t to;
    uint32_t path[SAMP_MOST_TAIL_CALLS + 1]; /* routines */
    const struct samp_jump_out
        *jumps[SAMP_MOST_TAIL_CALLS]; /* out of each but the last */
    unsigned steps;
    struct samp_tail_calls *found;
};

static uint64_t function_at(const struct samp_routines *r, uint64_t link_addr)
{
    return r->all.at[samp_routine_at(r, link_addr)].entry;
}

/* What the path comes to, whose last routine is at `depth`. */
static struct samp_tail_calls describe_path(const struct search *s, unsigned depth)
{
    const struct samp_routines *r = s->routines;
    struct samp_tail_calls calls = {.exist = true};

    if (s->to == SAMP_NONE)
        calls.jumps[calls.count++] = r->all.at[s->path[depth]].indirect_jump;
    while (depth-- > 0) {
        const struct samp_jump_out *jump = s->jumps[depth];
        uint64_t entry = r->all.at[jump->routine].entry;

        if (entry == r->all.at[s->path[depth]].entry)
            continue;
        /* Shared code is not a call of the function that has it. */
        if (jump->to != entry && calls.count)
            calls.count--;
        else if (jump->to != entry)
            calls.ends_in_shared_code = true;
        calls.jumps[calls.count++] = jump->from;
    }
    return calls;
}

static bool passes(const struct samp_routines *r, const struct samp_tail_calls *calls,
                   uint64_t function)
{
    for (unsigned i = 0; i < calls->count; i++)
        if (function_at(r, calls->jumps[i]) == function)
            return true;
    return false;
}

static void note_path(struct search *s, unsigned depth)
{
    struct samp_tail_calls other = describe_path(s, depth);
    struct samp_tail_calls *found = s->found;
    uint8_t common = 0;

    if (!found->exist) {
        *found = other;
        return;
    }
    for (unsigned i = 0; i < found->count; i++)
        if (passes(s->routines, &other, function_at(s->routines, found->jumps[i])))
            found->jumps[common++] = found->jumps[i];
    found->count = common;
    found->ends_in_shared_code &= other.ends_in_shared_code;
}

static bool is_on_path(const struct search *s, unsigned depth, uint32_t routine)
{
    for (unsigned i = 0; i <= depth; i++)
        if (s->path[i] == routine)
            return true;
    return false;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than SAMP_MOST_TAIL_CALLS
static void extend_path(struct search *s, unsigned depth)
{
    const struct samp_routine *routine = &s->routines->all.at[s->path[depth]];

    if (s->to == SAMP_NONE ? routine->indirect_jump != SAMP_NO_ADDR
                           : s->path[depth] == s->to) {
        note_path(s, depth);
        return;
    }
    for (uint32_t i = 0;
         i < routine->jump_count && depth < SAMP_MOST_TAIL_CALLS && s->steps < MOST_STEPS;
         i++) {
        const struct samp_jump_out *jump =
            &s->routines->jumps.at[routine->first_jump + i];

        s->steps++;
        if (is_on_path(s, depth, jump->routine))
            continue;
        s->jumps[depth] = jump;
        s->path[depth + 1] = jump->routine;
        extend_path(s, depth + 1);
    }
}

const struct samp_tail_calls *samp_find_tail_calls(const struct samp_routines *routines,
                                                   struct samp_tail_call_cache *cache,
                                                   uint32_t from, uint32_t to)
{
    static const struct samp_tail_calls none = {.exist = false};
    const struct samp_routine *routine = &routines->all.at[from];
    uint64_t link_addr = samp_pair_key(from, to) + 1;
    struct samp_tail_call_entry *entry =
        &cache->entries[samp_hash_mix(link_addr) % SAMP_COUNT(cache->entries)];

    if (from != to && !routine->jump_count && routine->indirect_jump == SAMP_NO_ADDR)
        return &none;
    if (entry->link_addr != link_addr) {
        *entry = (struct samp_tail_call_entry){link_addr, none};
        extend_path(&(struct search){routines, to, {from}, .found = &entry->calls}, 0);
    }
    return &entry->calls;
}
