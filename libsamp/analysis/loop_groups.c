/* Groups for loops, inside those of their functions. */
#include "analysis/loop_groups.h"

#include "analysis/function_code.h"

struct splitter {
    struct samp_groups *groups;
    samp_loop_infos *infos;
};

static struct samp_loop_info info_at(const struct samp_function_code *c, uint32_t offset)
{
    struct samp_answer answer =
        samp_symbols_look_up(c->symbols, c->start + (uint64_t)(int32_t)offset);

    return (struct samp_loop_info){
        .offset = offset, .line = answer.line, .file = answer.file};
}

static void number_loops(const struct samp_function_code *c, struct samp_loop_info *infos)
{
    uint32_t count = 0;

    for (uint32_t block = 0; block < c->flow.blocks.count; block++) {
        uint32_t loop = c->loops.innermost.at[block];

        if (loop != SAMP_NONE && c->loops.loops.at[loop].header == block)
            infos[loop].number = ++count;
    }
}

static uint64_t mix(uint64_t hash, struct samp_span bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ (uint8_t)bytes.at[i]) * 0x100000001B3U;
    return hash + 1;
}

/* Adds an instruction to a loop's fingerprint. Addresses differ between builds, so if the
 * instruction holds one, only its first byte and the name that it refers to are
 * hashed. */
static uint64_t mix_instruction(uint64_t hash, const struct samp_function_code *c,
                                const struct samp_instruction *at)
{
    struct samp_cursor bytes = samp_exe_bytes(c->code->exe, at->link_addr);
    uint64_t data = SAMP_MIN(at->memory, at->immediate);
    size_t size = at->target != SAMP_NO_ADDR || data != SAMP_NO_ADDR ? 1 : at->size;
    const char *start = (const char *)samp_take(&bytes, size);
    const char *name = at->import;

    if (!name && at->step == SAMP_CALLS && at->target != SAMP_NO_ADDR)
        name = samp_symbols_look_up(c->symbols, at->target).name;
    else if (!name && data != SAMP_NO_ADDR)
        name = samp_symbols_look_up_data(c->symbols, data).name;
    hash = mix(hash, (struct samp_span){start, start ? size : 0});
    return name ? mix(hash, samp_span_of(name)) : hash;
}

static void take_fingerprints(const struct samp_function_code *c,
                              struct samp_loop_info *infos)
{
    for (uint32_t i = 0; i < c->flow.blocks.count; i++) {
        const struct samp_flow_block *block = &c->flow.blocks.at[i];
        const struct samp_instruction *at = &c->flow.instructions.at[block->first];
        uint32_t loop = c->loops.innermost.at[i];

        for (uint32_t k = 0; loop != SAMP_NONE && k < block->count; k++)
            if (!at[k].is_padding)
                infos[loop].fingerprint =
                    mix_instruction(infos[loop].fingerprint, c, &at[k]);
    }
}

static samp_status split(void *context, const struct samp_function_code *c,
                         samp_error *err)
{
    const struct splitter *s = context;
    uint32_t whole = s->groups->of_location[c->locations->location];
    uint32_t first = (uint32_t)s->groups->list.count;

    s->infos->at[whole] = info_at(c, 0);
    for (uint32_t i = 0; i < c->loops.loops.count; i++) {
        const struct samp_loop *loop = &c->loops.loops.at[i];
        struct samp_loop_info info = info_at(c, samp_loop_offset(c, i));
        struct samp_group group = {
            .location = c->locations->location,
            .outer = 1 + (loop->parent == SAMP_NONE ? whole : first + loop->parent)};

        info.depth = loop->depth;
        SAMP_TRY(samp_allocated(
            SAMP_PUSH(&s->groups->list, group) && SAMP_PUSH(s->infos, info), err));
    }
    number_loops(c, s->infos->at + first);
    take_fingerprints(c, s->infos->at + first);
    for (size_t i = 0; i < c->location_count; i++) {
        uint32_t loop = samp_loop_at(c, c->locations[i].link_addr);

        if (loop != SAMP_NONE)
            s->groups->of_location[c->locations[i].location] = first + loop;
    }
    return SAMP_OK;
}

samp_status samp_loop_groups_make(const samp_profile *p, uint64_t least_self,
                                  struct samp_groups *groups, samp_loop_infos *infos,
                                  samp_error *err)
{
    SAMP_TRY(samp_groups_make(p, SAMP_BY_FUNCTION, groups, err));
    SAMP_TRY(samp_allocated(SAMP_EXTEND(infos, groups->list.count), err));

    size_t functions = groups->list.count;
    bool *chosen = samp_zeroed(p->shared.functions.count, sizeof *chosen);

    SAMP_TRY(samp_allocated(chosen, err));
    for (size_t i = 0; i < functions; i++)
        chosen[p->shared.function_of.at[groups->list.at[i].location]] =
            groups->list.at[i].total && groups->list.at[i].self >= least_self;
    samp_status status =
        samp_visit_code(p, chosen, split, &(struct splitter){groups, infos}, err);
    free(chosen);
    if (status != SAMP_OK || groups->list.count == functions)
        return status;
    for (size_t i = 0; i < functions; i++)
        groups->list.at[i].self = groups->list.at[i].total = groups->list.at[i].waiting =
            0;
    return samp_groups_weigh(p, groups, err);
}

void samp_note_missing_loops(const samp_profile *p, const samp_options *options)
{
    uint32_t without = SAMP_NONE;
    samp_error why;

    for (uint32_t i = 0; i < p->shared.functions.count; i++) {
        if (p->shared.functions.at[i].image != 0)
            continue;
        if (!samp_code_lack(p, i))
            return;
        without = i;
    }
    if (without == SAMP_NONE)
        return;
    samp_fail_no_code(p, without, &why);
    samp_note(options, p->source, "each row is a whole function: %s", why.message);
}
