/* Laying out regions. */
#include "formats/common/address_layout.h"

#include "base/number.h"
#include "symbols/readers/readers.h"

#define ANYWHERE UINT64_MAX

enum {
    /* A made-up location has room for its own return address. */
    LOCATION_SIZE = 2,
    FUNCTION_ALIGNMENT = 16,
    REGION_ALIGNMENT = 0x1000,
    FIRST_FREE_ADDRESS = 0x400000
};

static bool make_up_links(struct samp_layout *layout)
{
    const samp_profile *p = layout->profile;
    uint32_t *used =
        samp_zeroed(p->shared.functions.count + p->shared.images.count, sizeof *used);

    layout->entries = samp_zeroed(p->shared.functions.count, sizeof *layout->entries);
    layout->offsets = samp_zeroed(p->shared.locations.count, sizeof *layout->offsets);
    bool good = used && layout->entries && layout->offsets;
    for (size_t i = 0; good && i < p->shared.locations.count; i++) {
        layout->offsets[i] = used[p->shared.locations.at[i].function];
        used[p->shared.locations.at[i].function] += LOCATION_SIZE;
    }
    for (size_t i = 0; good && i < p->shared.functions.count; i++) {
        uint32_t image = p->shared.functions.at[i].image;
        uint32_t *image_size = &used[p->shared.functions.count + image];

        layout->entries[i] = (struct samp_link_address){
            *image_size, (uint16_t)(SAMP_MADE_UP_SEGMENT + image), 0};
        *image_size += (uint32_t)samp_align_up(used[i] + 1U, FUNCTION_ALIGNMENT);
    }
    free(used);
    return good;
}

struct samp_link_address samp_layout_entry(const struct samp_layout *layout,
                                           uint32_t function)
{
    return layout->entries ? layout->entries[function]
                           : layout->profile->shared.functions.at[function].entry;
}

struct samp_link_address samp_layout_link(const struct samp_layout *layout,
                                          uint32_t location)
{
    const struct samp_location *real = &layout->profile->shared.locations.at[location];
    struct samp_link_address link = samp_layout_entry(layout, real->function);

    if (!layout->offsets)
        return layout->flags & SAMP_LAYOUT_ONLY_ENTRIES ? link : real->link;
    link.offset += layout->offsets[location];
    return link;
}

struct samp_profile_image samp_layout_image(const struct samp_layout *layout,
                                            uint32_t image)
{
    struct samp_profile_image result = layout->profile->shared.images.at[image];

    if (!layout->profile->has_links) {
        result.addressing = SAMP_SEGMENTED;
        result.zone = SAMP_IN_IMAGE;
        result.bases.count = 0;
        result.lacks_segments = false;
    }
    return result;
}

const char *samp_layout_path(const struct samp_layout *layout, uint32_t image)
{
    const char *path = layout->profile->shared.images.at[image].recorded_path;

    if (image < layout->paths.count)
        return layout->paths.at[image];
    return *path ? path : layout->profile->program;
}

static uint64_t region_key(uint32_t image, uint16_t section, uint16_t segment)
{
    return samp_pair_key(image, (uint32_t)section << 16 | segment);
}

struct samp_region *samp_layout_region(const struct samp_layout *layout, uint32_t image,
                                       struct samp_link_address link)
{
    return &layout->regions.at[samp_hash_get(
        &layout->index, region_key(image, link.section, link.segment))];
}

static uint64_t former_base(const struct samp_profile_image *image,
                            struct samp_link_address link)
{
    for (size_t i = 0; i < image->bases.count && !link.section; i++)
        if (image->bases.at[i].segment == link.segment &&
            (image->bases.at[i].address || image->addressing == SAMP_ABSOLUTE))
            return image->bases.at[i].address;
    return ANYWHERE;
}

static bool cover(struct samp_layout *layout, uint32_t image,
                  struct samp_link_address link)
{
    uint64_t key = region_key(image, link.section, link.segment);

    if (samp_hash_get(&layout->index, key) == SAMP_NONE) {
        struct samp_profile_image owner = samp_layout_image(layout, image);
        struct samp_region fresh = {former_base(&owner, link), 0, image, link.segment,
                                    link.section};

        if (!SAMP_PUSH(&layout->regions, fresh) ||
            !samp_hash_put(&layout->index, key, (uint32_t)layout->regions.count - 1))
            return false;
    }
    struct samp_region *region = samp_layout_region(layout, image, link);
    region->size = SAMP_MAX(region->size, (uint64_t)link.offset + LOCATION_SIZE);
    return true;
}

static bool has_region(const struct samp_layout *layout, uint32_t image)
{
    for (size_t i = 0; i < layout->regions.count; i++)
        if (layout->regions.at[i].image == image)
            return true;
    return false;
}

static int by_identity(const void *left, const void *right)
{
    const struct samp_region *a = left;
    const struct samp_region *b = right;

    return SAMP_ORDER(region_key(a->image, a->section, a->segment),
                      region_key(b->image, b->section, b->segment));
}

static int by_base(const void *left, const void *right)
{
    const struct samp_region *a = left;
    const struct samp_region *b = right;

    return a->base != b->base ? SAMP_ORDER(a->base, b->base) : by_identity(a, b);
}

/* The list is sorted by base. Unless `keep_bases`, only a base of 0 stays. */
static void lay_out(struct samp_layout *layout, bool keep_bases)
{
    layout->top = 0;
    for (size_t i = 0; i < layout->regions.count; i++) {
        struct samp_region *region = &layout->regions.at[i];
        bool stays = region->base >= layout->top && region->base < 1ULL << 63 &&
                     (keep_bases || region->base == 0);

        if (!stays)
            region->base = samp_align_up(
                SAMP_MAX(layout->top, (uint64_t)FIRST_FREE_ADDRESS), REGION_ALIGNMENT);
        layout->top = region->base + region->size;
    }
}

samp_status samp_layout_make(const samp_profile *p, unsigned flags,
                             struct samp_layout *layout, samp_error *err)
{
    bool narrow = flags & SAMP_LAYOUT_NARROW;

    layout->profile = p;
    layout->flags = flags;
    SAMP_TRY(samp_allocated(p->has_links || make_up_links(layout), err));
    for (uint32_t i = 0; i < p->shared.locations.count; i++)
        SAMP_TRY(samp_allocated(
            cover(layout, samp_function_at(p, i)->image, samp_layout_link(layout, i)),
            err));
    /* The main program gets a region even if it has no samples. Otherwise it would be
     * missing from the output, and a library would be taken for it. */
    if (p->shared.images.count && samp_layout_image(layout, 0).bases.count &&
        !has_region(layout, 0))
        SAMP_TRY(samp_allocated(
            cover(layout, 0,
                  (struct samp_link_address){
                      .segment = p->shared.images.at[0].bases.at[0].segment}),
            err));
    SAMP_SORT(&layout->regions, by_base);
    lay_out(layout, true);
    if (narrow && layout->top > UINT32_MAX)
        lay_out(layout, false);
    if (narrow && layout->top > UINT32_MAX)
        return samp_fail(err, SAMP_E_UNSUPPORTED,
                         "the images do not fit into 32-bit addresses");
    SAMP_SORT(&layout->regions, by_identity);
    for (uint32_t i = 0; i < layout->regions.count; i++) {
        const struct samp_region *r = &layout->regions.at[i];

        SAMP_TRY(
            samp_allocated(samp_hash_put(&layout->index,
                                         region_key(r->image, r->section, r->segment), i),
                           err));
    }
    return SAMP_OK;
}

void samp_layout_free(struct samp_layout *layout)
{
    free(layout->regions.at);
    free(layout->entries);
    free(layout->offsets);
    free(layout->paths.at);
    samp_hash_free(&layout->index);
}
