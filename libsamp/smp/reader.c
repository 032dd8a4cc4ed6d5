/* Reading a sample file block by block. */
#include "smp/reader.h"

#include "base/limits.h"

#define PEEK_SIZE (SAMP_PREFIX_SIZE + 2U)
#define USUAL_BANNER_SIZE ((size_t)34)

static samp_status read_banner(samp_reader *r, samp_error *err)
{
    struct samp_cursor head;

    SAMP_TRY(samp_input_start(r->input, r->options, err));
    SAMP_TRY(samp_input_peek_lenient(r->input, SAMP_HEAD_SIZE, &head, err));
    if (!samp_header_find(r->input, head, &r->header)) {
        if (!samp_smp_recognise(r->input, head))
            return samp_fail_at(err, SAMP_E_FORMAT, 0, "not a Watcom sample file");
        return samp_fail_at(
            err, SAMP_E_DAMAGED, SAMP_MIN(head.size, USUAL_BANNER_SIZE),
            "no INFO block follows the banner: the file is cut or corrupt");
    }
    SAMP_TRY(samp_header_check_version(&r->header, 0, err));
    r->banner = samp_copy_text(samp_take_text(&head, r->header.banner_size));
    r->header.banner = r->banner;
    samp_input_skip(r->input, r->header.banner_size);
    r->space = malloc(sizeof *r->space);
    return samp_allocated(r->banner && r->space, err);
}

samp_status samp_reader_open(samp_input *input, const samp_options *options,
                             samp_reader **out, samp_error *err)
{
    samp_reader *r = calloc(1, sizeof *r);

    *out = NULL;
    if (!r)
        return samp_no_memory(err);
    r->input = samp_input_hold(input);
    r->salvage = SAMP_OPTION(samp_options_or_default(options), salvage);
    r->history.thread = 1;
    samp_status status = samp_options_copy(options, &r->options, err);
    if (status == SAMP_OK)
        status = read_banner(r, err);
    if (status == SAMP_OK)
        *out = r;
    else
        samp_reader_close(r);
    return samp_blame(status, samp_input_name(input), err);
}

void samp_reader_close(samp_reader *r)
{
    if (!r)
        return;
    samp_input_rest(r->input);
    samp_input_close(r->input);
    samp_options_free(r->options);
    free(r->banner);
    free(r->space);
    free(r->depths);
    free(r);
}

const samp_header *samp_reader_header(const samp_reader *r)
{
    return &r->header;
}

/* Damage that salvaging gets past, and that ends any other reading. */
static samp_status damaged(samp_reader *r, const char *fault, samp_error *err)
{
    return samp_fail_at(err, SAMP_E_DAMAGED, samp_input_offset(r->input),
                        "%s; try --salvage", fault);
}

static const char *cut_fault(const struct samp_cursor *ahead,
                             const struct samp_raw_block *raw)
{
    samp_header header;

    if (ahead->size == 0)
        return "the file ends without a LAST block, as when the sampler is killed";
    if (ahead->size == SAMP_HEADER_SIZE && samp_header_decode(*ahead, &header))
        return "the LAST block is missing";
    if (!samp_kind_is_known(raw->kind) || raw->length > SAMP_MAX_BLOCK)
        return "no block starts here, or the file is cut";
    return "the file ends inside this block";
}

static bool matches_samples(const samp_reader *r, const struct samp_raw_block *graph)
{
    return r->block.kind == SAMP_SAMPLES &&
           samp_u16_at(&graph->body, 0) == r->samples.as.samples.thread &&
           samp_u16_at(&graph->body, 2) == r->samples.as.samples.count;
}

/* Sets r->upcoming to what is at the current position, and *fault if that is no good. */
static samp_status examine(samp_reader *r, const char **fault, samp_error *err)
{
    struct samp_raw_block *raw = &r->upcoming;
    struct samp_cursor ahead;

    SAMP_TRY(samp_reader_look(r, SAMP_PREFIX_SIZE, &ahead, err));
    *raw = samp_block_at(&ahead, 0);
    bool unknown = !samp_kind_is_known(raw->kind);
    SAMP_TRY(samp_reader_look(r, unknown ? SAMP_LOOK_AHEAD : raw->length + PEEK_SIZE,
                              &ahead, err));
    *raw = samp_block_at(&ahead, 0);
    r->upcoming_size = raw->length;
    r->no_stacks_follow = ahead.size >= raw->length + 8U &&
                          !samp_kind_has_stacks(samp_block_at(&ahead, raw->length).kind);
    if (raw->body.overrun) {
        *fault = cut_fault(&ahead, raw);
        /* If the compression is to blame, say that instead. */
        if (!r->salvage &&
            samp_input_peek(r->input, ahead.size + 1, &ahead, NULL) != SAMP_OK)
            *fault = "the gzip data is cut short or corrupt";
    } else if (r->started) {
        *fault = samp_block_fault(raw);
        if (!*fault && unknown && !samp_blocks_follow(&ahead, raw->length))
            *fault = "no block starts here: the kind is unknown and no block follows";
        if (!*fault && raw->kind == SAMP_CALLGRAPH && !matches_samples(r, raw))
            *fault = "the CALLGRAPH block does not match the samples before it";
        if (!*fault && raw->kind == SAMP_CANDIDATES &&
            (!matches_samples(r, raw) || raw->tick != r->samples.tick))
            *fault = "the CANDIDATES block does not match the samples before it";
    }
    return SAMP_OK;
}

static void drop_stacks(samp_reader *r)
{
    if (!r->stacks_dropped)
        samp_note(
            r->options, samp_input_name(r->input),
            "later samples are kept without call stacks, as each builds on the last");
    r->stacks_dropped = true;
    samp_input_skip(r->input, r->upcoming_size);
    r->has_upcoming = false;
}

static samp_status find_upcoming(samp_reader *r, samp_error *err)
{
    while (!r->has_upcoming) {
        const char *fault = NULL;

        SAMP_TRY(examine(r, &fault, err));
        if (fault && !r->started)
            return samp_fail_at(err, SAMP_E_DAMAGED, samp_input_offset(r->input),
                                "the file ends inside its INFO block");
        if (fault && !r->salvage)
            return damaged(r, fault, err);
        r->has_upcoming = !fault;
        if (fault)
            SAMP_TRY(samp_salvage_block(r, fault, err));
        else if (r->salvage && r->upcoming.kind == SAMP_SAMPLES)
            SAMP_TRY(samp_salvage_overlong(r, err));
        else if (r->stacks_lost && r->upcoming.kind == SAMP_CALLGRAPH)
            drop_stacks(r);
    }
    return SAMP_OK;
}

/* Works out each entry's `kept`. */
static samp_status follow_depth(samp_reader *r, samp_error *err)
{
    const samp_callgraph_body *graph = &r->block.as.callgraph;

    if (!r->depths && !(r->depths = calloc(UINT16_MAX + 1, sizeof *r->depths)))
        return samp_no_memory(err);
    unsigned depth = r->depths[graph->thread].now;
    unsigned deepest = r->depths[graph->thread].deepest;
    for (size_t i = 0; i < graph->count; i++) {
        samp_stack_change *change = &r->space->as.changes[i];

        if (samp_stack_is_unknown(change))
            continue;
        change->kept = (uint16_t)(change->pop < depth ? depth - change->pop : 0);
        depth = (unsigned)change->kept + change->push;
        if (depth > SAMP_MAX_DEPTH)
            return samp_check_depth(depth, err);
        deepest = SAMP_MAX(deepest, depth);
    }
    r->deepest_sum += deepest - r->depths[graph->thread].deepest;
    r->depths[graph->thread] = (struct samp_depth){(uint16_t)depth, (uint16_t)deepest};
    return samp_check_count(r->deepest_sum, SAMP_MAX_OPEN_FRAMES,
                            "frames in all threads' stacks", err);
}

static void decode_upcoming(samp_reader *r)
{
    struct samp_raw_block raw = r->upcoming;
    samp_block *block = &r->block;
    bool keep_raw = raw.kind == SAMP_SAMPLES;

    if (keep_raw)
        raw.body = samp_slice(&raw.body, 0, 2);
    samp_block_decode(&raw, r->header.minor, r->space, block);
    block->offset = samp_input_offset(r->input);
    if (keep_raw) {
        struct samp_cursor bytes = samp_slice_from(&r->upcoming.body, 2);

        block->extra = bytes.data;
        block->extra_size = bytes.size;
        block->as.samples.addresses = NULL;
        block->as.samples.count = bytes.size / SAMP_ADDRESS_SIZE;
    }
}

/* Starts decoding a CANDIDATES block. Its body is copied first, since looking further
 * ahead can move the input's bytes. */
static void start_scans(samp_reader *r)
{
    struct samp_cursor body = r->upcoming.body;

    body.data = memcpy(r->space->as.scans, body.data, body.size);
    samp_scans_start(&r->scans, body);
    r->history.has_scans = true;
}

static samp_status take_upcoming(samp_reader *r, samp_error *err)
{
    const samp_block *block = &r->block;

    decode_upcoming(r);
    if (block->kind == SAMP_CANDIDATES)
        start_scans(r);
    samp_input_skip(r->input, r->upcoming_size);
    r->has_upcoming = false;
    r->started = true;
    r->ended = block->kind == SAMP_LAST;
    if (block->kind == SAMP_INFO)
        r->history.total_ticks = block->tick;
    if (block->kind == SAMP_SAMPLES) {
        r->samples = *block;
        r->history.thread = block->as.samples.thread;
        r->history.next_tick = (uint64_t)block->tick + block->as.samples.count;
    }
    samp_status status = samp_quota_spend(&r->quota, block, r->upcoming_size, err);
    if (status == SAMP_OK && block->kind == SAMP_CALLGRAPH)
        status = follow_depth(r, err);
    return samp_at_offset(status, block->offset, err);
}

static samp_status check_trailer(samp_reader *r, samp_error *err)
{
    struct samp_cursor rest;
    samp_header header;
    const char *fault = NULL;
    uint64_t offset = samp_input_offset(r->input);
    samp_status status = samp_input_peek(r->input, SAMP_HEADER_SIZE + 1, &rest, err);

    if (status != SAMP_OK && status != SAMP_E_DAMAGED)
        return status;
    if (status != SAMP_OK)
        fault = "the gzip data is cut short or corrupt";
    else if (!samp_header_decode(rest, &header))
        fault = "the header that ends a sample file is missing or cut";
    else if ((status = samp_header_check_version(&header, offset, err)) != SAMP_OK)
        return status;
    else if (header.big_endian != r->header.big_endian ||
             (header.minor == 2) != (r->header.minor == 2) ||
             header.banner_size != r->header.banner_size)
        fault = "the header does not agree with the start of the file";
    else if (rest.size > SAMP_HEADER_SIZE)
        fault = "there is more data after the header that ends a sample file";
    if (fault && !r->salvage)
        return damaged(r, fault, err);
    if (fault)
        samp_reader_fault(r, offset, "%s", fault);
    r->trailer_done = true;
    return SAMP_OK;
}

static samp_status read_next(samp_reader *r, const samp_block **block, samp_error *err)
{
    *block = NULL;
    if (r->ended)
        return r->trailer_done ? SAMP_OK : check_trailer(r, err);
    SAMP_TRY(find_upcoming(r, err));
    SAMP_TRY(take_upcoming(r, err));
    *block = &r->block;
    return SAMP_OK;
}

samp_status samp_reader_skim(samp_reader *r, const samp_block **block, samp_error *err)
{
    return samp_blame(read_next(r, block, err), samp_input_name(r->input), err);
}

samp_status samp_reader_next(samp_reader *r, const samp_block **block, samp_error *err)
{
    SAMP_TRY(samp_reader_skim(r, block, err));
    if (*block && r->block.kind == SAMP_SAMPLES) {
        uint64_t offset = r->block.offset;

        samp_block_decode(&r->upcoming, r->header.minor, r->space, &r->block);
        r->block.offset = offset;
    }
    return SAMP_OK;
}

const samp_scan *samp_reader_next_scan(samp_reader *r)
{
    return r->block.kind == SAMP_CANDIDATES ? samp_scans_next(&r->scans) : NULL;
}

/* Copies the current block's samples out of the input's buffer, whose bytes can move when
 * the reader looks further ahead. */
static void keep_raw_samples(samp_reader *r)
{
    if (!r->samples.extra_size || r->samples.extra == r->space->packed)
        return;
    memcpy(r->space->packed, r->samples.extra, r->samples.extra_size);
    if (r->header.big_endian)
        samp_swap_packed(r->space->packed, r->samples.as.samples.count);
    r->samples.extra = r->space->packed;
}

samp_status samp_reader_peek(samp_reader *r, size_t offset,
                             struct samp_block_start *start, samp_error *err)
{
    struct samp_cursor ahead;

    /* The start of the very next block is at hand already. */
    if (offset)
        keep_raw_samples(r);
    SAMP_TRY(samp_reader_look(r, offset + PEEK_SIZE, &ahead, err));
    if (r->has_upcoming && r->upcoming_size)
        r->upcoming.body.data = ahead.data + SAMP_PREFIX_SIZE;
    samp_seek(&ahead, offset);
    start->tick = samp_take_u32(&ahead);
    start->length = samp_take_u16(&ahead);
    start->kind = samp_take_u16(&ahead);
    start->thread = samp_take_u16(&ahead);
    return SAMP_OK;
}

samp_status samp_reader_step(samp_reader *r, struct samp_step *step, samp_error *err)
{
    *step = (struct samp_step){0};
    SAMP_TRY(samp_reader_skim(r, &step->block, err));
    if (!step->block || step->block->kind != SAMP_SAMPLES)
        return SAMP_OK;
    step->block = &r->samples;
    /* The usual block of a long recording needs neither a look ahead nor a copy. */
    if (r->no_stacks_follow && !r->salvage && !r->header.big_endian)
        return SAMP_OK;
    keep_raw_samples(r);
    SAMP_TRY(samp_blame(find_upcoming(r, err), samp_input_name(r->input), err));
    if (!samp_kind_has_stacks(r->upcoming.kind))
        return SAMP_OK;
    SAMP_TRY(samp_blame(take_upcoming(r, err), samp_input_name(r->input), err));
    if (r->block.kind == SAMP_CALLGRAPH)
        step->changes = r->block.as.callgraph.changes;
    else
        step->scans = &r->scans;
    return SAMP_OK;
}
