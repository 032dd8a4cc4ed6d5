/* An image's code is surveyed when the first address in it is asked about. */
#include "unwind/sites.h"

#include "base/path.h"
#include "symbols/names.h"
#include "unwind/rules.h"

enum {
    MOST_CACHED_SITES = SAMP_SITE_SLOTS / 2 /* then the cache starts afresh */
};

static const struct samp_site nowhere = {.rule = SAMP_UNKNOWN_FRAME,
                                         .routine = SAMP_NONE};

bool samp_is_program(const struct samp_located_image *image)
{
    return image->is_main ||
           samp_span_ends_nocase(samp_image_path(image->loaded->image.path), ".exe");
}

static samp_status survey(struct samp_unwind_image *image,
                          const struct samp_located_image *located, samp_error *err)
{
    struct samp_image_code *code = located->symbols.code;

    image->code = code;
    image->is_program = samp_is_program(located);
    /* Which overlay a return address means is not recorded. */
    if (!samp_image_code_is_decodable(code) || code->exe.overlay_table)
        return SAMP_OK;
    SAMP_TRY(samp_image_code_find_functions(&located->symbols, err));

    samp_status status =
        samp_routines_make(&image->routines, &code->code, &code->functions, NULL);

    image->is_surveyed = status == SAMP_OK && code->search_fault.status == SAMP_OK;
    return samp_allocated(status != SAMP_E_MEMORY, err);
}

static samp_status open_image(struct samp_sites *s, uint32_t index, samp_error *err)
{
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the array does hold pointers
    SAMP_TRY(samp_allocated(SAMP_EXTEND(&s->images, index + (size_t)1), err));
    if (s->images.at[index])
        return SAMP_OK;
    SAMP_TRY(samp_locator_load(s->locator, index, err));
    if (!(s->images.at[index] = calloc(1, sizeof *s->images.at[index])))
        return samp_no_memory(err);
    return survey(s->images.at[index], &s->locator->images.at[index], err);
}

struct samp_unwind_image *samp_sites_image(struct samp_sites *s, uint32_t index)
{
    return s->error.status == SAMP_OK && open_image(s, index, &s->error) == SAMP_OK
               ? s->images.at[index]
               : NULL;
}

/* The 8087's emulator runs with its return address inside an instruction. */
static void describe_running(const struct samp_routines *routines, struct samp_site *site)
{
    const struct samp_instruction_rule *known =
        samp_rule_around(routines, site->routine, site->key);

    if (known)
        site->rule = known->rule;
}

static void describe_return(const struct samp_routines *routines, struct samp_site *site)
{
    site->call = samp_call_before(routines, site->routine, site->key);
    if (site->call.kind == SAMP_NO_CALL) {
        site->routine = SAMP_NONE;
        return;
    }
    site->rule = samp_rule_at(routines, site->routine, site->key - site->call.size);
    if (site->rule.least_depth != SAMP_NO_DEPTH) {
        site->rule.least_depth += site->call.pushed;
        site->rule.most_depth += site->call.pushed;
    }
}

static void find_root(const struct samp_symbols *symbols, struct samp_site *site)
{
    const struct samp_routine *routine = samp_site_routine(site);
    struct samp_answer answer = samp_symbols_look_up(symbols, routine->entry);
    bool is_main =
        answer.name && answer.start == routine->entry && samp_is_main(answer.name);

    site->call.calls_main &= site->image->is_program && !is_main;
    site->is_start = site->image->is_program && routine->is_start;
    site->is_root =
        site->is_start || site->call.calls_main || (site->image->is_program && is_main);
}

static void describe(struct samp_sites *s, samp_address address, enum samp_site_role role,
                     struct samp_site *site)
{
    struct samp_spot spot = samp_space_locate(s->locator->space, address);

    site->zone = (uint8_t)spot.zone;
    if (!spot.image)
        return;

    uint32_t index = s->locator->image_of_load.at[spot.image->index];
    struct samp_unwind_image *image = samp_sites_image(s, index);
    const struct samp_symbols *symbols = &s->locator->images.at[index].symbols;

    site->key = samp_symbols_key(symbols, 0, spot.link);
    if (!image || !samp_can_unwind(image) ||
        !samp_exe_section(&image->code->exe, site->key))
        return;

    uint32_t routine =
        samp_routine_at(&image->routines, site->key - (role == SAMP_AS_RETURN ? 1 : 0));

    site->image = image;
    if (routine == SAMP_NONE ||
        samp_make_rules(&image->routines, routine, &s->error) != SAMP_OK)
        return;
    site->routine = routine;
    (role == SAMP_AS_RETURN ? describe_return : describe_running)(&image->routines, site);
    if (site->routine != SAMP_NONE)
        find_root(symbols, site);
}

const struct samp_site *samp_add_site(struct samp_sites *s, uint64_t key, size_t slot)
{
    if (s->cache.count == MOST_CACHED_SITES) {
        samp_sites_forget(s);
        slot = samp_hash_mix(key) % SAMP_SITE_SLOTS;
    }
    if (!SAMP_PUSH(&s->cache, ((struct samp_cached_site){key, nowhere}))) {
        (void)samp_no_memory(&s->error);
        return &nowhere;
    }

    struct samp_site *site = &s->cache.at[s->cache.count - 1].site;

    s->slots[slot] = (uint32_t)s->cache.count;
    describe(s, samp_key_address(key), (enum samp_site_role)(key >> 48), site);
    return site;
}

void samp_sites_forget(struct samp_sites *s)
{
    if (s->cache.count)
        memset(s->slots, 0, sizeof s->slots);
    s->cache.count = 0;
}

void samp_sites_free(struct samp_sites *s)
{
    for (size_t i = 0; i < s->images.count; i++) {
        if (s->images.at[i])
            samp_routines_free(&s->images.at[i]->routines);
        free(s->images.at[i]);
    }
    free(s->images.at);
    free(s->cache.at);
}
