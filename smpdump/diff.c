/* How a comparison looks as text. */
#include "smpdump/smpdump.h"

static void print_verdict(const samp_table *overall, const samp_profile_facts *facts)
{
    const char *per = text_at(overall, 0, "per");
    samp_profile_facts one_run = *facts;
    struct line remark = {""};

    add_text(&remark, "%s%s; %s", *per ? " per " : "", per,
             text_at(overall, 0, "sentence"));
    one_run.total = count_at(overall, 0, "self");
    print_title(&one_run, remark.text);
}

void print_diff(const samp_report *report, const samp_profile_facts *facts)
{
    const samp_table *table = samp_report_table(report, NULL);
    bool has_place = has_column(table, "place");
    const struct column_view views[] = {{"change_percent", "change%", 0, AS_CHANGE},
                                        {"change", "change", 0, AS_CHANGE},
                                        {"change_seconds", "time", 3, AS_CHANGE},
                                        {"base", "base", 0, AS_VALUE},
                                        {"self", "now", 0, AS_VALUE},
                                        {"own_change_percent", "own%", 1, AS_CHANGE},
                                        {"noise", "", 0, AS_WORD},
                                        IDENTITY_VIEWS(has_place),
                                        {0}};

    print_verdict(samp_report_table(report, "overall"), facts);
    print_table_text(table, 0, table->row_count, views);
}

bool report_regressions(const samp_report *report)
{
    const samp_table *table = samp_report_table(report, "regressions");

    for (size_t row = 0; table && row < table->row_count; row++)
        cli_warn("regression: %s", text_at(table, row, "sentence"));
    return table && table->row_count;
}
