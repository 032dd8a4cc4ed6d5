/* Repeating samples to reach a faster timer rate, with the rounding errors carried from
 * one address to the next. */
#include "smp/merge/stretch.h"

#include "base/error.h"
#include "base/limits.h"

samp_status samp_stretch_announce(struct samp_stretcher *s, uint64_t key, uint32_t rate,
                                  samp_error *err)
{
    uint32_t index = samp_hash_number(&s->index, key);

    SAMP_TRY(samp_check_count(s->index.count, SAMP_MAX_LOCATIONS,
                              "addresses at a slower timer rate", err));
    if (!SAMP_ENTER(&s->carries, index, ((struct samp_carry){key, 0})))
        return samp_no_memory(err);
    s->carries.at[index].microseconds += rate % s->rate;
    return SAMP_OK;
}

samp_status samp_stretch_start(struct samp_stretcher *s, samp_error *err)
{
    uint64_t carried = s->rate / 2;

    SAMP_SORT(&s->carries, samp_by_key);
    for (uint32_t i = 0; i < s->carries.count; i++) {
        struct samp_carry *carry = &s->carries.at[i];
        uint64_t own = carry->microseconds;

        carry->microseconds = carried;
        carried = (carried + own) % s->rate;
        SAMP_TRY(samp_allocated(samp_hash_put(&s->index, carry->key, i), err));
    }
    return SAMP_OK;
}

uint32_t samp_stretch_copies(struct samp_stretcher *s, uint64_t key, uint32_t rate)
{
    uint32_t index = samp_hash_get(&s->index, key);

    if (index == SAMP_NONE)
        return rate / s->rate;

    uint64_t time = s->carries.at[index].microseconds + rate;

    s->carries.at[index].microseconds = time % s->rate;
    return (uint32_t)(time / s->rate);
}

void samp_stretcher_free(struct samp_stretcher *s)
{
    free(s->carries.at);
    samp_hash_free(&s->index);
}
