/* Naming addresses, and keeping the cache true while images and overlays come and go. */
#include "formats/smp/resolver.h"

#include "formats/common/import_symbols.h"
#include "symbols/build_check.h"

samp_status samp_resolver_start(struct samp_resolver *r, samp_profile *profile,
                                const struct samp_space *space, const char *input_path,
                                const samp_options *options, samp_error *err)
{
    r->profile = profile;
    SAMP_TRY(samp_allocated(samp_cache_clear(&r->cache), err));
    return samp_locator_start(&r->locator, space, input_path, options,
                              &profile->shared.strings, err);
}

samp_status samp_resolver_follow_loads(struct samp_resolver *r, samp_error *err)
{
    SAMP_TRY(samp_allocated(samp_cache_clear(&r->cache), err));
    SAMP_TRY(samp_locator_follow(&r->locator, err));
    while (r->image_of.count < r->locator.images.count) {
        const samp_image *image = &r->locator.images.at[r->image_of.count].loaded->image;
        uint32_t index;

        SAMP_TRY(samp_profile_image(r->profile, samp_span_of(image->path),
                                    image->time_stamp, &index, err));
        SAMP_TRY(samp_allocated(SAMP_PUSH(&r->image_of, index), err));
    }
    return SAMP_OK;
}

samp_status samp_resolver_follow_overlays(struct samp_resolver *r,
                                          const samp_block *block, samp_error *err)
{
    samp_cache_move_overlays(&r->cache);
    SAMP_TRY(samp_overlays_feed(&r->overlays, block, err));
    return samp_overlays_advance(&r->overlays, UINT32_MAX, err);
}

/* Where a location stands for its whole function, one cache entry can cover a range of
 * addresses. Stores the length of the range from the function's start to the end of the
 * cache cell that `address` is in; 0 if the cell ends outside the function. */
static samp_status measure_run_up(struct samp_resolver *r, samp_address address,
                                  uint32_t location, uint32_t *run_up, samp_error *err)
{
    samp_profile *p = r->profile;
    const struct samp_function *function = samp_function_at(p, location);
    struct samp_image_address last;

    *run_up = 0;
    if (!function->is_symbol ||
        samp_has_waits(&r->waiting, p->shared.function_of.at[location]))
        return SAMP_OK;
    address.offset |= SAMP_CACHE_CELL - 1;
    SAMP_TRY(samp_locator_resolve(&r->locator, &r->overlays, address, &last, err));
    if (last.zone != SAMP_IN_IMAGE || r->image_of.at[last.image] != function->image ||
        last.section != function->entry.section ||
        last.link.segment != function->entry.segment)
        return SAMP_OK;

    const struct samp_symbols *symbols = &r->locator.images.at[last.image].symbols;
    struct samp_naming naming = samp_name_address(
        &last, symbols, p->shared.images.at[function->image].name, &p->shared.strings);

    /* The other addresses of the range will never be looked up. So while the profile is
     * not yet known to have lines, an address with a line starts no range, lest that fact
     * be missed. */
    if (naming.answer.name && last.link.offset >= function->entry.offset &&
        naming.offset == last.link.offset - function->entry.offset &&
        (p->has_lines || !naming.answer.line) &&
        samp_symbols_are_one(symbols, naming.answer.start,
                             naming.answer.start + naming.offset))
        *run_up = naming.offset + 1;
    return SAMP_OK;
}

samp_status samp_resolve_wait(struct samp_resolver *r, uint32_t function,
                              samp_address address, const struct samp_wait_span **span,
                              samp_error *err)
{
    struct samp_image_address resolved;

    *span = NULL;
    SAMP_TRY(samp_locator_resolve(&r->locator, &r->overlays, address, &resolved, err));
    if (resolved.zone == SAMP_IN_IMAGE &&
        r->image_of.at[resolved.image] == r->profile->shared.functions.at[function].image)
        *span = samp_wait_at(
            &r->waiting, function,
            samp_symbols_link_addr(&r->locator.images.at[resolved.image].symbols,
                                   resolved.section, resolved.link));
    return SAMP_OK;
}

/* Replaces *location if the address is in one of its own function's waits. */
static samp_status find_own_wait(struct samp_resolver *r,
                                 const struct samp_image_address *resolved,
                                 const struct samp_symbols *symbols, uint32_t *location,
                                 samp_error *err)
{
    uint32_t function = r->profile->shared.function_of.at[*location];

    SAMP_TRY(samp_waiting_search(&r->waiting, r->profile, function, symbols, err));
    return samp_wait_at(
               &r->waiting, function,
               samp_symbols_link_addr(symbols, resolved->section, resolved->link))
               ? samp_waiting_twin(&r->waiting, r->profile, location, err)
               : SAMP_OK;
}

samp_status samp_resolve_anew(struct samp_resolver *r, uint64_t packed_address,
                              uint32_t *location, samp_error *err)
{
    samp_address address = samp_unpack_address(packed_address);
    const struct samp_symbols *symbols = NULL;
    struct samp_image_address resolved;
    uint64_t overlay = 0;
    uint32_t run_up = 0;

    SAMP_TRY(samp_locator_resolve(&r->locator, &r->overlays, address, &resolved, err));
    if (resolved.section)
        overlay = samp_pair_key(resolved.image << 16 | resolved.section,
                                resolved.link.offset - address.offset);
    SAMP_TRY(samp_allocated(samp_cache_bind(&r->cache, packed_address, overlay), err));
    if ((*location = samp_cache_get(r->cache.table, packed_address)) != SAMP_NONE)
        return SAMP_OK;
    if (resolved.zone == SAMP_IN_IMAGE) {
        symbols = &r->locator.images.at[resolved.image].symbols;
        resolved.image = r->image_of.at[resolved.image];
    }
    SAMP_TRY(samp_location_for_address(r->profile, &resolved, symbols, packed_address,
                                       location, err));
    if (symbols)
        SAMP_TRY(find_own_wait(r, &resolved, symbols, location, err));

    /* In a program with overlays, an address without a symbol is not cached, since an
     * overlay may be loaded there later. Only the root's named code is safe from that. */
    if (!resolved.section && symbols && samp_symbols_overlays(symbols) &&
        !samp_function_at(r->profile, *location)->is_symbol)
        return SAMP_OK;
    if (!samp_keeps_addresses(r->profile, symbols))
        SAMP_TRY(measure_run_up(r, address, *location, &run_up, err));
    return samp_allocated(samp_cache_add(&r->cache, packed_address, run_up, *location),
                          err);
}

samp_status samp_resolve_packed(struct samp_resolver *r, const uint8_t *packed,
                                size_t count, uint32_t *locations, samp_error *err)
{
    for (size_t i = 0;
         (i = samp_cache_get_packed(&r->cache, packed, i, count, locations)) < count; i++)
        SAMP_TRY(samp_resolve_anew(r, samp_packed_at(packed, i), &locations[i], err));
    return SAMP_OK;
}

/* Withdraws the findings on waiting if any image has turned out to be another build than
 * the one that ran. That is certain only once all samples are read. */
static void settle_waiting(samp_profile *p)
{
    p->shows_waits =
        p->shared.images.count && samp_shows_waits(&p->shared.images.at[0].symbols);
    for (size_t i = 0; i < p->shared.images.count; i++)
        if (p->shared.images.at[i].symbols.is_other_build)
            p->shows_waits = p->has_waiting = false;
}

samp_status samp_resolver_finish(struct samp_resolver *r, samp_error *err)
{
    struct samp_locator *l = &r->locator;
    const struct samp_loaded *program = l->space->main;
    uint32_t first = program ? r->image_of.at[l->image_of_load.at[program->index]] : 0;

    samp_profile_put_first(r->profile, first);
    for (uint32_t i = 0; i < l->images.count; i++) {
        struct samp_located_image *found = &l->images.at[i];
        uint32_t index = samp_index_after_putting_first(r->image_of.at[i], first);
        struct samp_profile_image *image = &r->profile->shared.images.at[index];

        found->is_idle = !found->is_used;
        SAMP_TRY(samp_locator_load(l, i, err));
        samp_build_report(&found->symbols, found->loaded->image.path, l->search.options);
        image->checksum = found->loaded->image.checksum;
        image->addressing = found->loaded->addressing;
        for (size_t k = 0; k < found->bases.count; k++)
            SAMP_TRY(samp_allocated(SAMP_PUSH(&image->bases, found->bases.at[k]), err));
        samp_adopt_symbols(r->profile, index, &found->symbols, found->is_used,
                           l->search.options);
    }
    samp_search_warn_of_unused(&l->search);
    settle_waiting(r->profile);
    return SAMP_OK;
}

void samp_resolver_free(struct samp_resolver *r)
{
    samp_locator_free(&r->locator);
    samp_overlays_free(&r->overlays);
    samp_cache_free(&r->cache);
    samp_waiting_free(&r->waiting);
    free(r->image_of.at);
}
