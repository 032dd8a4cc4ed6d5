/* Sample file to profile. Each distinct address is resolved once; after that a sample
 * costs a table look-up. */
#include "formats/format.h"
#include "formats/places.h"
#include "profile/calls.h"
#include "smp/reader.h"

/* A frame of the recorded stack, with its node once it has been seen as a caller. */
struct frame {
    samp_address address;
    uint32_t node;
};

struct thread_stack {
    SAMP_ARRAY(struct frame) frames; /* outermost first */
    size_t resolved;                 /* how many have their node */
};

struct importer {
    samp_profile *profile;
    const samp_options *options;
    struct samp_locator locator;
    struct samp_overlays overlays;
    struct samp_call_tracker *calls; /* NULL unless wanted */
    samp_indexes image_of;           /* from the locator's images to the profile's */
    SAMP_ARRAY(struct thread_stack) stacks;

    /* All three are emptied when an image is loaded. */
    struct samp_hash locations;         /* by address */
    struct samp_hash leaves;            /* nodes without callers, by thread and address */
    struct samp_hash overlay_locations; /* by place, as an address has no fixed meaning */

    uint64_t tick;
    uint64_t stated_ticks, end_tick;
    uint32_t nodes[SAMP_MAX_ADDRESSES]; /* of the block's samples */
};

static samp_status locate_place(struct importer *im, const struct samp_place *place,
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

static samp_status resolve(struct importer *im, samp_address address, uint32_t *location,
                           samp_error *err)
{
    struct samp_hash *cache = &im->locations;
    uint64_t key = samp_address_key(address);
    struct samp_place place;

    SAMP_TRY(samp_overlays_advance(&im->overlays, im->tick, err));
    SAMP_TRY(samp_locator_place(&im->locator, &im->overlays, address, &place, err));
    if (im->overlays.in_use) {
        cache = &im->overlay_locations;
        if (place.section)
            key = samp_pair_key(0x80000000U | place.image << 16 | place.section,
                                place.link.offset);
        if ((*location = samp_hash_get(cache, key)) != SAMP_NONE)
            return SAMP_OK;
    }
    SAMP_TRY(locate_place(im, &place, address, location, err));
    return samp_allocated(samp_hash_put(cache, key, *location), err);
}

static inline samp_status find_location(struct importer *im, samp_address address,
                                        uint32_t *location, samp_error *err)
{
    *location = samp_hash_get(&im->locations, samp_address_key(address));
    return *location != SAMP_NONE ? SAMP_OK : resolve(im, address, location, err);
}

static samp_status descend(struct importer *im, uint32_t *node, samp_address address,
                           samp_error *err)
{
    uint32_t location;

    SAMP_TRY(find_location(im, address, &location, err));
    return samp_tree_descend(&im->profile->stacks, node, location, err);
}

static samp_status find_flat_nodes(struct importer *im, const samp_block *block,
                                   uint32_t root, samp_error *err)
{
    const samp_samples_body *samples = &block->as.samples;
    uint64_t thread_bits = (uint64_t)samples->thread << 48;

    for (size_t i = 0; i < samples->count; i++) {
        uint64_t key = thread_bits | samp_address_key(samples->addresses[i]);

        if ((im->nodes[i] = samp_hash_get(&im->leaves, key)) != SAMP_NONE)
            continue;
        im->tick = (uint64_t)block->tick + i;
        im->nodes[i] = root;
        SAMP_TRY(descend(im, &im->nodes[i], samples->addresses[i], err));
        if (!im->overlays.in_use)
            SAMP_TRY(samp_allocated(samp_hash_put(&im->leaves, key, im->nodes[i]), err));
    }
    return SAMP_OK;
}

static bool apply_change(struct thread_stack *stack, const samp_stack_change *change)
{
    size_t depth = (size_t)change->kept + change->push;

    if (!SAMP_RESERVE(&stack->frames, depth))
        return false;
    for (size_t i = 0; i < change->push; i++)
        stack->frames.at[depth - 1 - i].address = change->frames[i];
    stack->frames.count = depth;
    stack->resolved = SAMP_MIN(stack->resolved, change->kept);
    return true;
}

/* The innermost frame is in the innermost function with stack hooks. A sample there is
 * that frame; anywhere else, such as in a library routine, it is one frame more. */
static samp_status find_stack_node(struct importer *im, struct thread_stack *stack,
                                   samp_address address, uint32_t *node, samp_error *err)
{
    samp_profile *p = im->profile;
    struct frame *frames = stack->frames.at;
    size_t callers = stack->frames.count - 1;
    uint32_t innermost;
    uint32_t leaf;

    stack->resolved = SAMP_MIN(stack->resolved, callers);
    if (stack->resolved)
        *node = frames[stack->resolved - 1].node;
    for (; stack->resolved < callers; stack->resolved++) {
        SAMP_TRY(descend(im, node, samp_call_site(frames[stack->resolved].address), err));
        frames[stack->resolved].node = *node;
    }
    SAMP_TRY(find_location(im, frames[callers].address, &innermost, err));
    SAMP_TRY(find_location(im, address, &leaf, err));
    if (p->locations.at[innermost].function != p->locations.at[leaf].function) {
        SAMP_TRY(samp_check_depth(callers + 2, err));
        SAMP_TRY(samp_tree_descend(&p->stacks, node, innermost, err));
    }
    return samp_tree_descend(&p->stacks, node, leaf, err);
}

static samp_status find_deep_nodes(struct importer *im, const struct samp_step *step,
                                   uint32_t thread, samp_error *err)
{
    const samp_samples_body *samples = &step->block->as.samples;

    SAMP_TRY(samp_allocated(SAMP_EXTEND(&im->stacks, thread + 1U), err));
    struct thread_stack *stack = &im->stacks.at[thread];
    for (size_t i = 0; i < samples->count; i++) {
        bool known = !samp_stack_is_unknown(&step->changes[i]);

        im->tick = (uint64_t)step->block->tick + i;
        im->nodes[i] = im->profile->threads.at[thread].root;
        SAMP_TRY(samp_allocated(!known || apply_change(stack, &step->changes[i]), err));
        if (known && stack->frames.count) {
            im->profile->has_stacks = true;
            SAMP_TRY(
                find_stack_node(im, stack, samples->addresses[i], &im->nodes[i], err));
        } else {
            SAMP_TRY(descend(im, &im->nodes[i], samples->addresses[i], err));
        }
    }
    return SAMP_OK;
}

static samp_status add_samples(struct importer *im, const struct samp_step *step,
                               samp_error *err)
{
    samp_profile *p = im->profile;
    const samp_block *block = step->block;
    size_t count = block->as.samples.count;
    uint32_t thread;

    if (!count)
        return SAMP_OK;
    SAMP_TRY(samp_profile_thread(p, block->as.samples.thread, &thread, err));
    SAMP_TRY(step->changes ? find_deep_nodes(im, step, thread, err)
                           : find_flat_nodes(im, block, p->threads.at[thread].root, err));
    for (size_t i = 0; i < count; i++)
        p->stacks.nodes.at[im->nodes[i]].weight++;
    p->total += count;
    im->end_tick = SAMP_MAX(im->end_tick, block->tick + (uint64_t)count);
    for (size_t i = 0; p->has_order && i < count; i++)
        SAMP_TRY(samp_profile_moment(p, block->tick + (uint64_t)i, im->nodes[i], 1, err));
    if (im->calls && !step->changes)
        return samp_calls_add_flat(im->calls, im->nodes, count, err);
    for (size_t i = 0; im->calls && i < count; i++)
        SAMP_TRY(samp_calls_add(im->calls, im->nodes[i], 1, err));
    return SAMP_OK;
}

static samp_status follow_loads(struct importer *im, const samp_block *block,
                                samp_error *err)
{
    bool had_overlays = im->overlays.in_use;
    uint32_t index;

    SAMP_TRY(samp_locator_feed(&im->locator, block, err));
    SAMP_TRY(samp_overlays_feed(&im->overlays, block, err));
    if (samp_changes_space(block) || had_overlays != im->overlays.in_use) {
        samp_hash_free(&im->locations);
        samp_hash_free(&im->leaves);
        samp_hash_free(&im->overlay_locations);
    }
    if (im->image_of.count == im->locator.images.count)
        return SAMP_OK;
    SAMP_TRY(samp_profile_image(im->profile, samp_span_of(block->as.load.path),
                                block->as.load.time_stamp, &index, err));
    return samp_allocated(SAMP_PUSH(&im->image_of, index), err);
}

static samp_status add_event(struct importer *im, const samp_block *block,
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

static samp_status finish_images(struct importer *im, samp_error *err)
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

static samp_status read_blocks(struct importer *im, samp_reader *reader, unsigned wants,
                               samp_error *err)
{
    samp_profile *p = im->profile;
    struct samp_step step;

    p->has_threads = p->has_links = p->has_segments = true;
    p->has_order = wants & SAMP_WANT_ORDER;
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
    struct importer *im = calloc(1, sizeof *im);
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
    samp_hash_free(&im->locations);
    samp_hash_free(&im->leaves);
    samp_hash_free(&im->overlay_locations);
    free(im);
    return status;
}
