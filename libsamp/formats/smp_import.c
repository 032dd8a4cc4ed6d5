/* Sample file to profile. Each distinct address is resolved once or, for jobs that need
 * no more, each function; after that a sample costs a table look-up. */
#include "formats/smp_import.h"

#include "formats/format.h"

static samp_status locate_place(struct samp_importer *im, const struct samp_place *place,
                                samp_address address, uint32_t *location, samp_error *err)
{
    const struct samp_located_image *image =
        place->zone == SAMP_IN_IMAGE ? &im->locator.images.at[place->image] : NULL;
    uint32_t index = image ? im->image_of.at[place->image] : 0;

    if (image)
        im->profile->images.at[index].addressing = image->loaded->addressing;
    SAMP_TRY(samp_locate_place(im->profile, index, image ? &image->symbols : NULL, *place,
                               samp_address_key(address), location, err));
    return samp_allocated(SAMP_EXTEND(&im->counts, im->profile->locations.count + 1),
                          err);
}

/* How far the location of `address` can stand for its neighbours too. */
static struct samp_margins margins_of(const struct samp_importer *im,
                                      samp_address address,
                                      const struct samp_place *place, uint32_t location)
{
    const samp_profile *p = im->profile;

    if (!im->by_function || !samp_function_at(p, location)->is_symbol)
        return (struct samp_margins){0, 0};
    /* A location without a line must not hide that the profile has lines. */
    return samp_locator_margins(&im->locator, address, place,
                                !p->locations.at[location].line);
}

/* The cache's window goes to the main program. */
static bool remember(struct samp_importer *im, uint64_t key,
                     const struct samp_place *place, uint32_t location)
{
    bool in_main =
        place->image == 0 &&
        !im->profile->images.at[samp_function_at(im->profile, location)->image].zone;

    if (in_main) {
        bool has_margins =
            im->by_function && im->locator.images.at[0].symbols.tables.count;

        if (!samp_cache_place(&im->locations, key, has_margins ? SAMP_WIDE_CELLS : 0))
            return false;
    }
    return samp_cache_add(&im->locations, key,
                          margins_of(im, samp_key_address(key), place, location),
                          location);
}

samp_status samp_importer_resolve(struct samp_importer *im, uint64_t key,
                                  uint32_t *location, samp_error *err)
{
    samp_address address = samp_key_address(key);
    struct samp_place place;

    SAMP_TRY(samp_overlays_advance(&im->overlays, im->tick, err));
    SAMP_TRY(samp_locator_place(&im->locator, &im->overlays, address, &place, err));
    if (!im->overlays.in_use) {
        SAMP_TRY(locate_place(im, &place, address, location, err));
        return samp_allocated(remember(im, key, &place, *location), err);
    }
    if (place.section)
        key = samp_pair_key(0x80000000U | place.image << 16 | place.section,
                            place.link.offset);
    if ((*location = samp_hash_get(&im->overlay_locations, key)) != SAMP_NONE)
        return SAMP_OK;
    SAMP_TRY(locate_place(im, &place, address, location, err));
    return samp_allocated(samp_hash_put(&im->overlay_locations, key, *location), err);
}

static samp_status add_samples(struct samp_importer *im, const struct samp_step *step,
                               samp_error *err)
{
    const samp_block *block = step->block;
    uint32_t thread;

    if (!block->as.samples.count)
        return SAMP_OK;
    SAMP_TRY(samp_profile_thread(im->profile, block->as.samples.thread, &thread, err));
    im->end_tick =
        SAMP_MAX(im->end_tick, block->tick + (uint64_t)block->as.samples.count);
    SAMP_TRY(samp_allocated(SAMP_EXTEND(&im->stacks, thread + 1U), err));
    if (step->changes && !im->profile->has_only_totals)
        return samp_importer_add_stacks(im, step, thread, err);
    if (im->counted_root != im->profile->threads.at[thread].root)
        SAMP_TRY(samp_importer_settle(im, err));
    im->counted_root = im->profile->threads.at[thread].root;
    return step->changes ? samp_importer_add_totals(im, step, thread, err)
                         : samp_importer_add_flat(im, block, err);
}

static samp_status follow_loads(struct samp_importer *im, const samp_block *block,
                                samp_error *err)
{
    bool had_overlays = im->overlays.in_use;
    uint32_t index;

    SAMP_TRY(samp_locator_feed(&im->locator, block, err));
    SAMP_TRY(samp_overlays_feed(&im->overlays, block, err));
    if (samp_changes_space(block) || had_overlays != im->overlays.in_use) {
        samp_cache_clear(&im->locations);
        samp_hash_free(&im->overlay_locations);
    }
    if (im->image_of.count == im->locator.images.count)
        return SAMP_OK;
    SAMP_TRY(samp_profile_image(im->profile, samp_span_of(block->as.load.path),
                                block->as.load.time_stamp, &index, err));
    return samp_allocated(SAMP_PUSH(&im->image_of, index), err);
}

static samp_status add_event(struct samp_importer *im, const samp_block *block,
                             samp_error *err)
{
    samp_profile *p = im->profile;

    if (block->kind == SAMP_INFO) {
        p->unit_nanoseconds = block->as.info.microseconds * 1000.0;
        im->stated_ticks = block->tick;
    } else if (block->kind == SAMP_MARK) {
        struct samp_mark mark = {block->tick, block->as.mark.thread, p->marks.count,
                                 samp_profile_text(p, samp_span_of(block->as.mark.text))};

        im->end_tick = SAMP_MAX(im->end_tick, block->tick);
        SAMP_TRY(samp_allocated(SAMP_PUSH(&p->marks, mark), err));
    } else if (block->kind == SAMP_OVL_LOAD && block->as.overlay.section &&
               p->has_order) {
        struct samp_overlay_load load = {block->tick, block->as.overlay.section,
                                         block->as.overlay.by_return};

        SAMP_TRY(samp_allocated(SAMP_PUSH(&p->overlay_loads, load), err));
    }
    return follow_loads(im, block, err);
}

static samp_status finish_images(struct samp_importer *im, samp_error *err)
{
    for (uint32_t i = 0; i < im->locator.images.count; i++) {
        struct samp_located_image *found = &im->locator.images.at[i];
        struct samp_profile_image *image = &im->profile->images.at[im->image_of.at[i]];
        bool is_used = found->is_searched;

        SAMP_TRY(samp_locator_load(&im->locator, i, err));
        image->addressing = found->loaded->addressing;
        for (size_t k = 0; k < found->bases.count; k++)
            SAMP_TRY(samp_allocated(SAMP_PUSH(&image->bases, found->bases.at[k]), err));
        samp_record_symbols(im->profile, im->image_of.at[i], &found->symbols, is_used,
                            im->options);
    }
    return SAMP_OK;
}

static samp_status read_blocks(struct samp_importer *im, samp_reader *reader,
                               unsigned wants, samp_error *err)
{
    samp_profile *p = im->profile;
    struct samp_step step;

    p->has_threads = p->has_links = p->has_segments = true;
    reader->raw_samples = true;
    p->has_order = wants & SAMP_WANT_ORDER;
    p->has_only_totals = wants & SAMP_WANT_ONLY_TOTALS;
    im->by_function = wants & (SAMP_WANT_ONLY_FUNCTIONS | SAMP_WANT_ONLY_TOTALS);
    SAMP_TRY(samp_locator_start(&im->locator, samp_input_path(reader->input), im->options,
                                &p->strings, err));
    SAMP_TRY(samp_allocated(SAMP_EXTEND(&im->counts, 1U), err));
    if (wants & SAMP_WANT_CALLS)
        SAMP_TRY(samp_calls_start(p, &im->calls, err));
    for (;;) {
        SAMP_TRY(samp_reader_step(reader, &step, err));
        if (!step.block)
            break;
        SAMP_TRY(step.block->kind == SAMP_SAMPLES ? add_samples(im, &step, err)
                                                  : add_event(im, step.block, err));
    }
    SAMP_TRY(samp_importer_settle(im, err));
    /* With several threads, INFO can hold the sum of their times. */
    p->duration =
        p->threads.count > 1 ? im->end_tick : SAMP_MAX(im->end_tick, im->stated_ticks);
    if (im->calls)
        SAMP_TRY(samp_calls_finish(im->calls, err));
    samp_search_warn_of_unused(&im->locator.search);
    return finish_images(im, err);
}

samp_status samp_import_smp(samp_profile *profile, samp_input *input, unsigned wants,
                            const samp_options *options, samp_error *err)
{
    struct samp_importer *im = calloc(1, sizeof *im);
    samp_reader *reader;

    if (!im)
        return samp_no_memory(err);
    im->profile = profile;
    im->options = options;
    samp_status status = samp_reader_open(input, options, &reader, err);
    if (status == SAMP_OK)
        status = read_blocks(im, reader, wants, err);
    samp_reader_close(reader);
    samp_calls_free(im->calls);
    samp_locator_free(&im->locator);
    samp_overlays_free(&im->overlays);
    for (size_t i = 0; i < im->stacks.count; i++)
        free(im->stacks.at[i].frames.at);
    free(im->stacks.at);
    free(im->image_of.at);
    free(im->as_caller.at);
    free(im->counts.at);
    free(im->counted.at);
    samp_cache_free(&im->locations);
    samp_hash_free(&im->overlay_locations);
    free(im);
    return status;
}
