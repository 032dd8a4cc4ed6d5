/* Sample file to sample file. */
#include "base/output.h"
#include "smp/clock.h"
#include "smp/exit_block.h"
#include "smp/jobs.h"
#include "smp/reader.h"
#include "smp/scrubbed_copy.h"
#include "smp/writer.h"

enum {
    LONGEST_PRELUDE = 1 << 20 /* bytes of loads and marks before the first samples */
};

struct copier {
    samp_reader *reader;
    samp_writer *writer;
    samp_header header; /* of the copy */
    struct samp_buffer banner;
    bool warned_of_unknown;
    const struct samp_candidate_editor *editor; /* NULL unless it is at work */
    struct samp_scrubbed_copy scrubbed;
    uint8_t swapped[SAMP_MAX_BLOCK];

    /* For salvaging */
    bool has_image;
    bool ticks_are_times, may_share_ticks, threads_overlap;
    uint64_t end_tick, samples, samples_end;
    uint32_t samples_tick;              /* of the latest SAMPLES block */
    uint64_t free_tick[UINT16_MAX + 1]; /* by thread */
};

static void choose_header(struct copier *c, const samp_options *options)
{
    c->header = c->reader->header;
    if (SAMP_OPTION(options, byte_order))
        c->header.big_endian = options->byte_order == SAMP_ORDER_BIG;
    samp_buffer_add(&c->banner, c->header.banner, c->header.banner_size);
    c->header.banner = c->banner.at;
    if (!SAMP_OPTION(options, smp_minor) || options->smp_minor == c->header.minor)
        return;
    c->header.minor = (uint8_t)options->smp_minor;
    size_t version = samp_span_find(samp_buffer_contents(&c->banner), "V2.") + 3;
    if (version < c->banner.count)
        c->banner.at[version] = (char)('0' + c->header.minor);
}

/* Gives INFO the shape that samplers of the new version write. */
static void change_version(const struct copier *c, samp_info_body *info,
                           samp_tally *tallies)
{
    memcpy(tallies, info->tallies,
           SAMP_MIN(info->count, (size_t)SAMP_KINDS) * sizeof *tallies);
    info->tallies = tallies;
    info->count = SAMP_KINDS;
    if (c->header.minor == 2) {
        info->huge_shift = 12;
        info->architecture = 1;
        return;
    }
    if (!tallies[SAMP_CALLGRAPH].blocks)
        info->count--;
    if (info->cpu || info->fpu || info->os_major || info->os_minor || info->os ||
        info->architecture > 1)
        samp_note(
            c->reader->options, samp_input_name(c->reader->input),
            "version 2.1 has no room for the machine's configuration; it is dropped");
}

/* Moves samples behind their thread's earlier ones, if they overlap those. */
static samp_status place_samples(struct copier *c, samp_block *block, samp_error *err)
{
    uint64_t *free_tick = &c->free_tick[block->as.samples.thread];

    if (block->tick < *free_tick) {
        if (*free_tick + block->as.samples.count > UINT32_MAX)
            return samp_fail_at(err, SAMP_E_LIMIT, block->offset,
                                "moving these overlapping samples would overflow the "
                                "format's 32-bit tick counter; use --to-pprof");
        samp_reader_fault(c->reader, block->offset, "moved overlapping samples later");
        block->tick = (uint32_t)*free_tick;
    }
    *free_tick = (uint64_t)block->tick + block->as.samples.count;
    c->threads_overlap |= block->tick < c->samples_end;
    c->samples += block->as.samples.count;
    c->samples_end = SAMP_MAX(c->samples_end, *free_tick);
    return SAMP_OK;
}

/* Mends what else samp_check() would object to. False if the block has to go. */
static bool repair(struct copier *c, samp_block *block)
{
    c->has_image |= block->kind == SAMP_MAIN_LOAD || block->kind == SAMP_CODE_LOAD;
    if (block->kind == SAMP_SAMPLES)
        c->samples_tick = block->tick;
    if (block->kind == SAMP_CANDIDATES)
        block->tick = c->samples_tick;
    if (block->kind == SAMP_INFO) {
        c->ticks_are_times = samp_ticks_are_times(block);
        c->may_share_ticks = samp_ticks_may_be_shared(block);
    }
    if (block->kind < SAMP_KINDS)
        c->end_tick = SAMP_MAX(c->end_tick, block->tick);
    if (block->kind != SAMP_ADDR_MAP || c->has_image)
        return true;
    samp_reader_fault(c->reader, block->offset,
                      "skipped an ADDR_MAP that follows no image");
    return false;
}

/* For a kind that the writer takes as bytes. */
static void swap_extra(struct copier *c, samp_block *block)
{
    if (block->kind == SAMP_CANDIDATES) {
        block->extra = memcpy(c->swapped, block->extra, block->extra_size);
        samp_scans_swap(c->swapped, block->extra_size);
    } else if (block->kind == SAMP_LOST) {
        samp_store_uint(c->swapped, block->as.lost.samples, 4, c->header.big_endian);
        block->extra = c->swapped;
    } else if (block->kind == SAMP_CHECKSUM) {
        samp_store_uint(c->swapped, block->as.checksum.value, 8, c->header.big_endian);
        block->extra = c->swapped;
    } else if (block->kind == SAMP_EXIT) {
        *block = samp_exit_block(block->as.ending, block->tick, c->header.big_endian,
                                 c->swapped);
    } else if (block->kind != SAMP_RUN && block->kind != SAMP_WEIGHTS &&
               block->kind != SAMP_RECORDER && block->kind != SAMP_REPEATS &&
               !c->warned_of_unknown) {
        samp_note(c->reader->options, samp_input_name(c->reader->input),
                  "the bodies of blocks of unknown kinds keep their old byte order");
        c->warned_of_unknown = true;
    }
}

static samp_status copy_block(struct copier *c, samp_block block, samp_error *err)
{
    const samp_header *original = &c->reader->header;
    samp_tally tallies[SAMP_KINDS] = {{0}};

    SAMP_TRY(samp_scrub_block(&c->scrubbed, &block, original->big_endian, err));
    if (block.kind == SAMP_INFO && c->header.minor != original->minor)
        change_version(c, &block.as.info, tallies);
    if (block.kind >= SAMP_KINDS && c->header.big_endian != original->big_endian)
        swap_extra(c, &block);
    if (c->reader->salvage && block.kind == SAMP_SAMPLES && block.as.samples.count)
        SAMP_TRY(place_samples(c, &block, err));
    if (c->reader->salvage && !repair(c, &block))
        return SAMP_OK;
    if (c->editor)
        return c->editor->put(c->editor->context, c->reader, c->writer, &block, err);
    return samp_writer_put(c->writer, &block, err);
}

/* Writes an EXIT block that flags the copy as salvaged. The copy itself is sound, so
 * nothing else would show that samples may be missing. */
static samp_status own_up_to_salvage(struct copier *c, samp_error *err)
{
    samp_block block = samp_exit_block((samp_exit_body){.flags = SAMP_EXIT_SALVAGED}, 0,
                                       c->header.big_endian, c->swapped);

    return samp_writer_put(c->writer, &block, err);
}

/* Patches the copy's INFO. Readers infer from its tick and tallies what the file's ticks
 * count, so both must keep the meaning that they had in the input. */
static void settle(const struct copier *c)
{
    uint64_t ticks = c->may_share_ticks && c->threads_overlap
                         ? c->samples
                         : SAMP_MAX(c->end_tick, c->samples_end);

    samp_writer_settle(c->writer, (uint32_t)SAMP_MIN(ticks, UINT32_MAX),
                       c->ticks_are_times);
}

static samp_status engage_editor(struct copier *c,
                                 const struct samp_candidate_editor *editor,
                                 const samp_options *options, samp_error *err)
{
    struct samp_block_start block = {.kind = SAMP_INFO};
    bool is_after_samples = false;
    size_t offset = 0;

    if (c->reader->salvage)
        return SAMP_OK;
    do {
        is_after_samples = block.kind == SAMP_SAMPLES;
        offset += block.length;
        SAMP_TRY(samp_reader_peek(c->reader, offset, &block, err));
    } while (!is_after_samples && block.length && offset < LONGEST_PRELUDE);
    if (block.kind != SAMP_CANDIDATES)
        return SAMP_OK;
    c->editor = editor;
    return editor->start(editor->context, c->reader->input, options, err);
}

static samp_status copy_all(struct copier *c, samp_output *output,
                            const samp_options *options, samp_error *err)
{
    const samp_block *block;

    choose_header(c, options);
    SAMP_TRY(samp_allocated(!c->banner.failed, err));
    if (c->reader->salvage || c->editor)
        samp_output_allow_patches(output);
    SAMP_TRY(samp_writer_open(output, &c->header, &c->writer, err));
    for (;;) {
        SAMP_TRY(samp_reader_next(c->reader, &block, err));
        if (!block)
            break;
        if (block->kind == SAMP_LAST && c->reader->faults)
            SAMP_TRY(own_up_to_salvage(c, err));
        SAMP_TRY(copy_block(c, *block, err));
    }
    if (c->reader->salvage)
        settle(c);
    return samp_writer_finish(c->writer, err);
}

samp_status samp_smp_copy(samp_input *input, samp_output *output,
                          const struct samp_candidate_editor *editor,
                          const struct samp_scrubbing *scrubbing,
                          const samp_options *options, samp_error *err)
{
    struct copier *c = calloc(1, sizeof *c);

    if (!c)
        return samp_no_memory(err);
    options = samp_options_or_default(options);
    c->scrubbed.scrubbing = scrubbing;
    c->scrubbed.input = input;
    c->scrubbed.options = options;
    samp_status status = samp_reader_open(input, options, &c->reader, err);
    if (status == SAMP_OK)
        status = engage_editor(c, editor, options, err);
    if (status == SAMP_OK)
        status = copy_all(c, output, options, err);
    samp_scrubbed_copy_free(&c->scrubbed);
    samp_writer_close(c->writer);
    samp_reader_close(c->reader);
    free(c->banner.at);
    free(c);
    return status;
}
