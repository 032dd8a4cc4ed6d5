/* smpdump: shows what is in a profile, and where the time went. */
#include "smpdump/smpdump.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char cli_name[] = "smpdump";

enum option_id {
    CHECK = CLI_FIRST_ID,
    SYMBOLIZE,
    CSV,
    JSON,
    TOP
};

struct request {
    const char *mode; /* the option that chose what to do, or NULL for the dump */
    enum style style;
    bool brief, symbolize;
    const char *rows;
};

static const struct cli_option own_options[] = {
    {NULL, NULL, 0, "Reports"},
    {"top", "[=N]", TOP, "the N hottest functions (20 as text; 0 is all)"},
    {"by", "WHAT", CLI_LIBRARY, "function, line, address, module, file, image or thread"},
    {"symbolize", NULL, SYMBOLIZE, "add function+offset to the addresses in the dump"},
    {"csv", NULL, CSV, "the report as CSV"},
    {"json", NULL, JSON, "the report, or the whole file, as JSON"},
    {NULL, NULL, 0, "The file itself"},
    {"brief", NULL, 'q', "leave the samples and stacks out of the dump"},
    {"check", NULL, CHECK, "list the file's faults, and exit 1 if it has any"},
    {0},
};

static void handle(void *context, int id, const char *name, const char *value)
{
    struct request *request = context;

    if (id == CSV || id == JSON) {
        if (cli_was_given("csv") && cli_was_given("json"))
            cli_usage_error("choose either --csv or --json");
        request->style = id == CSV ? STYLE_CSV : STYLE_JSON;
    } else if (id == SYMBOLIZE) {
        request->symbolize = true;
    } else if (id == 'q') {
        request->brief = true;
    } else {
        request->rows = value;
        request->mode = name;
    }
}

/* As in Open Watcom's smpdump, a name without an extension may mean NAME.smp. */
static samp_status open_input(const char *name, samp_input **input, samp_error *err)
{
    static const char *const extensions[] = {".smp", ".SMP"};
    const char *dot = strrchr(name, '.');
    bool may_extend = strcmp(name, "-") != 0 && (!dot || strpbrk(dot, "/\\")) &&
                      access(name, F_OK) != 0;
    char extended[4096];

    for (size_t i = 0; may_extend && i < CLI_COUNT(extensions); i++)
        if (snprintf(extended, sizeof extended, "%s%s", name, extensions[i]) <
                (int)sizeof extended &&
            access(extended, F_OK) == 0)
            return samp_input_open(extended, input, err);
    return samp_input_open(name, input, err);
}

static samp_status dump(samp_input *input, const struct request *request, samp_error *err)
{
    const samp_format *format;
    samp_kprf *set;
    samp_status status = samp_identify(input, &format, err);

    if (status != SAMP_OK)
        return status;
    if (strcmp(format->name, "smp") == 0)
        return request->style == STYLE_JSON
                   ? dump_blocks_json(input, err)
                   : dump_blocks(input, request->brief, request->symbolize, err);
    if ((status = samp_kprf_read(input, cli_options(), &set, err)) == SAMP_OK)
        dump_kprf(set, request->style == STYLE_JSON);
    samp_kprf_free(set);
    return status;
}

static samp_status top(samp_input *input, const struct request *request, samp_error *err)
{
    samp_profile *profile;
    samp_report *report = NULL;
    samp_status status = samp_profile_read(input, cli_options(), &profile, err);

    cli_set_option("top", request->rows                  ? request->rows
                          : request->style == STYLE_TEXT ? "20"
                                                         : "0");
    if (status == SAMP_OK)
        status = samp_report_make(profile, SAMP_REPORT_TOP, cli_options(), &report, err);
    if (status == SAMP_OK && request->style == STYLE_TEXT)
        print_top(report, samp_profile_get_facts(profile));
    else if (status == SAMP_OK && request->style == STYLE_CSV)
        print_table_csv(samp_report_table(report, NULL));
    else if (status == SAMP_OK)
        print_report_json("top", samp_profile_get_facts(profile),
                          samp_report_table(report, NULL), false);
    samp_report_free(report);
    samp_profile_free(profile);
    return status;
}

int main(int argc, char **argv)
{
    const struct cli_option *const lists[] = {own_options, cli_reading_options, NULL};
    const struct cli_tool tool = {
        "Usage: smpdump [OPTION]... FILE\n"
        "Show what is in a profile. Without a report option, dump the file.\n",
        lists, "  smpdump --top game.smp\n", handle};
    struct request request = {0};
    samp_input *input;
    samp_error err;
    uint64_t faults = 0;
    int first = cli_parse(&tool, &request, argc, argv);

    if (argc - first != 1)
        cli_usage_error("give one file");
    samp_status status = open_input(argv[first], &input, &err);
    if (status == SAMP_OK && !request.mode)
        status = dump(input, &request, &err);
    else if (status == SAMP_OK && strcmp(request.mode, "check") == 0)
        status = samp_check(input, cli_options(), &faults, &err);
    else if (status == SAMP_OK)
        status = top(input, &request, &err);
    samp_input_close(input);
    return cli_finish(faults ? CLI_FAILED : cli_outcome(status, &err));
}
