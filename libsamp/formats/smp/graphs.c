/* A SAMPLES block waits for the block after it. If that has candidates, the samples are
 * written in as many parts as their call graph needs. */
#include "formats/smp/graphs.h"

#include "base/input.h"
#include "formats/smp/scrubber.h"
#include "smp/clock.h"
#include "smp/jobs.h"
#include "smp/writer.h"
#include "unwind/unwind.h"

enum {
    CHANGE_SIZE = 4,
    ROOM = SAMP_MAX_BLOCK - SAMP_PREFIX_SIZE - 4 /* for a CALLGRAPH's entries */
};

struct grapher {
    struct samp_pool strings;
    struct samp_space space;
    struct samp_locator locator;
    struct samp_unwinder *unwinder;
    uint32_t ticks;
    bool ticks_are_times;
    bool has_made_graph, has_met_graph;
    uint16_t depths[UINT16_MAX + 1]; /* of each thread's stack, as written */

    samp_block held; /* SAMPLES, or without any if none waits */
    samp_address addresses[SAMP_MAX_ADDRESSES];
    uint8_t packed[SAMP_MAX_BLOCK + 2];

    samp_address unwound[SAMP_LONGEST_STACK];

    /* The part that is being made */
    samp_stack_change changes[SAMP_MAX_BLOCK / CHANGE_SIZE];
    samp_address frames[SAMP_MAX_ADDRESSES];
    size_t change_count, frame_count;
};

static void hold(struct grapher *g, const samp_block *block)
{
    g->held = (samp_block){.tick = block->tick, .kind = SAMP_SAMPLES, .as = block->as};
    g->held.as.samples.addresses = g->addresses;
    for (size_t i = 0; i < block->as.samples.count; i++) {
        g->addresses[i] = block->as.samples.addresses[i];
        samp_store_address(&g->packed[i * SAMP_ADDRESS_SIZE], g->addresses[i], false);
    }
}

/* Writes those of the held samples that have changes, and their graph. */
static samp_status write_part(struct grapher *g, samp_writer *writer, samp_error *err)
{
    samp_samples_body *rest = &g->held.as.samples;
    samp_block samples = g->held;
    samp_block graph = {.tick = samples.tick,
                        .kind = SAMP_CALLGRAPH,
                        .as.callgraph = {rest->thread, g->changes, g->change_count}};

    samples.as.samples.count = g->change_count;
    g->held.tick += (uint32_t)g->change_count;
    rest->addresses += g->change_count;
    rest->count -= g->change_count;
    g->change_count = g->frame_count = 0;
    g->has_made_graph = true;
    SAMP_TRY(samp_writer_put(writer, &samples, err));
    return samp_writer_put(writer, &graph, err);
}

static void add_change(struct grapher *g, uint16_t thread, samp_stack_change change)
{
    change.pop = (uint16_t)(g->depths[thread] - change.kept);
    g->depths[thread] = (uint16_t)(change.kept + change.push);
    g->changes[g->change_count++] = change;
}

static samp_status write_graph(struct grapher *g, samp_reader *reader,
                               samp_writer *writer, samp_error *err)
{
    for (size_t i = 0; samp_reader_next_scan(reader); i++) {
        samp_stack_change change;

        SAMP_TRY(samp_unwind(g->unwinder, g->addresses[i], &reader->scans, g->unwound,
                             &change, err));
        if ((g->change_count + 1) * CHANGE_SIZE +
                (g->frame_count + change.push) * SAMP_ADDRESS_SIZE >
            ROOM)
            SAMP_TRY(write_part(g, writer, err));
        change.frames = memcpy(&g->frames[g->frame_count], change.frames,
                               change.push * sizeof *change.frames);
        g->frame_count += change.push;
        add_change(g, g->held.as.samples.thread, change);
    }
    return write_part(g, writer, err);
}

/* Copies a CALLGRAPH block that the input has already, as a merged file may. Its entries
 * are adjusted to follow the stacks that were made here. Each such block goes on from the
 * one before, so after the first no more graphs can be made from candidates. */
static samp_status copy_graph(struct grapher *g, samp_writer *writer, samp_block block,
                              samp_error *err)
{
    samp_callgraph_body *graph = &block.as.callgraph;

    g->has_met_graph = true;
    for (size_t i = 0; i < graph->count; i++)
        if (samp_stack_is_unknown(&graph->changes[i]))
            g->changes[g->change_count++] = graph->changes[i];
        else
            add_change(g, graph->thread, graph->changes[i]);
    graph->changes = g->changes;
    g->change_count = 0;
    return samp_writer_put(writer, &block, err);
}

static samp_status learn(struct grapher *g, const samp_block *block, samp_error *err)
{
    if (block->kind == SAMP_INFO) {
        g->ticks = block->tick;
        g->ticks_are_times = samp_ticks_are_times(block);
    }
    if (!samp_changes_space(block))
        return SAMP_OK;
    samp_unwinder_follow_loads(g->unwinder);
    SAMP_TRY(samp_space_feed(&g->space, block, err));
    return samp_locator_follow(&g->locator, err);
}

static samp_status edit(void *context, samp_reader *reader, samp_writer *writer,
                        const samp_block *block, samp_error *err)
{
    struct grapher *g = context;
    size_t *held = &g->held.as.samples.count;
    bool can_check = false;

    if (block->kind == SAMP_CANDIDATES && *held && !g->has_met_graph) {
        SAMP_TRY(samp_locator_judge_builds(&g->locator, &(struct samp_overlays){0},
                                           g->packed, *held, err));
        SAMP_TRY(samp_unwinder_prepare(g->unwinder, &can_check, err));
    }
    if (can_check)
        return write_graph(g, reader, writer, err);
    if (*held)
        SAMP_TRY(samp_writer_put(writer, &g->held, err));
    *held = 0;
    if (block->kind == SAMP_SAMPLES && block->as.samples.count) {
        hold(g, block);
        return SAMP_OK;
    }
    if (block->kind == SAMP_CALLGRAPH)
        return copy_graph(g, writer, *block, err);
    SAMP_TRY(learn(g, block, err));
    SAMP_TRY(samp_writer_put(writer, block, err));
    if (block->kind == SAMP_LAST && g->has_made_graph)
        samp_writer_settle(writer, g->ticks, g->ticks_are_times);
    return SAMP_OK;
}

static samp_status start(void *context, samp_input *input, const samp_options *options,
                         samp_error *err)
{
    struct grapher *g = context;

    g->unwinder = samp_unwinder_new(&g->locator, samp_input_name(input));
    SAMP_TRY(samp_allocated(g->unwinder != NULL, err));
    return samp_locator_start(&g->locator, &g->space, samp_input_path(input), options,
                              &g->strings, err);
}

samp_status samp_copy_with_graphs(samp_input *input, samp_output *output,
                                  const samp_options *options, samp_error *err)
{
    struct grapher *g = calloc(1, sizeof *g);

    if (!g)
        return samp_no_memory(err);

    samp_status status =
        samp_smp_copy(input, output, &(struct samp_candidate_editor){start, edit, g},
                      &samp_scrubbing_by_unwinding, options, err);

    if (status == SAMP_OK)
        status = samp_allocated(!g->strings.failed, err);
    samp_unwinder_free(g->unwinder);
    samp_locator_free(&g->locator);
    samp_space_free(&g->space);
    samp_pool_free(&g->strings);
    free(g);
    return status;
}
