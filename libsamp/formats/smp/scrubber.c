/* A stack is unwound, and keeps the words that were found to be return addresses or saved
 * frame pointers on the way. Unwinding the result therefore gives the same stack. */
#include "formats/smp/scrubber.h"

#include "base/input.h"
#include "unwind/unwind.h"

struct samp_scrubber {
    const samp_options *options;
    samp_options quiet; /* what is wrong with the symbols is for a report to say */
    const char *source;
    struct samp_pool strings;
    struct samp_locator locator;
    struct samp_unwinder *unwinder;
    bool has_noted;
    samp_address frames[SAMP_LONGEST_STACK];
    uint16_t words[SAMP_MAX_WORDS];
};

static samp_status open_scrubber(samp_input *input, const struct samp_space *space,
                                 const samp_options *options,
                                 struct samp_scrubber **scrubber, samp_error *err)
{
    struct samp_scrubber *s = *scrubber = calloc(1, sizeof *s);

    if (!s)
        return samp_no_memory(err);
    s->options = options;
    s->quiet = *options;
    s->quiet.on_note = NULL;
    s->source = samp_input_name(input);
    s->unwinder = samp_unwinder_new(&s->locator, s->source);
    SAMP_TRY(samp_allocated(s->unwinder != NULL, err));
    return samp_locator_start(&s->locator, space, samp_input_path(input), &s->quiet,
                              &s->strings, err);
}

static samp_status follow(struct samp_scrubber *s, samp_error *err)
{
    samp_unwinder_follow_loads(s->unwinder);
    return samp_locator_follow(&s->locator, err);
}

static samp_status prepare(struct samp_scrubber *s, const samp_scan *form,
                           const uint8_t *packed, size_t count, bool *can,
                           samp_error *err)
{
    SAMP_TRY(samp_locator_judge_builds(&s->locator, &(struct samp_overlays){0}, packed,
                                       count, err));
    SAMP_TRY(samp_unwinder_prepare(s->unwinder, can, err));
    /* A merged file may have several programs, of which only some are at hand. */
    *can = *can && samp_unwinder_has_code(s->unwinder,
                                          samp_scanned_program(s->locator.space, form));
    if (!*can && !s->has_noted && !s->options->no_symbols)
        samp_note(s->options, s->source,
                  "its stacks are copied with all local variables; those are left out "
                  "only if the program, as it ran, is beside this file");
    s->has_noted |= !*can;
    return samp_allocated(!s->strings.failed, err);
}

static samp_status scrub(struct samp_scrubber *s, samp_address sample,
                         const struct samp_scans *scans, samp_scan *scan, samp_error *err)
{
    samp_stack_change change;

    SAMP_TRY(samp_unwind(s->unwinder, sample, scans, s->frames, &change, err));
    samp_unwinder_used_words(s->unwinder, s->words);
    *scan = scans->scan;
    scan->words = s->words;
    scan->kept = 0;
    scan->has_only_addresses = true;
    return SAMP_OK;
}

static void close_scrubber(struct samp_scrubber *s)
{
    if (!s)
        return;
    samp_unwinder_free(s->unwinder);
    samp_locator_free(&s->locator);
    samp_pool_free(&s->strings);
    free(s);
}

const struct samp_scrubbing samp_scrubbing_by_unwinding = {open_scrubber, follow, prepare,
                                                           scrub, close_scrubber};
