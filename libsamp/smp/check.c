/* The faults that only show across blocks. The reader reports the others, and salvages
 * so that one does not hide the next. */
#include "smp/jobs.h"
#include "smp/reader.h"

#include <inttypes.h>

struct checker {
    samp_reader *reader;
    uint64_t tallies_offset;
    size_t tally_count;
    samp_tally claimed[SAMP_KINDS];
    uint64_t blocks[SAMP_KINDS], bytes[SAMP_KINDS];
    uint64_t own_faults; /* as opposed to the reader's */
    bool has_image;
    uint64_t free_tick[UINT16_MAX + 1]; /* by thread */
};

static void note_info(struct checker *c, const samp_block *block)
{
    const samp_info_body *info = &block->as.info;

    c->tallies_offset =
        block->offset + SAMP_PREFIX_SIZE + samp_info_fixed_size(c->reader->header.minor);
    c->tally_count = SAMP_MIN(info->count, (size_t)SAMP_KINDS);
    memcpy(c->claimed, info->tallies, c->tally_count * sizeof *c->claimed);
}

static void check_block(struct checker *c, const samp_block *block)
{
    if (block->kind < SAMP_KINDS) {
        c->blocks[block->kind]++;
        c->bytes[block->kind] += block->length;
    }
    c->has_image |= block->kind == SAMP_MAIN_LOAD || block->kind == SAMP_CODE_LOAD;
    if (block->kind == SAMP_INFO) {
        note_info(c, block);
    } else if (block->kind == SAMP_ADDR_MAP && !c->has_image) {
        samp_reader_fault(c->reader, block->offset,
                          "the ADDR_MAP block follows no image");
        c->own_faults++;
    } else if (block->kind == SAMP_SAMPLES && block->as.samples.count) {
        uint64_t *free_tick = &c->free_tick[block->as.samples.thread];

        if (block->tick < *free_tick) {
            samp_reader_fault(c->reader, block->offset,
                              "these samples start at tick %" PRIu32
                              ", but thread %u's earlier "
                              "ones run to %" PRIu64 "; wprof would lose some",
                              block->tick, block->as.samples.thread, *free_tick - 1);
            c->own_faults++;
        }
        *free_tick = (uint64_t)block->tick + block->as.samples.count;
    }
}

static void check_tallies(struct checker *c)
{
    for (unsigned kind = 0; kind < c->tally_count; kind++) {
        samp_tally claimed = c->claimed[kind];

        /* Samplers keep no true tallies of INFO and LAST. */
        if (kind == SAMP_INFO || kind == SAMP_LAST)
            continue;
        if (claimed.blocks != c->blocks[kind] || claimed.bytes != c->bytes[kind])
            samp_reader_fault(c->reader, c->tallies_offset + 8ULL * kind,
                              "INFO counts %" PRIu32 " %s blocks of %" PRIu32
                              " bytes, but there are %" PRIu64 " of %" PRIu64 " bytes",
                              claimed.blocks, samp_kind_name(kind), claimed.bytes,
                              c->blocks[kind], c->bytes[kind]);
    }
}

static samp_status check_all(struct checker *c, uint64_t *faults, samp_error *err)
{
    const samp_block *block;

    c->reader->salvage = true;
    for (;;) {
        SAMP_TRY(samp_reader_skim(c->reader, &block, err));
        if (!block)
            break;
        check_block(c, block);
    }
    /* The tallies are checked only if the reader skipped nothing. Otherwise they are
     * bound to be wrong, and would report the same damage twice. */
    if (c->reader->faults == c->own_faults)
        check_tallies(c);
    *faults = c->reader->faults;
    return SAMP_OK;
}

samp_status samp_smp_check(samp_input *input, const samp_options *options,
                           uint64_t *faults, samp_error *err)
{
    struct checker *c = calloc(1, sizeof *c);

    if (!c)
        return samp_no_memory(err);
    /* A check always goes past damage, so it has no use for "salvage". */
    samp_options own = *options;

    own.was_read = NULL;
    samp_status status = samp_reader_open(input, &own, &c->reader, err);
    if (status == SAMP_OK)
        status = check_all(c, faults, err);
    samp_reader_close(c->reader);
    free(c);
    return status;
}
