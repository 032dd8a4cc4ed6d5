/* Writing the runs one after another, in the merged file's time and addresses. */
#include "smp/merge.h"

#include "base/path.h"
#include "smp/merge_translate.h"
#include "smp/recorder.h"

#include <inttypes.h>

struct merge_writer {
    struct samp_merge *merge;
    samp_recorder *recorder;
    struct samp_translator translator;
    uint64_t end_tick;

    /* The run being written */
    const struct samp_run *run;
    uint64_t base_tick;
    uint64_t displaced_samples;

    samp_address addresses[SAMP_MAX_ADDRESSES], frames[SAMP_MAX_ADDRESSES];
    samp_remap remaps[SAMP_MAX_BLOCK / 4];
};

static samp_address translate(struct merge_writer *w, samp_address address)
{
    samp_translate(&w->translator, &address, 1, &address);
    return address;
}

/* Where a tick of the run falls in the merged file. */
static uint64_t merged_tick(const struct merge_writer *w, uint64_t tick)
{
    uint32_t rate = w->merge->rate;

    if (w->run->rate == rate)
        return w->base_tick + tick;
    return w->base_tick + (tick * w->run->rate + rate / 2) / rate;
}

static samp_status narrow(uint64_t tick, uint32_t *out, samp_error *err)
{
    *out = (uint32_t)tick;
    if (tick <= UINT32_MAX)
        return SAMP_OK;
    return samp_fail(err, SAMP_E_LIMIT,
                     "the format's 32-bit tick counter would overflow");
}

/* Writes sample `index` of the step as often as its tick is longer than a merged one. */
static samp_status write_sample(struct merge_writer *w, const struct samp_step *step,
                                size_t index, uint32_t *tick, samp_error *err)
{
    uint64_t own_tick = (uint64_t)step->block->tick + index;
    uint64_t copies = merged_tick(w, own_tick + 1) - merged_tick(w, own_tick);
    bool has_stack = step->changes && !samp_stack_is_unknown(&step->changes[index]);
    samp_stack_change change = {0};

    if (has_stack) {
        change = step->changes[index];
        samp_translate(&w->translator, change.frames, change.push, w->frames);
        change.frames = w->frames;
    }
    for (; copies > 0; copies--) {
        SAMP_TRY(samp_recorder_change(w->recorder, step->block->as.samples.thread,
                                      (*tick)++, w->addresses[index],
                                      has_stack ? &change : NULL, err));
        change.kept = (uint16_t)(change.kept + change.push);
        change.push = 0;
    }
    return SAMP_OK;
}

static samp_status write_samples(struct merge_writer *w, const struct samp_step *step,
                                 samp_error *err)
{
    samp_block block = *step->block;
    samp_samples_body *samples = &block.as.samples;
    uint64_t free_tick = samp_recorder_free_tick(w->recorder, samples->thread);
    uint64_t wanted = merged_tick(w, block.tick);

    if (!samples->count)
        return SAMP_OK;
    SAMP_TRY(narrow(SAMP_MAX(wanted, free_tick), &block.tick, err));
    if (!samples->addresses) {
        samples->count = 0; /* they are in `extra`, as bytes */
        return samp_recorder_block(w->recorder, &block, err);
    }
    w->displaced_samples +=
        samp_translate(&w->translator, samples->addresses, samples->count, w->addresses);
    samples->addresses = w->addresses;
    if (!step->changes && w->run->rate == w->merge->rate)
        return samp_recorder_block(w->recorder, &block, err);
    for (size_t i = 0; i < samples->count; i++)
        SAMP_TRY(write_sample(w, step, i, &block.tick, err));
    return samp_recorder_flush(w->recorder, err);
}

static samp_status write_event(struct merge_writer *w, samp_block block, samp_error *err)
{
    SAMP_TRY(narrow(merged_tick(w, block.tick), &block.tick, err));
    if (block.kind == SAMP_MARK)
        block.as.mark.address = translate(w, block.as.mark.address);
    if (block.kind == SAMP_OVL_LOAD && block.as.overlay.section)
        block.as.overlay.address = translate(w, block.as.overlay.address);
    if (block.kind == SAMP_REMAP_SECTION) {
        for (size_t i = 0; i < block.as.remap.count; i++) {
            samp_remap remap = block.as.remap.remaps[i];

            remap.segment = translate(w, (samp_address){0, remap.segment}).segment;
            w->remaps[i] = remap;
        }
        block.as.remap.remaps = w->remaps;
    }
    return samp_recorder_block(w->recorder, &block, err);
}

static samp_status write_step(struct merge_writer *w, const struct samp_step *step,
                              samp_error *err)
{
    const samp_block *block = step->block;

    if (samp_changes_space(block))
        return samp_translator_feed(&w->translator, block, err);
    if (block->kind == SAMP_INFO || block->kind == SAMP_LAST)
        return SAMP_OK;
    if (block->kind >= SAMP_KINDS)
        return samp_recorder_block(w->recorder, block, err);
    return block->kind == SAMP_SAMPLES ? write_samples(w, step, err)
                                       : write_event(w, *block, err);
}

static samp_status write_blocks(struct merge_writer *w, samp_reader *reader,
                                samp_error *err)
{
    const struct samp_run *run = w->run;
    struct samp_step step = {0};

    /* The usual case, the same program again, needs no look at its samples. */
    reader->raw_samples =
        !run->differs && !run->has_stacks && run->rate == w->merge->rate &&
        run->big_endian == (w->merge->options->byte_order == SAMP_ORDER_BIG);
    for (;;) {
        SAMP_TRY(reader->raw_samples ? samp_reader_next(reader, &step.block, err)
                                     : samp_reader_step(reader, &step, err));
        if (!step.block)
            return SAMP_OK;
        SAMP_TRY(write_step(w, &step, err));
    }
}

static samp_status write_seam(struct merge_writer *w, size_t index, samp_error *err)
{
    char text[320];
    samp_mark_body mark = {.thread = w->run->first_thread, .text = text};
    uint32_t tick;

    snprintf(
        text, sizeof text, "run %zu: %.*s", index + 1,
        SAMP_SPAN_ARGS(samp_base_name(samp_span_of(samp_input_name(w->run->input)))));
    SAMP_TRY(narrow(w->base_tick, &tick, err));
    return samp_recorder_mark(w->recorder, tick, &mark, err);
}

static samp_status write_run(struct merge_writer *w, size_t index, samp_error *err)
{
    samp_reader *reader;

    w->run = &w->merge->runs[index];
    w->base_tick = w->end_tick;
    w->end_tick = merged_tick(w, w->run->ticks);
    w->displaced_samples = 0;
    samp_translator_start_run(&w->translator, w->run);
    if (index > 0)
        SAMP_TRY(write_seam(w, index, err));
    SAMP_TRY(samp_reader_open(w->run->input, &w->merge->quiet, &reader, err));
    samp_status status = write_blocks(w, reader, err);
    samp_reader_close(reader);
    if (status == SAMP_OK && w->displaced_samples)
        samp_note(w->merge->options, samp_input_name(w->run->input),
                  "%" PRIu64
                  " samples outside the program got a stand-in address, to stay "
                  "outside it",
                  w->displaced_samples);
    return status;
}

static samp_status write_image(struct merge_writer *w,
                               const struct samp_merged_image *image, samp_error *err)
{
    samp_block load = {.kind = SAMP_CODE_LOAD, .as.load = image->load};
    samp_address_pair *pairs = samp_zeroed(image->sections.count, sizeof *pairs);
    samp_block map = {.kind = SAMP_ADDR_MAP, .as.map = {pairs, image->sections.count}};

    if (!pairs)
        return samp_no_memory(err);
    for (size_t i = 0; i < image->sections.count; i++)
        pairs[i] = image->sections.at[i].pair;
    if (image->has_overlays)
        load.as.load.overlay_table.segment += pairs[0].actual.segment;
    samp_status status = samp_space_feed(&w->translator.merged, &load, err);
    if (status == SAMP_OK)
        status = samp_space_feed(&w->translator.merged, &map, err);
    /* No sample can be in an image without pairs, and wprof cannot read one. */
    if (status == SAMP_OK && image->sections.count)
        status = samp_recorder_image(w->recorder, &load.as.load, pairs,
                                     image->sections.count, err);
    free(pairs);
    return status;
}

static samp_status write_all(struct merge_writer *w, samp_output *output, samp_error *err)
{
    const struct samp_merge *m = w->merge;
    uint32_t ticks;

    SAMP_TRY(samp_recorder_open(output, m->rate, m->options, &w->recorder, err));
    for (size_t i = 0; i < m->images.count; i++)
        SAMP_TRY(write_image(w, &m->images.at[i], err));
    for (size_t i = 0; i < m->run_count; i++)
        SAMP_TRY(write_run(w, i, err));
    SAMP_TRY(narrow(w->end_tick, &ticks, err));
    return samp_recorder_finish(w->recorder, ticks, err);
}

samp_status samp_merge_write(struct samp_merge *merge, samp_output *output,
                             samp_error *err)
{
    struct merge_writer *w = calloc(1, sizeof *w);

    if (!w)
        return samp_no_memory(err);
    w->translator.merge = w->merge = merge;
    samp_status status = write_all(w, output, err);
    samp_recorder_close(w->recorder);
    samp_translator_free(&w->translator);
    free(w);
    return status;
}
