/* Handing out samples one at a time. */
#include "base/hash.h"
#include "smp/player.h"

typedef SAMP_ARRAY(samp_address) call_stack;

struct samp_replay {
    struct samp_player player;
    SAMP_ARRAY(call_stack) stacks;
    struct samp_hash stack_of_thread;
    struct samp_record record;
    size_t next; /* within the record's samples */
    samp_sample sample;
};

samp_status samp_replay_open(samp_input *input, const samp_options *options,
                             samp_replay **out, samp_error *err)
{
    samp_replay *r = calloc(1, sizeof *r);
    samp_status status =
        r ? samp_player_open(&r->player, input, options, err) : samp_no_memory(err);

    *out = status == SAMP_OK ? r : NULL;
    if (status != SAMP_OK)
        samp_replay_close(r);
    return status;
}

void samp_replay_close(samp_replay *r)
{
    if (!r)
        return;
    samp_player_close(&r->player);
    for (size_t i = 0; i < r->stacks.count; i++)
        free(r->stacks.at[i].at);
    free(r->stacks.at);
    samp_hash_free(&r->stack_of_thread);
    free(r);
}

uint32_t samp_replay_rate(const samp_replay *r)
{
    return r->player.rate;
}

static bool update_stack(samp_replay *r, const samp_stack_change *change)
{
    uint32_t index = samp_hash_number(&r->stack_of_thread, r->sample.thread);

    if (!SAMP_ENTER(&r->stacks, index, (call_stack){0}))
        return false;

    call_stack *stack = &r->stacks.at[index];
    /* One spare entry is reserved, so that even an empty stack has an array: a NULL one
     * would mean that no stack was recorded. */
    if (!SAMP_RESERVE(stack, (size_t)change->kept + change->push + 1))
        return false;
    stack->count = change->kept;
    for (size_t i = change->push; i > 0; i--)
        stack->at[stack->count++] = change->frames[i - 1];
    r->sample.stack = stack->at;
    r->sample.depth = stack->count;
    return true;
}

samp_status samp_replay_next(samp_replay *r, const samp_sample **sample, samp_error *err)
{
    const struct samp_record *record = &r->record;

    *sample = NULL;
    while (r->next == record->count) {
        SAMP_TRY(samp_player_next(&r->player, &r->record, err));
        r->next = 0;
        if (record->kind == SAMP_RECORD_END)
            return SAMP_OK;
    }

    size_t i = r->next++;

    r->sample =
        (samp_sample){.tick = (uint32_t)(record->time + i),
                      .thread = record->thread,
                      .address = samp_unpack_address(samp_packed_at(record->packed, i))};
    r->sample.image = samp_replay_to_link(r, r->sample.address, &r->sample.link);
    if (record->changes && !samp_stack_is_unknown(&record->changes[i]))
        SAMP_TRY(samp_allocated(update_stack(r, &record->changes[i]), err));
    *sample = &r->sample;
    return SAMP_OK;
}

const samp_image *samp_replay_to_link(const samp_replay *r, samp_address address,
                                      samp_address *link)
{
    struct samp_mapped_address mapped = samp_space_locate(&r->player.space, address);

    *link = mapped.link;
    return mapped.image ? &mapped.image->image : NULL;
}

bool samp_image_to_actual(const samp_image *image, samp_address link,
                          samp_address *address)
{
    const struct samp_loaded *loaded = (const struct samp_loaded *)image;

    for (size_t i = 0; i < loaded->pairs.count; i++) {
        const samp_address_pair *pair = &loaded->pairs.at[i];

        if (loaded->addressing == SAMP_REAL_MODE || pair->map.segment == link.segment) {
            *address = samp_pair_to_actual(pair, loaded->addressing, link);
            return true;
        }
    }
    return false;
}
