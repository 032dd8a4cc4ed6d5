/* Counting samples run by run. */
#include "profile/runs.h"

#include "base/limits.h"

static bool add(struct samp_run_weights *p, uint64_t run, uint32_t node)
{
    if (node >= p->latest.count && !SAMP_EXTEND(&p->latest, (size_t)node + 1))
        return false;

    uint32_t latest = p->latest.at[node];

    if (latest && p->list.at[latest - 1].run == run) {
        p->list.at[latest - 1].weight++;
        return true;
    }
    if (p->list.count == SAMP_MAX_RUN_WEIGHTS) {
        samp_run_weights_free(p);
        *p = (struct samp_run_weights){.are_too_many = true};
        return true;
    }
    p->latest.at[node] = (uint32_t)p->list.count + 1;
    return SAMP_PUSH(&p->list, ((struct samp_run_weight){run, node, 1}));
}

/* Each sample's run is found by its time. Threads are written block by block, so a sample
 * can be read after the start of a later run. */
bool samp_run_weights_add(struct samp_run_weights *p, const samp_run_list *runs,
                          uint64_t time, const uint32_t *nodes, size_t count)
{
    size_t next = SAMP_RANK(runs, time);

    for (size_t i = 0; i < count && runs->count > 1 && !p->are_too_many; i++) {
        if (next < runs->count && runs->at[next].start == time + i)
            next = SAMP_RANK(runs, time + i);
        if (next > 1 && !add(p, next - 1, nodes[i]))
            return false;
    }
    return true;
}

void samp_run_weights_free(struct samp_run_weights *p)
{
    free(p->list.at);
    free(p->latest.at);
}
