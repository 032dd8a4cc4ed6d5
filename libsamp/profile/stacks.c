/* Going through a profile's stacks. Each takes time only for the frames in which it
 * differs from the one before. */
#include "profile/stacks.h"

bool samp_stacks_start(struct samp_stacks *s, const samp_profile *p)
{
    *s = (struct samp_stacks){.profile = p,
                              .locations = calloc(SAMP_WALK_ROOM, sizeof *s->locations)};
    return samp_walk_start(&s->walk, &p->stacks) && s->locations;
}

bool samp_stacks_next_logged(struct samp_stacks *s)
{
    const samp_profile *p = s->profile;

    s->kept = SIZE_MAX;
    do {
        if (!samp_stack_log_next(&p->shared.log, &s->entry, s->locations))
            return false;
        s->kept = SAMP_MIN(s->kept, s->entry.kept);
        s->node = s->entry.node;
        s->sample = s->entry.end_sample - 1;
    } while (!p->stacks.nodes.at[s->node].weight ||
             samp_order_is_dropped(&p->order, s->sample));
    s->locations[s->entry.caller_count] = p->stacks.nodes.at[s->node].item;
    s->depth = s->entry.caller_count + 1;
    s->weight = 1;
    return true;
}

bool samp_stacks_next(struct samp_stacks *s)
{
    const samp_profile *p = s->profile;

    while (s->next_node < p->stacks.nodes.count) {
        const struct samp_node *node = &p->stacks.nodes.at[s->next_node];

        s->node = s->next_node++;
        if (!node->weight || node->parent == SAMP_NONE ||
            samp_is_logged(&p->shared.log, s->node))
            continue;
        /* Level 0 of the walk is the thread. */
        samp_walk_to(&s->walk, s->node);
        s->kept = s->walk.kept ? s->walk.kept - 1 : 0;
        s->depth = s->walk.depth - 1;
        for (size_t level = s->kept; level < s->depth; level++)
            s->locations[level] = samp_walk_item(&s->walk, level + 1);
        s->weight = node->weight;
        return true;
    }
    return samp_stacks_next_logged(s);
}

void samp_stacks_free(struct samp_stacks *s)
{
    free(s->locations);
    samp_walk_free(&s->walk);
}
