/* The public symbolizer, which names addresses block by block. It wraps locator.h. */
#include "base/input.h"
#include "base/limits.h"
#include "base/path.h"
#include "base/system.h"
#include "smp/late_loads.h"
#include "smp/writer.h"
#include "symbols/build_check.h"
#include "symbols/locator.h"

#include <samp/symbols.h>

/* Events, samples and their stacks each go through the same stretch of time in turn, so
 * each needs a clock of its own. */
enum clock {
    EVENTS,
    SAMPLES,
    STACKS,
    CLOCKS
};

struct samp_symbolizer {
    struct samp_overlays overlays[CLOCKS];
    enum clock clock; /* of the latest block */
    struct samp_pool strings;
    struct samp_space space;
    bool loads_were_late;
    struct samp_locator locator;
    samp_options *options; /* a copy, as the caller's may go first */
    samp_name name;
};

/* Reads the file once more to find images that are listed after their samples. The
 * caller's input is in use, so the file is opened anew; its faults are left for the
 * caller's reader to report. */
static samp_status look_for_late_loads(samp_symbolizer *s, const char *path,
                                       samp_error *err)
{
    samp_options salvaging = *samp_options_or_default(NULL);
    samp_reader *reader = NULL;
    samp_input *input;

    if (!path || samp_sys_kind(path) != SAMP_FILE_REGULAR)
        return SAMP_OK;
    SAMP_TRY(samp_input_open(path, &input, err));
    salvaging.salvage = true;

    samp_status status = samp_read_late_loads(input, &salvaging, &s->space, &reader, err);

    samp_reader_close(reader);
    samp_input_close(input);
    s->loads_were_late = s->space.images.count;
    return status == SAMP_E_MEMORY ? status : SAMP_OK;
}

static samp_status start(samp_symbolizer *s, const char *path,
                         const samp_options *options, samp_error *err)
{
    path = path ? samp_intern_text(&s->strings, path) : NULL;
    SAMP_TRY(samp_allocated(!s->strings.failed, err));
    /* What is read from the copy is not noted in the caller's options. */
    samp_mark_symbols_read(samp_options_or_default(options));
    SAMP_TRY(samp_options_copy(options, &s->options, err));
    SAMP_TRY(
        samp_locator_start(&s->locator, &s->space, path, s->options, &s->strings, err));
    return look_for_late_loads(s, path, err);
}

samp_status samp_symbolizer_open(const samp_input *input, const samp_options *options,
                                 samp_symbolizer **out, samp_error *err)
{
    samp_symbolizer *s = calloc(1, sizeof *s);
    samp_status status =
        s ? start(s, samp_input_path(input), options, err) : samp_no_memory(err);

    *out = status == SAMP_OK ? s : NULL;
    if (status != SAMP_OK)
        samp_symbolizer_close(s);
    return status;
}

void samp_symbolizer_close(samp_symbolizer *s)
{
    if (!s)
        return;
    for (size_t i = 0; i < CLOCKS; i++)
        samp_overlays_free(&s->overlays[i]);
    samp_locator_free(&s->locator);
    samp_space_free(&s->space);
    samp_pool_free(&s->strings);
    samp_options_free(s->options);
    free(s);
}

/* Warns of given symbol files that no image used. Images without samples are searched
 * first, since a file may be theirs. */
static samp_status warn_of_unused(struct samp_locator *locator, samp_error *err)
{
    if (!locator->search.options->symbols.count)
        return SAMP_OK;
    for (uint32_t i = 0; i < locator->images.count; i++)
        SAMP_TRY(samp_locator_load(locator, i, err));
    samp_search_warn_of_unused(&locator->search);
    return SAMP_OK;
}

/* Samples in overlays are left out: what is resident changes in the course of a block. */
static samp_status judge_builds(samp_symbolizer *s, const samp_samples_body *samples,
                                samp_error *err)
{
    for (size_t i = 0; i < samples->count; i++) {
        uint8_t packed[sizeof(uint64_t)] = {0}; /* samp_packed_at() loads that much */

        samp_store_address(packed, samples->addresses[i], false);
        SAMP_TRY(samp_locator_judge_builds(&s->locator, &(struct samp_overlays){0},
                                           packed, 1, err));
    }
    return SAMP_OK;
}

samp_status samp_symbolizer_feed(samp_symbolizer *s, const samp_block *block,
                                 samp_error *err)
{
    s->clock = block->kind == SAMP_SAMPLES ? SAMPLES : EVENTS;
    s->clock = block->kind == SAMP_CALLGRAPH ? STACKS : s->clock;
    /* An event's address is as things were just before it. */
    SAMP_TRY(samp_overlays_advance(&s->overlays[EVENTS], UINT32_MAX, err));
    for (size_t i = 0; i < CLOCKS; i++) {
        if (s->clock == SAMPLES)
            SAMP_TRY(samp_overlays_advance(&s->overlays[i], block->tick, err));
        SAMP_TRY(samp_overlays_feed(&s->overlays[i], block, err));
    }
    if (!s->loads_were_late)
        SAMP_TRY(samp_space_feed(&s->space, block, err));
    SAMP_TRY(samp_locator_follow(&s->locator, err));
    if (block->kind == SAMP_SAMPLES)
        return judge_builds(s, &block->as.samples, err);
    if (block->kind != SAMP_LAST)
        return SAMP_OK;
    for (size_t i = 0; i < s->locator.images.count; i++) {
        struct samp_located_image *image = &s->locator.images.at[i];

        samp_build_report(&image->symbols, image->loaded->image.path, s->options);
    }
    return warn_of_unused(&s->locator, err);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static void name_address(samp_symbolizer *s, const struct samp_image_address *resolved,
                         bool is_return)
{
    const struct samp_located_image *image =
        resolved->zone == SAMP_IN_IMAGE ? &s->locator.images.at[resolved->image] : NULL;
    const char *image_name =
        image
            ? samp_intern_escaped(
                  &s->strings, samp_base_name(samp_image_path(image->loaded->image.path)))
            : "";
    struct samp_naming naming = samp_name_address(
        resolved, image ? &image->symbols : NULL, image_name, &s->strings);

    s->name = (samp_name){.function = naming.name,
                          .is_symbol = naming.answer.name != NULL,
                          .offset = naming.answer.name ? naming.offset + is_return : 0,
                          .module = or_empty(naming.answer.module),
                          .file = or_empty(naming.answer.file),
                          .image = naming.zone == SAMP_IN_IMAGE ? image_name : "",
                          .line = naming.answer.line};
}

samp_status samp_symbolizer_name(samp_symbolizer *s, uint32_t tick, samp_address address,
                                 bool is_return, const samp_name **name, samp_error *err)
{
    struct samp_image_address resolved;

    *name = &s->name;
    if (s->clock != EVENTS)
        SAMP_TRY(samp_overlays_advance(&s->overlays[s->clock], tick, err));
    SAMP_TRY(samp_locator_resolve(&s->locator, &s->overlays[s->clock],
                                  is_return ? samp_call_site(address) : address,
                                  &resolved, err));
    name_address(s, &resolved, is_return);
    SAMP_TRY(samp_allocated(!s->strings.failed, err));
    return samp_check_bytes(samp_pool_bytes(&s->strings), SAMP_MAX_SYMBOL_TABLES,
                            "the names of addresses", err);
}
