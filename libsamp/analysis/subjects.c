/* Adding functions without samples to a copy of a profile. */
#include "analysis/subjects.h"

#include "analysis/function_code.h"
#include "analysis/match.h"

struct finder {
    const samp_profile *profile;
    samp_keyed_list found;       /* the link addresses of functions, with their images */
    struct samp_hash neighbours; /* a sampled location, by image and segment */
    bool failed;
};

static struct samp_function function_at(const samp_profile *p, struct samp_keyed start)
{
    struct samp_answer answer =
        samp_symbols_look_up(&p->shared.images.at[start.index].symbols, start.key);
    samp_address link = samp_unpack_address(start.key);

    return (struct samp_function){
        .name = answer.name,
        .raw_name = answer.raw_name ? answer.raw_name : p->empty,
        .module = answer.module ? answer.module : p->empty,
        .file = answer.module_file ? answer.module_file : p->empty,
        .image = start.index,
        .entry = {link.offset, link.segment, samp_overlay_of(start.key)},
        .is_symbol = answer.name && answer.start == start.key};
}

static bool find_in_image(struct finder *f, uint32_t image, struct samp_span pattern,
                          enum samp_closeness how)
{
    const struct samp_symbols *symbols = &f->profile->shared.images.at[image].symbols;
    bool any = false;

    for (size_t i = 0; i < symbols->tables.count; i++) {
        for (size_t k = 0; k < symbols->tables.at[i].symbols.count; k++) {
            struct samp_keyed start = {symbols->tables.at[i].symbols.at[k].start, image};
            struct samp_function function = function_at(f->profile, start);

            if (function.is_symbol && samp_function_matches(pattern, &function, how)) {
                f->failed |= !SAMP_PUSH(&f->found, start);
                any = true;
            }
        }
    }
    return any;
}

static bool find(void *context, struct samp_span pattern, enum samp_closeness how)
{
    struct finder *f = context;
    bool any = false;

    for (uint32_t i = 0; i < f->profile->shared.images.count; i++)
        any |= find_in_image(f, i, pattern, how);
    return any;
}

static bool index_neighbours(struct finder *f)
{
    const samp_profile *p = f->profile;

    for (uint32_t i = 0; i < p->shared.locations.count; i++) {
        const struct samp_function *owner = samp_function_at(p, i);
        struct samp_link_address link = p->shared.locations.at[i].link;

        if (owner->is_symbol && !link.section &&
            !samp_hash_put(&f->neighbours, samp_pair_key(owner->image, link.segment), i))
            return false;
    }
    return true;
}

/* Where a function was at run time, going by a sampled neighbour; 0 without one. */
static uint64_t address_of(const struct finder *f, const struct samp_function *function)
{
    const samp_profile *p = f->profile;
    uint32_t index = samp_hash_get(
        &f->neighbours, samp_pair_key(function->image, function->entry.segment));

    if (index == SAMP_NONE || function->entry.section)
        return 0;
    return samp_address_beside(
        p, index, function->entry.offset - p->shared.locations.at[index].link.offset);
}

static bool has_samples(const samp_profile *p, uint32_t image)
{
    for (size_t i = 0; i < p->shared.functions.count; i++)
        if (p->shared.functions.at[i].image == image)
            return true;
    return false;
}

static bool add(struct samp_subjects *s, const struct finder *f, struct samp_keyed start)
{
    struct samp_function function = function_at(f->profile, start);
    struct samp_location location = {.function =
                                         (uint32_t)s->profile.shared.functions.count,
                                     .link = function.entry,
                                     .address = address_of(f, &function)};

    return SAMP_PUSH(&s->profile.shared.functions, function) &&
           SAMP_PUSH(&s->profile.shared.locations, location) &&
           SAMP_PUSH(&s->profile.shared.function_of, location.function) &&
           SAMP_PUSH(&s->chosen, true);
}

static samp_status add_all(struct samp_subjects *s, struct finder *f, samp_error *err)
{
    const samp_profile *p = f->profile;
    bool good = !f->failed && (!f->found.count || index_neighbours(f));

    SAMP_SORT(&f->found, samp_keyed_order);
    for (size_t i = 0; good && i < f->found.count; i++) {
        struct samp_keyed start = f->found.at[i];

        /* Functions of an image without samples are skipped, since its executable has not
         * been read. So are duplicates. */
        if (has_samples(p, start.index) &&
            (!i || samp_keyed_order(&f->found.at[i - 1], &start) != 0))
            good = add(s, f, start);
    }
    SAMP_TRY(samp_allocated(good, err));
    for (size_t i = 0; i < s->chosen.count; i++)
        if (s->chosen.at[i])
            return SAMP_OK;
    return samp_fail(err, SAMP_E_NO_DATA,
                     "%.100s is in %s, which has no samples, so its code was not read",
                     function_at(p, f->found.at[0]).name,
                     p->shared.images.at[f->found.at[0].index].name);
}

samp_status samp_subjects_choose(struct samp_subjects *s, const samp_profile *p,
                                 const char *pattern, samp_error *err)
{
    struct finder f = {.profile = p};
    samp_status status = samp_choose_subjects(
        p, pattern, &(struct samp_fallback){find, &f}, &s->chosen.at, err);

    s->chosen.count = s->chosen.capacity = p->shared.functions.count;
    s->profile = *p;
    f.failed |= !SAMP_UNSHARE(&s->profile.shared.functions);
    f.failed |= !SAMP_UNSHARE(&s->profile.shared.locations);
    f.failed |= !SAMP_UNSHARE(&s->profile.shared.function_of);
    if (status == SAMP_OK)
        status = add_all(s, &f, err);
    free(f.found.at);
    samp_hash_free(&f.neighbours);
    return status;
}

void samp_subjects_free(struct samp_subjects *s)
{
    free(s->profile.shared.functions.at);
    free(s->profile.shared.locations.at);
    free(s->profile.shared.function_of.at);
    free(s->chosen.at);
}
