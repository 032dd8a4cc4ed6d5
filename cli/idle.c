/* Warning of options that a job has no use for. */
#include "cli/cli.h"

#include <string.h>

/* What a job does, and what it has to work on. */
enum trait {
    USES_NAMES = 1 << 0,
    USES_WEIGHTS = 1 << 1,
    USES_SYMBOLS = 1 << 2, /* or would, but for --no-symbols */
    ALLOWS_SYMBOLS = 1 << 3,
    GOES_PAST_DAMAGE = 1 << 4,
    DUMPS_BLOCKS = 1 << 5,
    WRITES_SMP = 1 << 6,
    WRITES_KPRF = 1 << 7,
    LIMITS_ROWS = 1 << 8,
    SHOWS_SOURCE = 1 << 9,
    USES_FRAMES = 1 << 10,
    /* Of at least one input: */
    HAS_ADDRESSES = 1 << 11,
    HAS_COUNTERS = 1 << 12,
    MAY_LACK_RATE = 1 << 13,
    CAN_BE_SALVAGED = 1 << 14,
    HAS_NAMES = 1 << 15,
    MAY_HAVE_BARE_ADDRESSES = 1 << 16,
    INPUT_TRAITS = MAY_HAVE_BARE_ADDRESSES | HAS_NAMES | HAS_ADDRESSES | HAS_COUNTERS |
                   MAY_LACK_RATE | CAN_BE_SALVAGED
};

/* An option is idle if the job has none of the traits in one of its rows. The first such
 * row says why, and what to do; without a reason, the option is for another job. */
static const struct rule {
    const char *option;
    unsigned needs;
    const char *reason;
} rules[] = {
    {"brief", DUMPS_BLOCKS, "it is for the dump of a sample file, so leave it out"},
    {"symbolize", DUMPS_BLOCKS,
     "it is for the dump of a sample file; for names, give --top"},
    {"top", LIMITS_ROWS, "give a number of rows, as in --top=10"},
    {"frame-mark", USES_FRAMES, "it is for --slower-than, and for what shows frames"},
    {"byte-order", WRITES_SMP, "it is for --to-smp"},
    {"smp-version", WRITES_SMP, "it is for --to-smp"},
    {"kprf-bits", WRITES_KPRF, "it is for --to-kprf"},
    {"source", SHOWS_SOURCE, "it is for --to-html"},
    {"no-source", SHOWS_SOURCE, "it is for --to-html"},
    {"no-code", SHOWS_SOURCE, "it is for --to-html"},
    {"base-symbols", HAS_ADDRESSES, "it has its own names, so leave it out"},
    {"base-symbols", ALLOWS_SYMBOLS,
     "--no-symbols overrules it, so give only one of them"},
    {"load-address", MAY_HAVE_BARE_ADDRESSES,
     "it is for counts per address and folded stacks"},
    {"load-address", USES_SYMBOLS, NULL},
    {"load-address", ALLOWS_SYMBOLS,
     "--no-symbols overrules it, so give only one of them"},
    {"symbols", HAS_ADDRESSES | MAY_HAVE_BARE_ADDRESSES,
     "it has its own names, so leave it out"},
    {"symbols", USES_SYMBOLS, NULL},
    {"symbols", ALLOWS_SYMBOLS, "--no-symbols overrules it, so give only one of them"},
    {"no-symbols", HAS_ADDRESSES | WRITES_SMP | WRITES_KPRF,
     "it has its own names, so leave it out"},
    {"no-symbols", USES_SYMBOLS | WRITES_SMP | WRITES_KPRF,
     "no symbols are read anyway, so leave it out"},
    {"names", USES_NAMES, NULL},
    {"names", ALLOWS_SYMBOLS | HAS_NAMES,
     "--no-symbols leaves it no names, so give only one of them"},
    {"counter", HAS_COUNTERS,
     "only IgProf and pprof inputs have counters, so leave it out"},
    {"tick-rate", MAY_LACK_RATE, "it has its own rate, so leave it out"},
    {"tick-rate", USES_WEIGHTS, NULL},
    {"salvage", GOES_PAST_DAMAGE, "to save what is good, run smpconv --salvage"},
    {"salvage", CAN_BE_SALVAGED,
     "data sets and pprof profiles cannot be salvaged, so leave it out"},
};

static const struct {
    const char *format;
    unsigned traits;
} input_traits[] = {
    {"smp", HAS_ADDRESSES | CAN_BE_SALVAGED},
    {"kprf", HAS_ADDRESSES | MAY_LACK_RATE},
    {"prf", HAS_ADDRESSES | HAS_NAMES | MAY_LACK_RATE | CAN_BE_SALVAGED},
    {"igprof", HAS_NAMES | HAS_COUNTERS | CAN_BE_SALVAGED},
    {"pprof", HAS_NAMES | HAS_COUNTERS | MAY_LACK_RATE},
    {"counts", HAS_ADDRESSES | MAY_HAVE_BARE_ADDRESSES | MAY_LACK_RATE | CAN_BE_SALVAGED},
    {"folded", HAS_NAMES | MAY_HAVE_BARE_ADDRESSES | MAY_LACK_RATE | CAN_BE_SALVAGED},
};

struct survey {
    unsigned traits;
    const char *format; /* of all the inputs, or "" if they differ */
};

static bool is(const char *format, const char *name)
{
    return strcmp(format, name) == 0;
}

/* A converted file's rate may be nominal, which a block before its samples says. */
static bool is_known_to_have_rate(samp_input *sample_file)
{
    samp_reader *reader;
    const samp_block *block;
    bool has_rate = false;

    if (samp_reader_open(sample_file, NULL, &reader, NULL) != SAMP_OK)
        return false;
    while (samp_reader_next(reader, &block, NULL) == SAMP_OK && block &&
           block->kind != SAMP_SAMPLES) {
        if (block->kind == SAMP_INFO)
            has_rate = block->as.info.microseconds > 0;
        else if (block->kind == SAMP_WEIGHTS)
            has_rate = block->as.weights.unit_nanoseconds > 0;
    }
    samp_reader_close(reader);
    return has_rate;
}

/* False if an input cannot be read, which is for the job to report. */
static bool survey_inputs(const struct cli_job *job, struct survey *survey)
{
    for (size_t i = 0; i < job->count; i++) {
        const samp_format *format;

        if (samp_identify(job->inputs[i], &format, NULL) != SAMP_OK)
            return false;
        for (size_t k = 0; k < CLI_COUNT(input_traits); k++)
            if (is(format->name, input_traits[k].format))
                survey->traits |= input_traits[k].traits;
        if (is(format->name, "smp") && cli_was_given("tick-rate") &&
            !is_known_to_have_rate(job->inputs[i]))
            survey->traits |= MAY_LACK_RATE;
        survey->format = i == 0 || is(survey->format, format->name) ? format->name : "";
    }
    return true;
}

static unsigned conversion_traits(const char *from, const char *to)
{
    unsigned writes = is(to, "smp") ? WRITES_SMP : is(to, "kprf") ? WRITES_KPRF : 0;

    /* These are copied or merged without being understood. */
    if (writes && is(from, to) && !cli_given_filter())
        return writes;
    return writes | USES_WEIGHTS | USES_SYMBOLS | USES_NAMES |
           (is(to, "html") ? SHOWS_SOURCE : 0);
}

static bool uses_frames(const char *to)
{
    static const char *const options[] = {"slower-than", "frames", "summary",
                                          "timeline",    "slices", "diff"};

    for (size_t i = 0; i < CLI_COUNT(options); i++)
        if (cli_was_given(options[i]))
            return true;
    return is(to, "html");
}

static unsigned job_traits(const struct cli_job *job, const char *from, const char *to)
{
    switch (job->kind) {
    case CLI_CHECK:
        return 0;
    case CLI_CONVERT:
        return GOES_PAST_DAMAGE | conversion_traits(from, to);
    case CLI_MERGE:
        /* Only the library knows whether sample files were converted, so it warns. */
        return GOES_PAST_DAMAGE | conversion_traits(from, to) |
               (is(to, "smp") ? USES_NAMES | USES_SYMBOLS : 0);
    case CLI_REPORT:
        return GOES_PAST_DAMAGE | USES_NAMES | USES_SYMBOLS | USES_WEIGHTS |
               SHOWS_SOURCE | (job->has_bare_top ? 0 : LIMITS_ROWS);
    default:
        if (!is(from, "smp"))
            return GOES_PAST_DAMAGE;
        return GOES_PAST_DAMAGE | DUMPS_BLOCKS |
               (cli_was_given("symbolize") ? USES_NAMES | USES_SYMBOLS : 0);
    }
}

static void warn(const struct cli_job *job, const struct rule *rule, const char *to)
{
    static const char *const subjects[] = {
        [CLI_DUMP] = "this dump", [CLI_CHECK] = "--check", [CLI_REPORT] = "this report"};
    bool writes = job->kind == CLI_CONVERT || job->kind == CLI_MERGE;
    const char *advice = writes ? "give it to smpdump when you read the result"
                                : "it is for a report, such as --top";
    char subject[64];

    if (writes)
        snprintf(subject, sizeof subject, "the %s format", to);
    else
        snprintf(subject, sizeof subject, "%s", subjects[job->kind]);
    cli_warn("--%s has no effect on %s; %s", rule->option,
             rule->needs & INPUT_TRAITS ? "this input" : subject,
             rule->reason ? rule->reason : advice);
}

static bool is_any_rule_concerned(void)
{
    for (size_t i = 0; i < CLI_COUNT(rules); i++)
        if (cli_was_given(rules[i].option))
            return true;
    return false;
}

/* Without a chosen format, it is what smpmerge would write. */
static const char *output_format(const struct cli_job *job, const char *from)
{
    if (job->format)
        return job->format->name;
    return is(from, "kprf") || is(from, "prf") ? "kprf" : "smp";
}

void cli_warn_of_idle_options(const struct cli_job *job)
{
    struct survey survey = {cli_was_given("no-symbols") ? 0 : ALLOWS_SYMBOLS, ""};
    const char *warned = "";

    /* Most jobs need no look at their inputs. */
    if (!is_any_rule_concerned() || !survey_inputs(job, &survey))
        return;
    const char *to = output_format(job, survey.format);

    survey.traits |=
        job_traits(job, survey.format, to) | (uses_frames(to) ? USES_FRAMES : 0);
    for (const struct rule *rule = rules; rule < rules + CLI_COUNT(rules); rule++) {
        if (cli_was_given(rule->option) && !(survey.traits & rule->needs) &&
            !is(rule->option, warned)) {
            warn(job, rule, to);
            warned = rule->option;
        }
    }
}
