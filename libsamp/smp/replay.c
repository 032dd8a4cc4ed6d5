/* Handing out samples one at a time. */
#include "base/hash.h"
#include "smp/reader.h"
#include "smp/space.h"

typedef SAMP_ARRAY(samp_address) call_stack;

struct samp_replay {
    samp_reader *reader;
    uint32_t rate;
    struct samp_space space;
    SAMP_ARRAY(call_stack) stacks;
    struct samp_hash stack_of_thread;
    struct samp_step step;
    size_t next, count; /* within the step's samples */
    samp_sample sample;
};

static samp_status start(samp_replay *r, samp_input *input, const samp_options *options,
                         samp_error *err)
{
    SAMP_TRY(samp_reader_open(input, options, &r->reader, err));
    SAMP_TRY(samp_reader_step(r->reader, &r->step, err));
    r->rate = r->step.block->as.info.microseconds;
    return SAMP_OK;
}

samp_status samp_replay_open(samp_input *input, const samp_options *options,
                             samp_replay **out, samp_error *err)
{
    samp_replay *r = calloc(1, sizeof *r);
    samp_status status = r ? start(r, input, options, err) : samp_no_memory(err);

    *out = status == SAMP_OK ? r : NULL;
    if (status != SAMP_OK)
        samp_replay_close(r);
    return status;
}

void samp_replay_close(samp_replay *r)
{
    if (!r)
        return;
    samp_reader_close(r->reader);
    samp_space_free(&r->space);
    for (size_t i = 0; i < r->stacks.count; i++)
        free(r->stacks.at[i].at);
    free(r->stacks.at);
    samp_hash_free(&r->stack_of_thread);
    free(r);
}

uint32_t samp_replay_rate(const samp_replay *r)
{
    return r->rate;
}

static bool update_stack(samp_replay *r, const samp_stack_change *change)
{
    uint32_t index = samp_hash_get(&r->stack_of_thread, r->sample.thread);

    if (index == SAMP_NONE) {
        index = (uint32_t)r->stacks.count;
        if (!SAMP_EXTEND(&r->stacks, index + 1U) ||
            !samp_hash_put(&r->stack_of_thread, r->sample.thread, index))
            return false;
    }
    call_stack *stack = &r->stacks.at[index];
    /* One more, so that an empty stack is not mistaken for none. */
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
    *sample = NULL;
    while (r->next == r->count) {
        SAMP_TRY(samp_reader_step(r->reader, &r->step, err));
        if (!r->step.block)
            return SAMP_OK;
        SAMP_TRY(samp_space_feed(&r->space, r->step.block, err));
        r->next = 0;
        r->count =
            r->step.block->kind == SAMP_SAMPLES ? r->step.block->as.samples.count : 0;
    }
    const samp_block *block = r->step.block;
    size_t i = r->next++;
    r->sample = (samp_sample){.tick = block->tick + (uint32_t)i,
                              .thread = block->as.samples.thread,
                              .address = block->as.samples.addresses[i]};
    r->sample.image = samp_replay_to_link(r, r->sample.address, &r->sample.link);
    if (r->step.changes && !samp_stack_is_unknown(&r->step.changes[i]))
        SAMP_TRY(samp_allocated(update_stack(r, &r->step.changes[i]), err));
    *sample = &r->sample;
    return SAMP_OK;
}

const samp_image *samp_replay_to_link(const samp_replay *r, samp_address address,
                                      samp_address *link)
{
    struct samp_spot spot = samp_space_locate(&r->space, address);

    *link = spot.link;
    return spot.image ? &spot.image->image : NULL;
}

bool samp_image_to_actual(const samp_image *image, samp_address link,
                          samp_address *address)
{
    const struct samp_loaded *loaded = (const struct samp_loaded *)image;

    if (!loaded->pairs.count)
        return false;
    for (size_t i = 0; i < loaded->pairs.count; i++) {
        if (loaded->pairs.at[i].map.segment == link.segment) {
            *address = samp_pair_to_actual(&loaded->pairs.at[i], SAMP_SEGMENTED, link);
            return true;
        }
    }
    *address = samp_pair_to_actual(&loaded->pairs.at[0], SAMP_REAL_MODE, link);
    return true;
}
