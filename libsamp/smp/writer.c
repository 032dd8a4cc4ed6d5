/* Encoding blocks. */
#include "smp/writer.h"

#include "base/output.h"
#include "smp/quota.h"

struct samp_writer {
    samp_output *output;
    samp_header header;
    uint64_t blocks[SAMP_KINDS], bytes[SAMP_KINDS];
    struct samp_quota quota; /* what we write, we must be able to read */
    size_t tally_count;      /* in the INFO block that was written */
    size_t size;             /* of the block being encoded */
    bool too_long;
    bool finished;
    uint8_t block[SAMP_MAX_BLOCK];
};

static uint8_t *reserve(samp_writer *w, size_t count, size_t width)
{
    w->too_long |= count > (sizeof w->block - w->size) / width;
    if (w->too_long)
        return NULL;
    w->size += count * width;
    return w->block + w->size - count * width;
}

static void put_uint(samp_writer *w, uint64_t value, size_t width)
{
    uint8_t *p = reserve(w, 1, width);

    if (p)
        samp_store_uint(p, value, width, w->header.big_endian);
}

static void put_bytes(samp_writer *w, const void *data, size_t size)
{
    uint8_t *p = reserve(w, size, 1);

    if (p && size)
        memcpy(p, data, size);
}

static void put_text(samp_writer *w, const char *text)
{
    put_bytes(w, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void put_addresses(samp_writer *w, const samp_address *addresses, size_t count)
{
    uint8_t *p = reserve(w, count, SAMP_ADDRESS_SIZE);

    if (!p)
        return;
    if (w->header.big_endian) {
        for (size_t i = 0; i < count; i++)
            samp_store_address(p + i * SAMP_ADDRESS_SIZE, addresses[i], true);
    } else {
        for (size_t i = 0; i < count; i++)
            samp_store_address(p + i * SAMP_ADDRESS_SIZE, addresses[i], false);
    }
}

static void put_info(samp_writer *w, const samp_block *block)
{
    const samp_info_body *info = &block->as.info;
    const uint8_t machine[] = {info->cpu,      info->fpu, info->os_major,
                               info->os_minor, info->os,  info->huge_shift};

    uint8_t architecture[2];

    samp_store_uint(architecture, info->architecture, 2,
                    w->header.big_endian && info->has_wide_architecture);
    put_uint(w, info->microseconds, 4);
    if (w->header.minor >= 2) {
        put_bytes(w, machine, sizeof machine);
        put_bytes(w, architecture, sizeof architecture);
    }
    for (size_t i = 0; i < info->count; i++) {
        put_uint(w, info->tallies[i].blocks, 4);
        put_uint(w, info->tallies[i].bytes, 4);
    }
    w->tally_count = info->count;
}

static void put_callgraph(samp_writer *w, const samp_callgraph_body *graph)
{
    put_uint(w, graph->thread, 2);
    put_uint(w, graph->count, 2);
    for (size_t i = 0; i < graph->count; i++) {
        const samp_stack_change *change = &graph->changes[i];

        put_uint(w, change->pop, 2);
        put_uint(w, change->push, 2);
        if (!samp_stack_is_unknown(change))
            put_addresses(w, change->frames, change->push);
    }
}

static void put_overlay(samp_writer *w, const samp_overlay_body *load)
{
    put_uint(w, load->section | (load->by_return ? SAMP_BY_RETURN : 0U), 2);
    put_addresses(w, &load->address, 1);
    put_bytes(w, load->state, load->state_size);
}

static void put_body(samp_writer *w, const samp_block *block)
{
    switch (block->kind) {
    case SAMP_INFO:
        put_info(w, block);
        break;
    case SAMP_SAMPLES:
        put_uint(w, block->as.samples.thread, 2);
        put_addresses(w, block->as.samples.addresses, block->as.samples.count);
        break;
    case SAMP_MARK:
        put_addresses(w, &block->as.mark.address, 1);
        put_uint(w, block->as.mark.thread, 2);
        put_text(w, block->as.mark.text);
        break;
    case SAMP_OVL_LOAD:
        put_overlay(w, &block->as.overlay);
        break;
    case SAMP_CODE_LOAD:
    case SAMP_MAIN_LOAD:
        put_uint(w, block->as.load.time_stamp, 4);
        put_addresses(w, &block->as.load.overlay_table, 1);
        put_text(w, block->as.load.path);
        break;
    case SAMP_ADDR_MAP:
        for (size_t i = 0; i < block->as.map.count; i++) {
            put_addresses(w, &block->as.map.pairs[i].map, 1);
            put_addresses(w, &block->as.map.pairs[i].actual, 1);
        }
        break;
    case SAMP_REMAP_SECTION:
        for (size_t i = 0; i < block->as.remap.count; i++) {
            put_uint(w, block->as.remap.remaps[i].section, 2);
            put_uint(w, block->as.remap.remaps[i].segment, 2);
        }
        break;
    case SAMP_CALLGRAPH:
        put_callgraph(w, &block->as.callgraph);
        break;
    default:
        break;
    }
}

samp_status samp_writer_open(samp_output *output, const samp_header *header,
                             samp_writer **out, samp_error *err)
{
    char banner[48];
    samp_writer *w = *out = calloc(1, sizeof *w);

    if (!w)
        return samp_no_memory(err);
    w->output = output;
    w->header = header ? *header : (samp_header){.major = 2, .minor = 2};
    if (!w->header.banner) {
        w->header.banner = banner;
        w->header.banner_size =
            (size_t)snprintf(banner, sizeof banner,
                             "WATCOM Profiler data file V%u.%u\r\n\x1A", w->header.major,
                             w->header.minor) +
            1;
    }
    samp_write(output, w->header.banner, w->header.banner_size);
    w->header.banner = NULL;
    return SAMP_OK;
}

samp_status samp_writer_check_open(const samp_writer *w, samp_error *err)
{
    return w->finished ? samp_fail(err, SAMP_E_USAGE, "the file is finished already")
                       : SAMP_OK;
}

samp_status samp_writer_put(samp_writer *w, const samp_block *block, samp_error *err)
{
    SAMP_TRY(samp_writer_check_open(w, err));
    w->size = 0;
    w->too_long = false;
    put_uint(w, block->tick, 4);
    put_uint(w, 0, 2);
    put_uint(w, block->kind, 2);
    put_body(w, block);
    size_t length = w->size + block->extra_size;
    if (w->too_long || block->extra_size > SAMP_MAX_BLOCK - w->size)
        return samp_fail(err, SAMP_E_LIMIT, "a block would be longer than %d bytes",
                         SAMP_MAX_BLOCK);
    SAMP_TRY(samp_quota_spend(&w->quota, block, length, err));
    if (block->kind < SAMP_KINDS) {
        w->blocks[block->kind]++;
        if ((w->bytes[block->kind] += length) > UINT32_MAX)
            return samp_fail(
                err, SAMP_E_LIMIT,
                "the %s blocks would overflow the format's 32-bit byte counter",
                samp_kind_name(block->kind));
    }
    samp_store_uint(w->block + 4, length, 2, w->header.big_endian);
    samp_write(w->output, w->block, w->size);
    samp_write(w->output, block->extra, block->extra_size);
    return samp_output_status(w->output, err);
}

void samp_writer_settle(samp_writer *w, uint32_t ticks, bool are_times)
{
    uint64_t info = w->header.banner_size;

    w->size = 0;
    w->too_long = false;
    put_uint(w, ticks, 4);
    samp_output_patch(w->output, info, w->block, w->size);
    w->size = 0;
    /* The samplers count neither INFO nor the bytes of LAST. */
    for (size_t kind = 0; kind < SAMP_MIN(w->tally_count, (size_t)SAMP_KINDS); kind++) {
        bool counts = kind != SAMP_INFO || are_times;

        put_uint(w, counts ? w->blocks[kind] : 0, 4);
        put_uint(w, counts && kind != SAMP_LAST ? w->bytes[kind] : 0, 4);
    }
    samp_output_patch(w->output,
                      info + SAMP_PREFIX_SIZE + samp_info_fixed_size(w->header.minor),
                      w->block, w->size);
}

samp_status samp_writer_finish(samp_writer *w, samp_error *err)
{
    SAMP_TRY(samp_writer_check_open(w, err));
    w->finished = true;
    w->size = 0;
    w->too_long = false;
    put_uint(w, SAMP_SIGNATURE, 2);
    put_uint(w, w->header.major, 1);
    put_uint(w, w->header.minor, 1);
    put_uint(w, w->header.banner_size, 4);
    samp_write(w->output, w->block, w->size);
    return samp_output_status(w->output, err);
}

void samp_writer_close(samp_writer *w)
{
    free(w);
}
