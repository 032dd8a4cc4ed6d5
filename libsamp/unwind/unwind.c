/* Whether stacks can be checked at all, and how each differs from the one before. */
#include "unwind/unwind.h"

#include "base/path.h"
#include "unwind/chain.h"

struct samp_unwinder {
    struct samp_chain chain;
    samp_address previous[SAMP_LONGEST_CHAIN]; /* outermost first */
    size_t previous_count;
    const char *source;
    bool has_given_up;
};

struct samp_unwinder *samp_unwinder_new(struct samp_locator *locator, const char *source)
{
    struct samp_unwinder *u = calloc(1, sizeof *u);

    if (u) {
        u->chain.sites.locator = locator;
        u->source = source;
    }
    return u;
}

void samp_unwinder_free(struct samp_unwinder *u)
{
    if (u)
        samp_sites_free(&u->chain.sites);
    free(u);
}

void samp_unwinder_follow_loads(struct samp_unwinder *u)
{
    samp_sites_forget(&u->chain.sites);
}

static const char *obstacle(const struct samp_unwind_image *program)
{
    if (!samp_has_decoder())
        return "that takes a libsamp built with Zydis";
    if (!program->code)
        return "that takes the program itself, so put it beside this file or give it "
               "with --symbols";
    return program->code->verdict == SAMP_OTHER_BUILD
               ? "the program is of another build"
               : "the program's code cannot be followed";
}

samp_status samp_unwinder_prepare(struct samp_unwinder *u, bool *can, samp_error *err)
{
    struct samp_chain *c = &u->chain;
    const samp_options *options = c->sites.locator->search.options;

    *can = false;
    if (u->has_given_up || options->no_symbols)
        return SAMP_OK;
    SAMP_TRY(samp_program_code(&c->sites, &c->program, err));
    u->previous_count = 0;
    *can = c->program && samp_can_unwind(c->program);
    u->has_given_up = !*can && c->program;
    if (u->has_given_up)
        samp_note(options, u->source,
                  "its call stacks cannot be checked, and are not used: %s",
                  obstacle(c->program));
    return SAMP_OK;
}

samp_status samp_unwind(struct samp_unwinder *u, samp_address sample,
                        const samp_scan *scan, samp_stack_change *change, samp_error *err)
{
    const struct samp_chain *c = &u->chain;
    size_t kept = 0;

    SAMP_TRY(samp_chain_find(&u->chain, sample, scan, u->previous_count > 0, err));
    /* The innermost frame is no return address, so it never counts as one that stays. */
    while (kept + 1 < SAMP_MIN(c->count, u->previous_count) &&
           samp_address_key(u->previous[kept]) ==
               samp_address_key(c->frames[c->count - 1 - kept]))
        kept++;
    for (size_t i = kept; i < c->count; i++)
        u->previous[i] = c->frames[c->count - 1 - i];
    u->previous_count = c->count;
    *change =
        (samp_stack_change){0, (uint16_t)(c->count - kept), (uint16_t)kept, c->frames};
    return SAMP_OK;
}
