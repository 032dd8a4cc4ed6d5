/* Telling the two kinds of instrumented profile apart, and what they have in common. */
#include "base/number.h"
#include "formats/format.h"
#include "formats/prf/prf.h"

static bool is_etp(struct samp_cursor head)
{
    struct samp_span text = samp_text_in(samp_rest(&head));

    while (text.size)
        if (samp_span_starts(samp_span_trim(samp_span_until(&text, '\n')),
                             SAMP_ETP_SIGNATURE))
            return true;
    return false;
}

/* -et has no signature, so this goes by what most lines look like. */
static bool is_et(struct samp_cursor head)
{
    struct samp_span text = samp_text_in(samp_rest(&head));
    size_t good = 0;
    size_t bad = 0;

    while (text.size) {
        struct samp_span line = samp_span_until(&text, '\n');

        if (samp_prf_is_et_line(line))
            good++;
        else
            bad += samp_span_trim(line).size > 0;
    }
    return good && good >= bad;
}

bool samp_prf_recognise(const samp_input *input, struct samp_cursor head)
{
    (void)input;
    return is_etp(head) || is_et(head);
}

/* Makes up one thread that has all calls and ticks. A conversion to a data set needs it,
 * since kPrf2Read shows figures as shares of the threads' time. */
static samp_status sum_up(samp_profile *p, const samp_options *options, samp_error *err)
{
    samp_kprf_thread thread = {.id = 1, .profiled_ticks = p->total};

    for (size_t i = 0; i < p->measured.calls.count; i++) {
        thread.calls = samp_add_capped(thread.calls, p->measured.calls.at[i].calls);
        thread.profiled_ticks =
            SAMP_MAX(thread.profiled_ticks, p->measured.calls.at[i].total.sum);
    }
    if (thread.calls && !thread.profiled_ticks)
        samp_note(
            options, p->source,
            "all cycles are 0, so only the calls count; the known cause is -et with "
            "an Open Watcom compiler hosted on 64-bit Linux, so use -etp or "
            "another host");
    SAMP_TRY(samp_profile_root(p, thread.id, &(uint32_t){0}, err));
    return samp_allocated(SAMP_PUSH(&p->measured.threads, thread), err);
}

samp_status samp_import_prf(samp_profile *p, samp_input *input, unsigned needs,
                            const samp_options *options, samp_error *err)
{
    struct samp_text text = {.lines.input = input, .options = options, .profile = p};
    struct samp_cursor head;

    (void)needs;
    p->unit = SAMP_TICKS_UNIT;
    SAMP_TRY(samp_input_peek_lenient(input, SAMP_HEAD_SIZE, &head, err));
    SAMP_TRY((is_etp(head) ? samp_prf_import_etp : samp_prf_import_et)(p, &text, err));
    return sum_up(p, options, err);
}
