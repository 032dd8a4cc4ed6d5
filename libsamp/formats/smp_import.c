/* Sample file to profile. Each distinct address is resolved once; after that a sample
 * costs a table look-up. */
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
    return samp_locate_place(im->profile, index, image ? &image->symbols : NULL, *place,
                             samp_address_key(address), location, err);
}

samp_status samp_importer_resolve(struct samp_importer *im, samp_address address,
                                  uint32_t *location, samp_error *err)
{
    uint64_t key = samp_address_key(address);
    struct samp_place place;

    SAMP_TRY(samp_overlays_advance(&im->overlays, im->tick, err));
    SAMP_TRY(samp_locator_place(&im->locator, &im->overlays, address, &place, err));
    if (!im->overlays.in_use) {
        SAMP_TRY(locate_place(im, &place, address, location, err));
        return samp_allocated(samp_cache_add(&im->locations, key, *location), err);
    }
    if (place.section)
        key = samp_pair_key(0x80000000U | place.image << 16 | place.section,
                            place.link.offset);
    if ((*location = samp_hash_get(&im->overlay_locations, key)) != SAMP_NONE)
        return SAMP_OK;
    SAMP_TRY(locate_place(im, &place, address, location, err));
    return samp_allocated(samp_hash_put(&im->overlay_locations, key, *location), err);
}

static samp_status settle_counts(struct samp_importer *im, samp_error *err)
{
    for (size_t i = 0; i < im->counted.count; i++) {
        uint32_t node = im->counted_root;
        uint64_t *count = &im->counts.at[im->counted.at[i] + 1];

        SAMP_TRY(samp_tree_descend(&im->profile->stacks, &node, im->counted.at[i], err));
        SAMP_TRY(samp_profile_weigh(im->profile, node, *count, err));
        *count = 0;
    }
    im->counted.count = 0;
    return SAMP_OK;
}

/* Makes room to count every location that there is so far. */
static bool cover_locations(struct samp_importer *im)
{
    size_t count = im->profile->locations.count;

    return count < im->counts.count ||
           (SAMP_EXTEND(&im->counts, count + 1) && SAMP_RESERVE(&im->counted, count));
}

static samp_status count_with_care(struct samp_importer *im, uint32_t location,
                                   samp_error *err)
{
    SAMP_TRY(samp_allocated(cover_locations(im), err));
    if (im->counts.at[location + 1]++ == 0)
        im->counted.at[im->counted.count++] = location;
    return SAMP_OK;
}

/* Nearly all the time of a long recording goes here. Counts samples from `index` on,
 * straight from the file's bytes, and returns the index of the first that needs more
 * care. Inlined, its loop would lose the registers to its caller's. */
__attribute__((noinline)) static size_t
count_familiar(struct samp_importer *im, const samp_block *block, size_t index)
{
    const struct samp_cache cache = im->locations; /* copies can stay in registers */
    const uint8_t *bytes = block->extra;
    const size_t end = cache.count ? block->as.samples.count : 0;
    uint64_t *counts = im->counts.at;

    for (; index < end; index++) {
        size_t found = samp_cache_glance(&cache, samp_raw_sample_tag(bytes, index));

        if (!counts[found])
            break;
        counts[found]++;
        im->sampled[index] = (uint32_t)found - 1;
    }
    return index;
}

static samp_status count_samples(struct samp_importer *im, const samp_block *block,
                                 samp_error *err)
{
    const samp_samples_body *samples = &block->as.samples;

    SAMP_TRY(samp_allocated(cover_locations(im), err));
    for (size_t i = 0; i < samples->count; i++) {
        if (!samples->addresses && (i = count_familiar(im, block, i)) == samples->count)
            break;
        uint64_t key = samples->addresses ? samp_address_key(samples->addresses[i])
                                          : samp_raw_sample_tag(block->extra, i) >>
                                                SAMP_CACHE_VALUE_BITS;

        im->tick = (uint64_t)block->tick + i;
        if ((im->sampled[i] = samp_cache_get(&im->locations, key)) == SAMP_NONE)
            SAMP_TRY(
                samp_importer_resolve(im, samp_key_address(key), &im->sampled[i], err));
        SAMP_TRY(count_with_care(im, im->sampled[i], err));
    }
    return SAMP_OK;
}

/* Counts the samples by location alone; of their stacks, if any, only totals are kept. */
static samp_status add_flat(struct samp_importer *im, const struct samp_step *step,
                            uint32_t thread, samp_error *err)
{
    samp_profile *p = im->profile;
    const samp_block *block = step->block;
    size_t count = block->as.samples.count;
    uint32_t root = p->threads.at[thread].root;

    if (root != im->counted_root)
        SAMP_TRY(settle_counts(im, err));
    im->counted_root = root;
    SAMP_TRY(step->changes ? samp_importer_add_totals(im, step, thread, err)
                           : count_samples(im, block, err));
    for (size_t i = 0; step->changes && i < count; i++)
        SAMP_TRY(count_with_care(im, im->sampled[i], err));
    for (size_t i = 0; p->has_order && i < count; i++) {
        uint32_t node = root;

        SAMP_TRY(samp_tree_descend(&p->stacks, &node, im->sampled[i], err));
        SAMP_TRY(samp_profile_moment(p, block->tick + (uint64_t)i, node, 1, err));
    }
    return im->calls ? samp_calls_add_flat(im->calls, root, im->sampled, count, err)
                     : SAMP_OK;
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
    return add_flat(im, step, thread, err);
}

static samp_status follow_loads(struct samp_importer *im, const samp_block *block,
                                samp_error *err)
{
    bool had_overlays = im->overlays.in_use;
    uint32_t index;

    SAMP_TRY(samp_locator_feed(&im->locator, block, err));
    SAMP_TRY(samp_overlays_feed(&im->overlays, block, err));
    if (samp_changes_space(block) || had_overlays != im->overlays.in_use) {
        samp_cache_free(&im->locations);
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
    reader->raw_flat_samples = true;
    p->has_order = wants & SAMP_WANT_ORDER;
    p->has_only_totals = wants == SAMP_WANT_ONLY_TOTALS;
    SAMP_TRY(samp_locator_start(&im->locator, samp_input_path(reader->input), im->options,
                                &p->strings, err));
    if (wants & SAMP_WANT_CALLS)
        SAMP_TRY(samp_calls_start(p, &im->calls, err));
    for (;;) {
        SAMP_TRY(samp_reader_step(reader, &step, err));
        if (!step.block)
            break;
        SAMP_TRY(step.block->kind == SAMP_SAMPLES ? add_samples(im, &step, err)
                                                  : add_event(im, step.block, err));
    }
    SAMP_TRY(settle_counts(im, err));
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
