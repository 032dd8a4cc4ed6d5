/* From run-time addresses to image addresses. */
#include "symbols/locator.h"
#include "base/path.h"
#include "symbols/found.h"

enum {
    /* Judging builds stops at whichever of these limits comes first, so that its cost
     * does not grow with the recording. */
    MOST_SAMPLES_JUDGED = 1 << 16,
    MOST_ADDRESSES_JUDGED = 1 << 11
};

samp_status samp_locator_start(struct samp_locator *l, const struct samp_space *space,
                               const char *input_path, const samp_options *options,
                               struct samp_pool *strings, samp_error *err)
{
    l->space = space;
    return samp_search_start(&l->search, input_path, options, strings, err);
}

static samp_status add_load(struct samp_locator *l, const struct samp_loaded *loaded,
                            samp_error *err)
{
    const char *path =
        samp_intern_lower(l->search.strings, samp_image_path(loaded->image.path));
    uint64_t identity = samp_pair_key(samp_string_id(path), loaded->image.time_stamp);
    uint32_t index = samp_hash_get(&l->image_by_identity, identity);

    if (index == SAMP_NONE) {
        index = (uint32_t)l->images.count;
        if (!SAMP_PUSH(&l->images, (struct samp_located_image){.loaded = loaded}) ||
            !samp_hash_put(&l->image_by_identity, identity, index))
            return samp_no_memory(err);
        SAMP_TRY(samp_search_announce(&l->search, loaded->image.path, err));
    }
    l->images.at[index].is_main |= loaded->image.is_main;
    return samp_allocated(SAMP_PUSH(&l->image_of_load, index), err);
}

samp_status samp_locator_follow(struct samp_locator *l, samp_error *err)
{
    while (l->image_of_load.count < l->space->images.count)
        SAMP_TRY(add_load(l, l->space->images.at[l->image_of_load.count], err));
    return SAMP_OK;
}

samp_status samp_locator_load(struct samp_locator *l, uint32_t index, samp_error *err)
{
    struct samp_located_image *image = &l->images.at[index];
    const struct samp_loaded *loaded = image->loaded;

    if (image->is_searched)
        return SAMP_OK;
    image->is_searched = true;
    for (size_t i = 0; i < loaded->pairs.count; i++) {
        samp_address_pair pair = loaded->pairs.at[i];
        struct samp_base base = {pair.actual.offset - pair.map.offset, pair.map.segment,
                                 0};

        if (loaded->addressing == SAMP_REAL_MODE)
            base.address = samp_linear(pair.actual);
        SAMP_TRY(samp_allocated(SAMP_PUSH(&image->bases, base), err));
    }
    struct samp_target target = {.path = loaded->image.path,
                                 .time_stamp = loaded->image.time_stamp,
                                 .checksum = loaded->image.checksum,
                                 .is_main = image->is_main,
                                 .is_idle = image->is_idle,
                                 .addressing = loaded->addressing,
                                 .bases = image->bases.at,
                                 .base_count = image->bases.count};
    uint64_t table = samp_linear(loaded->image.overlay_table);
    if (loaded->addressing == SAMP_REAL_MODE && image->bases.count &&
        table > image->bases.at[0].address)
        target.overlay_table = table - image->bases.at[0].address;
    return samp_search_load(&l->search, &target, &image->symbols, err);
}

static samp_status use_image(struct samp_locator *l, uint32_t index, samp_error *err)
{
    struct samp_located_image *image = &l->images.at[index];

    if (image->is_used)
        return SAMP_OK;
    image->is_used = true;
    SAMP_TRY(samp_locator_load(l, index, err));
    return samp_symbols_add_found(&image->symbols, l->search.strings, l->search.options,
                                  err);
}

/* Moves an address in real mode into the resident section that holds it, if one does. */
static void enter_overlay(const struct samp_locator *l,
                          const struct samp_overlays *overlays, uint64_t linear,
                          struct samp_image_address *resolved)
{
    const struct samp_symtab *table =
        samp_symbols_overlays(&l->images.at[resolved->image].symbols);
    uint64_t load = linear - resolved->link.offset;
    uint64_t nearest = UINT64_MAX;

    for (size_t i = 0; table && i < table->sections.count; i++) {
        const struct samp_section *section = &table->sections.at[i];

        if (!samp_overlay_is_resident(overlays, section->number))
            continue;

        uint64_t moved_to = samp_overlay_segment(overlays, section->number);
        uint64_t offset =
            linear - (moved_to ? moved_to * 16 : load + section->paragraph * 16ULL);

        if ((table->has_dynamic_overlays && !moved_to) ||
            offset >= SAMP_MIN(nearest, section->size))
            continue;
        nearest = offset;
        resolved->section = section->number;
        resolved->link = (samp_address){(uint32_t)offset, section->paragraph};
    }
}

samp_status samp_locator_resolve(struct samp_locator *l,
                                 const struct samp_overlays *overlays,
                                 samp_address address,
                                 struct samp_image_address *resolved, samp_error *err)
{
    struct samp_mapped_address mapped = samp_space_locate(l->space, address);

    *resolved = (struct samp_image_address){
        .zone = mapped.zone, .link = mapped.link, .enclosed = mapped.enclosed};

    if (!mapped.image)
        return SAMP_OK;
    resolved->image = l->image_of_load.at[mapped.image->index];
    SAMP_TRY(use_image(l, resolved->image, err));
    if (mapped.image->addressing == SAMP_REAL_MODE) {
        resolved->link = (samp_address){(uint32_t)samp_linear(mapped.link), 0};
        enter_overlay(l, overlays, samp_linear(address), resolved);
    }
    return SAMP_OK;
}

static samp_status judge_address(struct samp_locator *l,
                                 const struct samp_overlays *overlays,
                                 samp_address address, samp_error *err)
{
    struct samp_image_address resolved;

    SAMP_TRY(samp_locator_resolve(l, overlays, address, &resolved, err));
    if (resolved.zone != SAMP_IN_IMAGE)
        return SAMP_OK;

    const struct samp_symbols *symbols = &l->images.at[resolved.image].symbols;

    /* An overlaid program is not judged unless its symbols list the overlays. A sample in
     * an overlay would be held against whatever other code has that address. */
    if (symbols->overlay_table && !samp_symbols_overlays(symbols))
        return SAMP_OK;

    uint64_t link_addr = samp_symbols_link_addr(symbols, resolved.section, resolved.link);
    struct samp_answer answer = samp_symbols_look_up(symbols, link_addr);

    samp_image_code_judge_sample(symbols->code, answer.name ? answer.start : SAMP_NO_ADDR,
                                 link_addr);
    return SAMP_OK;
}

samp_status samp_locator_judge_builds(struct samp_locator *l,
                                      const struct samp_overlays *overlays,
                                      const uint8_t *packed, size_t count,
                                      samp_error *err)
{
    for (size_t i = 0; i < count && l->judged_samples < MOST_SAMPLES_JUDGED &&
                       l->judged_addresses.count < MOST_ADDRESSES_JUDGED;
         i++, l->judged_samples++) {
        uint64_t key = samp_packed_at(packed, i);

        if (samp_hash_get(&l->judged_addresses, key) != SAMP_NONE)
            continue;
        SAMP_TRY(samp_allocated(samp_hash_put(&l->judged_addresses, key, 0), err));
        SAMP_TRY(judge_address(l, overlays, samp_unpack_address(key), err));
    }
    return SAMP_OK;
}

void samp_locator_free(struct samp_locator *l)
{
    for (size_t i = 0; i < l->images.count; i++) {
        samp_symbols_free(&l->images.at[i].symbols);
        free(l->images.at[i].bases.at);
    }
    free(l->images.at);
    free(l->image_of_load.at);
    samp_hash_free(&l->image_by_identity);
    samp_hash_free(&l->judged_addresses);
    samp_search_free(&l->search);
}
