/* Groups for loops, inside those of their functions. */
#include "analysis/loop_groups.h"

#include "analysis/function_code.h"

struct splitter {
    struct samp_groups *groups;
    samp_loop_places *places;
};

static struct samp_loop_place place_at(const struct samp_function_code *c,
                                       uint32_t offset)
{
    struct samp_answer answer =
        samp_symbols_look_up(c->symbols, c->start + (uint64_t)(int32_t)offset);

    return (struct samp_loop_place){
        .offset = offset, .line = answer.line, .file = answer.file};
}

static void number_loops(const struct samp_function_code *c,
                         struct samp_loop_place *places)
{
    uint32_t count = 0;

    for (uint32_t block = 0; block < c->flow.blocks.count; block++) {
        uint32_t loop = c->loops.innermost.at[block];

        if (loop != SAMP_NONE && c->loops.loops.at[loop].header == block)
            places[loop].number = ++count;
    }
}

static samp_status split(void *context, const struct samp_function_code *c,
                         samp_error *err)
{
    const struct splitter *s = context;
    uint32_t whole = s->groups->of_location[c->sites->location];
    uint32_t first = (uint32_t)s->groups->list.count;

    s->places->at[whole] = place_at(c, 0);
    for (uint32_t i = 0; i < c->loops.loops.count; i++) {
        const struct samp_loop *loop = &c->loops.loops.at[i];
        struct samp_loop_place place = place_at(c, samp_loop_offset(c, i));
        struct samp_group group = {
            .location = c->sites->location,
            .outer = 1 + (loop->parent == SAMP_NONE ? whole : first + loop->parent)};

        place.depth = loop->depth;
        SAMP_TRY(samp_allocated(
            SAMP_PUSH(&s->groups->list, group) && SAMP_PUSH(s->places, place), err));
    }
    number_loops(c, s->places->at + first);
    for (size_t i = 0; i < c->site_count; i++) {
        uint32_t loop = samp_loop_at(c, c->sites[i].key);

        if (loop != SAMP_NONE)
            s->groups->of_location[c->sites[i].location] = first + loop;
    }
    return SAMP_OK;
}

samp_status samp_loop_groups_make(const samp_profile *p, uint64_t least_self,
                                  struct samp_groups *groups, samp_loop_places *places,
                                  samp_error *err)
{
    SAMP_TRY(samp_groups_make(p, SAMP_BY_FUNCTION, groups, err));
    SAMP_TRY(samp_allocated(SAMP_EXTEND(places, groups->list.count), err));

    size_t functions = groups->list.count;
    bool *chosen = samp_zeroed(p->functions.count, sizeof *chosen);

    SAMP_TRY(samp_allocated(chosen, err));
    for (size_t i = 0; i < functions; i++)
        chosen[p->function_of.at[groups->list.at[i].location]] =
            groups->list.at[i].total && groups->list.at[i].self >= least_self;
    samp_status status =
        samp_visit_code(p, chosen, split, &(struct splitter){groups, places}, err);
    free(chosen);
    if (status != SAMP_OK || groups->list.count == functions)
        return status;
    for (size_t i = 0; i < functions; i++)
        groups->list.at[i].self = groups->list.at[i].total = 0;
    return samp_groups_weigh(p, groups, err);
}

void samp_note_missing_loops(const samp_profile *p, const samp_options *options)
{
    uint32_t without = SAMP_NONE;
    samp_error why;

    for (uint32_t i = 0; i < p->functions.count; i++) {
        if (p->functions.at[i].image != 0)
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
