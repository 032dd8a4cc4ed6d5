/* Looking ahead for images. */
#include "smp/late_loads.h"

#include "base/error.h"
#include "base/input.h"
#include "base/limits.h"
#include "base/options.h"
#include "smp/reader.h"

/* Whether the images may be listed only after their samples. That is so if samples or a
 * mark come right after INFO, where most samplers and this library put an image. */
static samp_status may_be_late(samp_reader *reader, bool *may, samp_error *err)
{
    struct samp_block_start block;

    SAMP_TRY(samp_reader_peek(reader, 0, &block, err));
    SAMP_TRY(samp_reader_peek(reader, block.length, &block, err));
    *may = block.kind == SAMP_SAMPLES || block.kind == SAMP_MARK;
    return SAMP_OK;
}

static samp_status collect(samp_reader *reader, struct samp_space *space, samp_error *err)
{
    const samp_block *block;
    bool has_samples = false;

    for (;;) {
        SAMP_TRY(samp_reader_skim(reader, &block, err));
        if (!block || (!has_samples && (samp_changes_space(block) ||
                                        block->offset > SAMP_MAX_MARK_QUEUE)))
            return SAMP_OK;
        has_samples |= block->kind == SAMP_SAMPLES;
        SAMP_TRY(samp_space_feed(space, block, err));
    }
}

static samp_status look_ahead(samp_input *input, const samp_options *options,
                              struct samp_space *space, samp_error *err)
{
    /* Notes are silenced here, since the real reading will give them. */
    samp_options quiet = *samp_options_or_default(options);
    samp_reader *reader;

    quiet.on_note = NULL;
    SAMP_TRY(samp_input_start(input, options, err));
    SAMP_TRY(samp_input_keep(input, err));
    SAMP_TRY(samp_reader_open(input, &quiet, &reader, err));

    samp_status status = collect(reader, space, err);

    samp_reader_close(reader);
    return status;
}

samp_status samp_read_late_loads(samp_input *input, const samp_options *options,
                                 struct samp_space *space, samp_reader **reader,
                                 samp_error *err)
{
    bool may = false;

    SAMP_TRY(samp_reader_open(input, options, reader, err));

    samp_status status = may_be_late(*reader, &may, err);

    if (status == SAMP_OK && !may)
        return SAMP_OK;
    samp_reader_close(*reader);
    *reader = NULL;
    if (status == SAMP_OK)
        status = look_ahead(input, options, space, err);
    SAMP_TRY(samp_blame(status, samp_input_name(input), err));
    return samp_reader_open(input, options, reader, err);
}
