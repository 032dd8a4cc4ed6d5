/* Each thread fills a buffer, which becomes a SAMPLES block and, if the samples have
 * stacks, a CALLGRAPH or CANDIDATES block. */
#include "smp/recorder.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/output.h"
#include "smp/exit_block.h"
#include "smp/recorder_block.h"
#include "smp/run_boundary.h"
#include "smp/scans.h"
#include "smp/writer.h"

enum {
    GRAPH_FIXED_SIZE = SAMP_PREFIX_SIZE + 4
};

struct packed_address {
    uint8_t bytes[SAMP_ADDRESS_SIZE];
};

struct thread {
    uint16_t id;
    bool listed;        /* in `waiting` */
    uint64_t next_tick; /* after its latest sample */
    /* The samples that are not yet written; they end at `next_tick`. */
    SAMP_ARRAY(struct packed_address) samples;
    SAMP_ARRAY(samp_stack_change) changes; /* none, or one per sample */
    SAMP_ARRAY(samp_address) pushed;       /* the frames of all changes */
    SAMP_ARRAY(samp_address) stack;        /* outermost first */
    struct samp_scans_body scans;          /* empty, or one per sample */
};

struct samp_recorder {
    samp_writer *writer;
    SAMP_ARRAY(struct thread) threads;
    struct samp_hash thread_index;
    samp_indexes waiting; /* threads that may have samples to write */
    uint64_t end_tick;
    bool has_main, big_endian, is_claimed, has_run;
};

static samp_status start_file(samp_recorder *r, samp_output *output,
                              uint32_t microseconds, const samp_options *options,
                              samp_error *err)
{
    const samp_tally zeros[SAMP_KINDS] = {{0}};
    samp_header header = {.major = 2,
                          .minor = SAMP_OPTION(options, smp_minor) == 1 ? 1 : 2,
                          .big_endian =
                              SAMP_OPTION(options, byte_order) == SAMP_ORDER_BIG};
    samp_block info = {.kind = SAMP_INFO,
                       .as.info = {.microseconds = microseconds,
                                   .huge_shift = 12,
                                   .architecture = 1,
                                   .tallies = zeros,
                                   .count = SAMP_KINDS}};

    r->big_endian = header.big_endian;
    samp_output_allow_patches(output);
    SAMP_TRY(samp_writer_open(output, &header, &r->writer, err));
    return samp_writer_put(r->writer, &info, err);
}

samp_status samp_recorder_open(samp_output *output, uint32_t microseconds,
                               const samp_options *options, samp_recorder **out,
                               samp_error *err)
{
    samp_recorder *r = calloc(1, sizeof *r);

    *out = NULL;
    if (!r)
        return samp_no_memory(err);
    samp_status status =
        start_file(r, output, microseconds, samp_options_or_default(options), err);
    if (status == SAMP_OK)
        *out = r;
    else
        samp_recorder_close(r);
    return status;
}

void samp_recorder_close(samp_recorder *r)
{
    if (!r)
        return;
    for (size_t i = 0; i < r->threads.count; i++) {
        free(r->threads.at[i].samples.at);
        free(r->threads.at[i].changes.at);
        free(r->threads.at[i].pushed.at);
        free(r->threads.at[i].stack.at);
        samp_scans_free(&r->threads.at[i].scans);
    }
    free(r->threads.at);
    free(r->waiting.at);
    samp_hash_free(&r->thread_index);
    samp_writer_close(r->writer);
    free(r);
}

static samp_status find_thread(samp_recorder *r, uint16_t id, struct thread **out,
                               samp_error *err)
{
    uint32_t index = samp_hash_number(&r->thread_index, id);

    if (!SAMP_ENTER(&r->threads, index, (struct thread){.id = id}))
        return samp_no_memory(err);
    *out = &r->threads.at[index];
    return SAMP_OK;
}

uint64_t samp_recorder_free_tick(const samp_recorder *r, uint16_t thread)
{
    uint32_t index = samp_hash_get(&r->thread_index, thread);

    return index < r->threads.count ? r->threads.at[index].next_tick : 0;
}

static samp_status flush_scans(samp_recorder *r, struct thread *t, uint32_t tick,
                               samp_error *err)
{
    samp_block block = {.tick = tick,
                        .kind = SAMP_CANDIDATES,
                        .extra = t->scans.bytes.at,
                        .extra_size = t->scans.bytes.count};

    if (r->big_endian)
        samp_scans_swap((uint8_t *)t->scans.bytes.at, t->scans.bytes.count);
    SAMP_TRY(samp_writer_put(r->writer, &block, err));
    /* The buffer is freed rather than reused: there can be many threads, and each would
     * otherwise keep a block's worth of memory. */
    samp_scans_free(&t->scans);
    return SAMP_OK;
}

static samp_status flush_thread(samp_recorder *r, struct thread *t, samp_error *err)
{
    uint32_t tick = (uint32_t)(t->next_tick - t->samples.count);
    samp_block samples = {.tick = tick,
                          .kind = SAMP_SAMPLES,
                          .as.samples.thread = t->id,
                          .extra = t->samples.at,
                          .extra_size = t->samples.count * SAMP_ADDRESS_SIZE};
    samp_block graph = {.tick = tick,
                        .kind = SAMP_CALLGRAPH,
                        .as.callgraph = {t->id, t->changes.at, t->changes.count}};

    /* The pointers into `pushed` are set only now, since that array may move as it
     * grows. */
    for (size_t i = 0, used = 0; i < t->changes.count; i++) {
        samp_stack_change *change = &t->changes.at[i];

        if (change->push && !samp_stack_is_unknown(change)) {
            change->frames = t->pushed.at + used;
            used += change->push;
        }
    }
    if (r->big_endian)
        samp_swap_packed((uint8_t *)t->samples.at, t->samples.count);
    if (t->samples.count)
        SAMP_TRY(samp_writer_put(r->writer, &samples, err));
    if (t->changes.count)
        SAMP_TRY(samp_writer_put(r->writer, &graph, err));
    if (t->scans.bytes.count)
        SAMP_TRY(flush_scans(r, t, tick, err));
    t->samples.count = t->changes.count = t->pushed.count = 0;
    return SAMP_OK;
}

samp_status samp_recorder_flush(samp_recorder *r, samp_error *err)
{
    for (size_t i = 0; i < r->waiting.count; i++) {
        struct thread *t = &r->threads.at[r->waiting.at[i]];

        t->listed = false;
        SAMP_TRY(flush_thread(r, t, err));
    }
    r->waiting.count = 0;
    return SAMP_OK;
}

static bool fits_buffer(const struct thread *t, uint32_t tick,
                        const samp_stack_change *change)
{
    size_t frames = t->pushed.count + (change ? change->push : 0U);
    size_t graph_size =
        GRAPH_FIXED_SIZE + 4 * (t->changes.count + 1) + SAMP_ADDRESS_SIZE * frames;

    return tick == t->next_tick && t->samples.count < SAMP_BLOCK_SAMPLES &&
           !t->scans.bytes.count &&
           (t->changes.count ? graph_size <= SAMP_MAX_BLOCK : !change);
}

static bool add_change(struct thread *t, const samp_stack_change *change)
{
    samp_stack_change entry = {SAMP_STACK_UNKNOWN, SAMP_STACK_UNKNOWN, 0, NULL};

    if (change) {
        entry.pop = (uint16_t)(t->stack.count - change->kept);
        entry.push = change->push;
        t->stack.count = change->kept;
        for (size_t i = 0; i < change->push; i++)
            if (!SAMP_PUSH(&t->pushed, change->frames[i]) ||
                !SAMP_PUSH(&t->stack, change->frames[change->push - 1 - i]))
                return false;
    }
    return SAMP_PUSH(&t->changes, entry);
}

static samp_status advance(samp_recorder *r, struct thread *t, uint32_t tick,
                           size_t count, samp_error *err)
{
    SAMP_TRY(samp_writer_check_open(r->writer, err));
    if (tick < t->next_tick)
        return samp_fail(err, SAMP_E_USAGE, "the ticks of thread %u must rise", t->id);
    if ((uint64_t)tick + count > UINT32_MAX)
        return samp_fail(err, SAMP_E_LIMIT,
                         "the format's 32-bit tick counter would overflow");
    t->next_tick = (uint64_t)tick + count;
    r->end_tick = SAMP_MAX(r->end_tick, t->next_tick);
    return SAMP_OK;
}

/* For samples that fit into the thread's buffer. */
static samp_status append(samp_recorder *r, struct thread *t, uint32_t tick,
                          const uint8_t *packed, size_t count, samp_error *err)
{
    SAMP_TRY(advance(r, t, tick, count, err));
    if (!t->listed && !SAMP_PUSH(&r->waiting, (uint32_t)(t - r->threads.at)))
        return samp_no_memory(err);
    t->listed = true;
    if (!SAMP_RESERVE(&t->samples, t->samples.count + count))
        return samp_no_memory(err);
    memcpy(t->samples.at + t->samples.count, packed, count * SAMP_ADDRESS_SIZE);
    t->samples.count += count;
    return SAMP_OK;
}

/* Adds as many of the samples as fit into one block, and takes them off *count. */
static samp_status add_samples(samp_recorder *r, struct thread *t, uint32_t tick,
                               const uint8_t *packed, size_t *count,
                               const samp_stack_change *change, samp_error *err)
{
    if (!fits_buffer(t, tick, change))
        SAMP_TRY(flush_thread(r, t, err));

    bool has_entry = change || t->changes.count;
    size_t taken =
        has_entry ? 1 : SAMP_MIN(*count, SAMP_BLOCK_SAMPLES - t->samples.count);

    SAMP_TRY(append(r, t, tick, packed, taken, err));
    *count -= taken;
    return samp_allocated(!has_entry || add_change(t, change), err);
}

samp_status samp_recorder_change(samp_recorder *r, uint16_t thread, uint32_t tick,
                                 samp_address address, const samp_stack_change *change,
                                 samp_error *err)
{
    uint8_t packed[SAMP_ADDRESS_SIZE];
    struct thread *t;

    samp_store_address(packed, address, false);
    SAMP_TRY(find_thread(r, thread, &t, err));
    return add_samples(r, t, tick, packed, &(size_t){1}, change, err);
}

static bool can_add_scans(const struct thread *t, uint32_t tick, size_t count)
{
    return tick == t->next_tick && t->samples.count + count <= SAMP_BLOCK_SAMPLES &&
           t->scans.bytes.count;
}

samp_status samp_recorder_scan(samp_recorder *r, uint16_t thread, uint32_t tick,
                               samp_address address, const samp_scan *scan,
                               samp_error *err)
{
    uint8_t packed[SAMP_ADDRESS_SIZE];
    struct thread *t;

    samp_store_address(packed, address, false);
    SAMP_TRY(find_thread(r, thread, &t, err));
    if (!can_add_scans(t, tick, 1) || !samp_scans_fit(&t->scans, scan))
        SAMP_TRY(flush_thread(r, t, err));
    SAMP_TRY(append(r, t, tick, packed, 1, err));
    return samp_allocated(samp_scans_add(&t->scans, thread, scan), err);
}

samp_status samp_recorder_scans(samp_recorder *r, uint16_t thread, uint32_t tick,
                                const uint8_t *packed,
                                const struct samp_packed_scans *scans, samp_error *err)
{
    struct thread *t;

    SAMP_TRY(find_thread(r, thread, &t, err));
    if (!can_add_scans(t, tick, scans->count) || !samp_scans_fit_packed(&t->scans, scans))
        SAMP_TRY(flush_thread(r, t, err));
    SAMP_TRY(append(r, t, tick, packed, scans->count, err));
    return samp_allocated(samp_scans_add_packed(&t->scans, thread, scans), err);
}

samp_status samp_recorder_packed(samp_recorder *r, uint16_t thread, uint32_t tick,
                                 const uint8_t *packed, size_t count, samp_error *err)
{
    struct thread *t;

    SAMP_TRY(find_thread(r, thread, &t, err));
    for (size_t left = count; left > 0;)
        SAMP_TRY(add_samples(r, t, (uint32_t)(tick + count - left),
                             packed + (count - left) * SAMP_ADDRESS_SIZE, &left, NULL,
                             err));
    return SAMP_OK;
}

samp_status samp_recorder_sample(samp_recorder *r, uint16_t thread, uint32_t tick,
                                 samp_address address, const samp_address *stack,
                                 size_t depth, samp_error *err)
{
    struct thread *t;
    size_t kept = 0;

    if (!stack)
        return samp_recorder_change(r, thread, tick, address, NULL, err);
    SAMP_TRY(samp_check_depth(depth, err));
    SAMP_TRY(find_thread(r, thread, &t, err));
    while (kept < depth && kept < t->stack.count &&
           samp_pack_address(t->stack.at[kept]) ==
               samp_pack_address(stack[depth - 1 - kept]))
        kept++;
    samp_stack_change change = {0, (uint16_t)(depth - kept), (uint16_t)kept, stack};
    return samp_recorder_change(r, thread, tick, address, &change, err);
}

samp_status samp_recorder_block(samp_recorder *r, const samp_block *block,
                                samp_error *err)
{
    if (block->kind < SAMP_KINDS)
        r->end_tick = SAMP_MAX(r->end_tick, block->tick);
    return samp_writer_put(r->writer, block, err);
}

static samp_status put_checksum(samp_recorder *r, uint64_t checksum, samp_error *err)
{
    uint8_t body[8];
    samp_block block = {.kind = SAMP_CHECKSUM, .extra = body, .extra_size = sizeof body};

    samp_store_uint(body, checksum, sizeof body, r->big_endian);
    return checksum ? samp_recorder_block(r, &block, err) : SAMP_OK;
}

samp_status samp_recorder_build(samp_recorder *r, const samp_load_body *image,
                                uint64_t checksum, const samp_address_pair *pairs,
                                size_t count, samp_error *err)
{
    samp_block load = {.kind = r->has_main ? SAMP_CODE_LOAD : SAMP_MAIN_LOAD,
                       .as.load = *image};

    if (!count)
        return samp_fail(err, SAMP_E_USAGE, "an image needs at least one address pair");
    /* Earlier samples must not come after a load that may take over their addresses. */
    SAMP_TRY(samp_recorder_flush(r, err));
    SAMP_TRY(samp_recorder_block(r, &load, err));
    SAMP_TRY(put_checksum(r, checksum, err));
    r->has_main = true;
    for (size_t i = 0; i < count; i++) {
        samp_block map = {.kind = SAMP_ADDR_MAP, .as.map = {&pairs[i], 1}};

        SAMP_TRY(samp_recorder_block(r, &map, err));
    }
    return SAMP_OK;
}

samp_status samp_recorder_image(samp_recorder *r, const samp_load_body *image,
                                const samp_address_pair *pairs, size_t count,
                                samp_error *err)
{
    return samp_recorder_build(r, image, 0, pairs, count, err);
}

static samp_status put_mark(samp_recorder *r, uint32_t tick, const samp_mark_body *mark,
                            samp_error *err)
{
    samp_block block = {.tick = tick, .kind = SAMP_MARK, .as.mark = *mark};

    return samp_recorder_block(r, &block, err);
}

static samp_status put_ending(samp_recorder *r, uint32_t tick, samp_exit_body ending,
                              samp_error *err)
{
    uint8_t body[SAMP_EXIT_SIZE];
    samp_block block = samp_exit_block(ending, tick, r->big_endian, body);

    return ending.flags ? samp_recorder_block(r, &block, err) : SAMP_OK;
}

static samp_status put_origin(samp_recorder *r, uint32_t tick, const struct samp_run *run,
                              samp_error *err)
{
    uint8_t recorder_body[SAMP_RECORDER_SIZE], repeats_body[SAMP_REPEATS_SIZE];
    samp_block recorder = samp_encode_recorder(run->recorder, recorder_body);
    samp_block repeats = samp_encode_repeats(
        (samp_repeats_body){(uint32_t)SAMP_MIN(run->repeats, UINT32_MAX),
                            (uint32_t)SAMP_MIN(run->repeat_pairs, UINT32_MAX)},
        tick, repeats_body);

    if (run->recorder.target)
        SAMP_TRY(samp_recorder_block(r, &recorder, err));
    return run->repeat_pairs ? samp_recorder_block(r, &repeats, err) : SAMP_OK;
}

samp_status samp_recorder_run(samp_recorder *r, uint32_t tick,
                              const samp_mark_body *boundary, const struct samp_run *run,
                              samp_error *err)
{
    uint8_t body[SAMP_RUN_BODY_SIZE] = {
        (uint8_t)((run->state == SAMP_RUN_SAMPLED ? SAMP_RUN_FLAG_SAMPLED : 0) |
                  (run->is_salvaged ? SAMP_RUN_FLAG_SALVAGED : 0))};
    samp_block block = {
        .tick = tick, .kind = SAMP_RUN, .extra = body, .extra_size = sizeof body};

    samp_store_uint(body + 1, run->id, 8, false);
    r->has_run = true;
    if (boundary)
        SAMP_TRY(put_mark(r, tick, boundary, err));
    SAMP_TRY(samp_recorder_block(r, &block, err));
    SAMP_TRY(put_origin(r, tick, run, err));
    return put_ending(r, tick, run->ending, err);
}

samp_status samp_recorder_mark(samp_recorder *r, uint32_t tick,
                               const samp_mark_body *mark, samp_error *err)
{
    /* A program's mark that looks like a merge's run boundary gets a RUN block before it.
     * Once a reader has seen one, it no longer takes a mark alone for a boundary. */
    if (!r->has_run && mark->text && samp_looks_like_run_boundary(mark->text))
        SAMP_TRY(samp_recorder_run(r, 0, NULL, &(struct samp_run){0}, err));
    return put_mark(r, tick, mark, err);
}

samp_status samp_recorder_overlay(samp_recorder *r, uint32_t tick,
                                  const samp_overlay_body *load, samp_error *err)
{
    samp_block block = {.tick = tick, .kind = SAMP_OVL_LOAD, .as.overlay = *load};

    return samp_recorder_block(r, &block, err);
}

samp_status samp_recorder_remap(samp_recorder *r, uint32_t tick, const samp_remap *remaps,
                                size_t count, samp_error *err)
{
    const size_t most = (SAMP_MAX_BLOCK - SAMP_PREFIX_SIZE) / 4;

    for (size_t done = 0; done < count; done += most) {
        samp_block block = {.tick = tick,
                            .kind = SAMP_REMAP_SECTION,
                            .as.remap = {remaps + done, SAMP_MIN(most, count - done)}};

        SAMP_TRY(samp_recorder_block(r, &block, err));
    }
    return SAMP_OK;
}

samp_status samp_recorder_lost(samp_recorder *r, uint32_t tick, uint64_t samples,
                               samp_error *err)
{
    uint8_t body[4];
    samp_block block = {
        .tick = tick, .kind = SAMP_LOST, .extra = body, .extra_size = sizeof body};

    samp_store_uint(body, SAMP_MIN(samples, UINT32_MAX), sizeof body, r->big_endian);
    return samples ? samp_recorder_block(r, &block, err) : SAMP_OK;
}

void samp_recorder_claim(samp_recorder *r)
{
    r->is_claimed = true;
}

samp_status samp_recorder_end(samp_recorder *r, uint32_t ticks, samp_error *err)
{
    SAMP_TRY(samp_recorder_flush(r, err));
    SAMP_TRY(samp_recorder_block(r, &(samp_block){.kind = SAMP_LAST}, err));
    samp_writer_settle(r->writer, (uint32_t)SAMP_MAX(r->end_tick, ticks),
                       r->is_claimed || r->threads.count > 1);
    return samp_writer_finish(r->writer, err);
}

samp_status samp_recorder_finish(samp_recorder *r, uint32_t ticks, samp_error *err)
{
    if (!r->has_main)
        return samp_fail(err, SAMP_E_USAGE,
                         "a recording needs an image; see samp_recorder_image()");
    return samp_recorder_end(r, ticks, err);
}
