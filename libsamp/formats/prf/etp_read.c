/* -etp: the lines of a file, added up over its runs. */
#include "base/number.h"
#include "formats/prf/prf.h"

#define MOST_TICKS ((int64_t)SAMP_MAX_WEIGHT - 1)

/* A call whose callee's image may be listed later in the run. */
struct open_call {
    uint32_t caller;
    uint32_t address, base;
    struct samp_prf_sums sums;
};

struct etp_reader {
    samp_profile *profile;
    struct samp_prf_graph *graph;
    enum {
        AT_START,
        BETWEEN_IMAGES,
        AFTER_NAME,
        IN_CALLS,
        IN_BLOCKS
    } state;
    uint32_t image, base;
    bool run_has_rows;
    struct samp_hash functions; /* by image and offset */
    struct samp_hash pairs;
    struct samp_hash loaded; /* this run's functions, by address */
    SAMP_ARRAY(struct open_call) open_calls;
};

static samp_status damaged(samp_error *err, const char *fault)
{
    return samp_fail(err, SAMP_E_DAMAGED, "%s", fault);
}

static bool take_signed(struct samp_span *line, int64_t *value)
{
    struct samp_span word = samp_span_word(line);
    bool is_negative = samp_span_skip(&word, "-");
    uint64_t size;

    if (!samp_span_is_number(word, 10, &size) || size > MOST_TICKS)
        return false;
    *value = is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

static bool take_address(struct samp_span *line, uint32_t *address)
{
    struct samp_span word = samp_span_word(line);
    uint64_t value;

    if (word.size != 8 || !samp_span_is_number(word, 16, &value))
        return false;
    *address = (uint32_t)value;
    return true;
}

static samp_status add_sums(struct samp_prf_sums *sums, struct samp_prf_sums more,
                            samp_error *err)
{
    sums->calls = samp_add_capped(sums->calls, more.calls);
    sums->ticks += more.ticks;
    if (sums->ticks > MOST_TICKS || sums->ticks < -MOST_TICKS)
        return samp_fail(err, SAMP_E_LIMIT,
                         "the ticks add up to more than the limit of 2^%d",
                         SAMP_MAX_WEIGHT_BITS);
    return SAMP_OK;
}

static samp_status find_function(struct etp_reader *r, uint32_t image, uint32_t offset,
                                 uint32_t *index, samp_error *err)
{
    struct samp_prf_function function = {.image = image, .offset = offset};

    *index = samp_hash_number(&r->functions, samp_pair_key(image, offset));
    SAMP_TRY(samp_allocated(SAMP_ENTER(&r->graph->functions, *index, function), err));
    return samp_check_count(r->graph->functions.count, SAMP_MAX_FUNCTIONS, "functions",
                            err);
}

static samp_status check_pairs(const struct etp_reader *r, samp_error *err)
{
    return samp_check_count(r->graph->pairs.count + r->open_calls.count,
                            SAMP_MAX_LOCATIONS, "pairs of caller and callee", err);
}

static samp_status add_pair(struct etp_reader *r, uint32_t caller, uint32_t callee,
                            struct samp_prf_sums sums, samp_error *err)
{
    struct samp_prf_pair pair = {.caller = caller, .callee = callee};
    uint32_t index = samp_hash_number(&r->pairs, samp_pair_key(caller, callee));

    SAMP_TRY(samp_allocated(SAMP_ENTER(&r->graph->pairs, index, pair), err));
    SAMP_TRY(check_pairs(r, err));
    return add_sums(&r->graph->pairs.at[index].sums, sums, err);
}

static samp_status end_run(struct etp_reader *r, samp_error *err)
{
    while (r->open_calls.count) {
        struct open_call call = r->open_calls.at[--r->open_calls.count];
        uint32_t callee = samp_hash_get(&r->loaded, call.address);

        if (callee == SAMP_NONE)
            SAMP_TRY(find_function(r, r->graph->functions.at[call.caller].image,
                                   call.address - call.base, &callee, err));
        SAMP_TRY(add_pair(r, call.caller, callee, call.sums, err));
    }
    /* A run that never got to list an image did not end, and is in no figure. */
    if (r->state > BETWEEN_IMAGES)
        SAMP_TRY(samp_runs_add_pool(&r->profile->runs,
                                    (struct samp_run_count){1, !r->run_has_rows}, err));
    samp_hash_free(&r->loaded);
    r->state = BETWEEN_IMAGES;
    r->run_has_rows = false;
    return SAMP_OK;
}

static samp_status add_call(struct etp_reader *r, uint32_t from, uint32_t to,
                            struct samp_prf_sums sums, samp_error *err)
{
    struct open_call call = {.address = to, .base = r->base, .sums = sums};
    uint32_t callee = samp_hash_get(&r->functions, samp_pair_key(r->image, to - r->base));

    SAMP_TRY(find_function(r, r->image, from - r->base, &call.caller, err));
    if (callee != SAMP_NONE)
        return add_pair(r, call.caller, callee, sums, err);
    SAMP_TRY(samp_allocated(SAMP_PUSH(&r->open_calls, call), err));
    return check_pairs(r, err);
}

static samp_status read_row(struct etp_reader *r, struct samp_span line, samp_error *err)
{
    struct samp_prf_sums sums;
    uint32_t callee;
    uint32_t caller;
    uint32_t site;
    uint32_t index;

    if (!take_signed(&line, &sums.ticks) ||
        !samp_span_is_number(samp_span_word(&line), 10, &sums.calls) ||
        !take_address(&line, &callee) || !take_address(&line, &caller) ||
        !take_address(&line, &site) || samp_span_trim(line).size)
        return damaged(err, "expected ticks, a count and three addresses");
    r->run_has_rows = true;
    if (caller)
        return add_call(r, caller, callee, sums, err);
    /* A call site without its caller is already part of the callee's total. */
    if (site)
        return SAMP_OK;
    SAMP_TRY(find_function(r, r->image, callee - r->base, &index, err));
    SAMP_TRY(samp_allocated(samp_hash_put(&r->loaded, callee, index), err));
    return add_sums(&r->graph->functions.at[index].sums, sums, err);
}

static samp_status read_base(struct etp_reader *r, struct samp_span line, samp_error *err)
{
    if (r->state != AFTER_NAME)
        return damaged(err, "there is no 'Image Name' before this");
    if (!take_address(&line, &r->base) || line.size)
        return damaged(err, "expected an address of eight hex digits");
    struct samp_profile_image *image = &r->profile->shared.images.at[r->image];

    /* wlink's Linux programs lie here, and their symbols have run-time addresses. */
    if (r->base >> 24 == 8 && !strchr(image->name, '.')) {
        image->addressing = SAMP_ABSOLUTE;
        r->base = 0;
    }
    struct samp_base base = {.address = r->base, .segment = 1};

    r->state = IN_CALLS;
    return samp_allocated(image->bases.count || SAMP_PUSH(&image->bases, base), err);
}

/* The profiler prints the rate as a signed 32-bit number, so rates from 2^31 up appear
 * negative. */
static samp_status read_rate(struct etp_reader *r, struct samp_span line, samp_error *err)
{
    int64_t rate;

    if (!take_signed(&line, &rate) || line.size || rate < INT32_MIN)
        return damaged(err, "expected a number of ticks per second");
    if (!r->graph->ticks_per_second)
        r->graph->ticks_per_second = rate < 0 ? (uint32_t)rate : (uint64_t)rate;
    return SAMP_OK;
}

static samp_status read_line(void *context, struct samp_span line, samp_error *err)
{
    struct etp_reader *r = context;

    line = samp_span_trim(line);
    SAMP_TRY(samp_refuse_stray_cr(line, err));
    if (samp_span_skip(&line, SAMP_ETP_SIGNATURE))
        return samp_span_is(line, "1")
                   ? end_run(r, err)
                   : samp_fail(err, SAMP_E_UNSUPPORTED, "only format 'C/C++ 1' is known");
    if (r->state == AT_START || samp_span_starts(line, "Total Ticks ") ||
        samp_span_starts(line, "=Number of Ticks="))
        return SAMP_OK;
    if (samp_span_skip(&line, "Ticks Per Second "))
        return read_rate(r, line, err);
    if (samp_span_is(line, "Start Run"))
        return end_run(r, err);
    if (samp_span_skip(&line, "Image Name ")) {
        r->state = AFTER_NAME;
        return samp_profile_image(r->profile, line, 0, &r->image, err);
    }
    if (samp_span_skip(&line, "Code Base "))
        return read_base(r, line, err);
    if (samp_span_starts(line, "=Count="))
        r->state = IN_BLOCKS;
    if (r->state == IN_CALLS)
        return read_row(r, line, err);
    return r->state == IN_BLOCKS
               ? SAMP_OK
               : damaged(err, "there is no 'Image Name' and 'Code Base' before this");
}

static samp_status read_all(struct etp_reader *r, struct samp_text *text, samp_error *err)
{
    SAMP_TRY(samp_text_read(text, read_line, r, err));
    if (r->state == AFTER_NAME || r->state == IN_CALLS)
        SAMP_TRY(samp_text_fault(text, "the file ends inside an image's table",
                                 "self times may be too high", err));
    if (!r->profile->shared.images.count)
        return samp_fail(
            err, SAMP_E_NO_DATA,
            "no run has ended; the figures are written when the program exits");
    return end_run(r, err);
}

samp_status samp_prf_read_graph(struct samp_text *text, samp_profile *profile,
                                struct samp_prf_graph *graph, samp_error *err)
{
    struct etp_reader r = {.profile = profile, .graph = graph};
    samp_status status = read_all(&r, text, err);

    samp_hash_free(&r.functions);
    samp_hash_free(&r.pairs);
    samp_hash_free(&r.loaded);
    free(r.open_calls.at);
    return status;
}
