/* An image's code is surveyed when the first address in it is asked about. */
#include "unwind/sites.h"

#include "symbols/names.h"

enum {
    CACHE_SIZE = 1 << 16
};

struct samp_known_site {
    uint64_t tag; /* the role and address; 0 if unused */
    uint32_t era;
    struct samp_site site;
};

static samp_status open_image(struct samp_sites *s, uint32_t index, samp_error *err)
{
    samp_error fault = {0};

    // NOLINTNEXTLINE(bugprone-sizeof-expression): the array does hold pointers
    SAMP_TRY(samp_allocated(SAMP_EXTEND(&s->images, index + (size_t)1), err));
    if (s->images.at[index])
        return SAMP_OK;
    SAMP_TRY(samp_locator_load(s->locator, index, err));

    const struct samp_located_image *located = &s->locator->images.at[index];
    struct samp_unwind_image *image = s->images.at[index] = calloc(1, sizeof *image);

    if (!image)
        return samp_no_memory(err);
    struct samp_image_code *code = located->symbols.code;

    image->code = code;
    image->is_program = located->is_main;
    /* Which overlay a return address means is not recorded. */
    if (!samp_image_code_is_decodable(code) || code->exe.overlay_table)
        return SAMP_OK;
    SAMP_TRY(samp_image_code_find_functions(&located->symbols, err));

    samp_status status =
        samp_routines_make(&image->routines, &code->code, &code->functions, &fault);

    image->is_surveyed = status == SAMP_OK && code->search_fault.status == SAMP_OK;
    return samp_allocated(status != SAMP_E_MEMORY, err);
}

samp_status samp_program_code(struct samp_sites *s, const struct samp_unwind_image **code,
                              samp_error *err)
{
    const struct samp_loaded *program = s->locator->space->main;

    *code = NULL;
    if (!program)
        return SAMP_OK;

    uint32_t index = s->locator->image_of_load.at[program->index];

    SAMP_TRY(open_image(s, index, err));
    *code = s->images.at[index];
    return SAMP_OK;
}

static void judge_root(const struct samp_symbols *symbols, struct samp_site *site)
{
    const struct samp_routine *routine =
        &site->image->routines.all.at[site->point.routine];
    struct samp_answer answer = samp_symbols_look_up(symbols, routine->start);
    bool is_named_main =
        answer.name && answer.start == routine->start && samp_is_main(answer.name);

    site->point.calls_main &= site->image->is_program && !is_named_main;
    site->is_root = site->image->is_program &&
                    (is_named_main || routine->is_entry || site->point.calls_main);
}

static samp_status describe(struct samp_sites *s, samp_address address,
                            enum samp_site_role role, struct samp_site *site,
                            samp_error *err)
{
    struct samp_spot spot = samp_space_locate(s->locator->space, address);

    *site = (struct samp_site){.point = {SAMP_NONE, SAMP_NO_DEPTH, SAMP_NONE, 0, false}};
    if (!spot.image)
        return SAMP_OK;

    uint32_t index = s->locator->image_of_load.at[spot.image->index];

    SAMP_TRY(open_image(s, index, err));

    const struct samp_symbols *symbols = &s->locator->images.at[index].symbols;
    struct samp_unwind_image *image = s->images.at[index];

    site->key = samp_symbols_key(symbols, 0, spot.link);
    if (!samp_can_unwind(image) || !samp_exe_section(&image->code->exe, site->key))
        return SAMP_OK;
    site->image = image;
    SAMP_TRY((role == SAMP_AS_RETURN ? samp_point_returned_to : samp_point_running)(
        &image->routines, site->key, &site->point, err));
    if (site->point.routine != SAMP_NONE)
        judge_root(symbols, site);
    return SAMP_OK;
}

samp_status samp_find_site(struct samp_sites *s, samp_address address,
                           enum samp_site_role role, struct samp_site *site,
                           samp_error *err)
{
    uint64_t tag = (uint64_t)role << 48 | samp_address_key(address);

    if (!s->cache && !(s->cache = calloc(CACHE_SIZE, sizeof *s->cache)))
        return samp_no_memory(err);

    struct samp_known_site *known = &s->cache[samp_hash_mix(tag) % CACHE_SIZE];

    if (known->tag != tag || known->era != s->era) {
        SAMP_TRY(describe(s, address, role, site, err));
        *known = (struct samp_known_site){tag, s->era, *site};
    }
    *site = known->site;
    return SAMP_OK;
}

void samp_sites_free(struct samp_sites *s)
{
    for (size_t i = 0; i < s->images.count; i++) {
        if (!s->images.at[i])
            continue;
        samp_routines_free(&s->images.at[i]->routines);
        free(s->images.at[i]);
    }
    free(s->images.at);
    free(s->cache);
}
