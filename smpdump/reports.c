/* How each report looks as text. */
#include "smpdump/smpdump.h"

#include <inttypes.h>

static void print_title(const samp_profile_facts *facts, const char *remark)
{
    char time[CELL_SIZE];
    char title[3 * CELL_SIZE];

    seconds_text((double)facts->total * facts->seconds_per_unit, time);
    snprintf(title, sizeof title, "%.300s: %" PRIu64 " %s%s%s%s", facts->program,
             facts->total, facts->unit, facts->seconds_per_unit ? ", " : "",
             facts->seconds_per_unit ? time : "", remark);
    print_paragraph("", title);
    putchar('\n');
}

#define IDENTITY_VIEWS                                                                   \
    {"address", "address", 0, AS_VALUE}, {"thread", "thread", 0, AS_VALUE},              \
        {"name", "name", 0, AS_VALUE}, {"function", "function", 0, AS_VALUE},            \
        {"module", "module", 1, AS_VALUE}, {"file", "file", 0, AS_VALUE},                \
        {"line", "line", 0, AS_VALUE},                                                   \
    {                                                                                    \
        "image", "image", 2, AS_VALUE                                                    \
    }

void print_top(const samp_report *report, const samp_profile_facts *facts)
{
    const struct column_view views[] = {
        {"self_percent", "self%", 0, AS_VALUE},
        {"self_percent", "", 5, AS_BAR},
        {"self", "self", 0, AS_VALUE},
        {"self_seconds", "time", 3, AS_VALUE},
        {facts->has_stacks || facts->has_calls ? "total_percent" : "", "total%", 1,
         AS_VALUE},
        {facts->has_stacks || facts->has_calls ? "total" : "", "total", 4, AS_VALUE},
        {facts->has_stacks || facts->has_calls ? "total_seconds" : "", "time", 7,
         AS_VALUE},
        {"calls", "calls", 1, AS_VALUE},
        {"calls_made", "made", 8, AS_VALUE},
        {"self_min", "self min", 9, AS_VALUE},
        {"self_avg", "avg", 9, AS_VALUE},
        {"self_max", "max", 9, AS_VALUE},
        {"total_min", "total min", 10, AS_VALUE},
        {"total_avg", "avg", 10, AS_VALUE},
        {"total_max", "max", 10, AS_VALUE},
        {"sleep", "sleep", 6, AS_VALUE},
        {"overhead", "overhead", 6, AS_VALUE},
        {"stack_bytes", "stack", 8, AS_VALUE},
        IDENTITY_VIEWS,
        {0}};
    const samp_table *table = samp_report_table(report, NULL);

    print_title(facts, facts->has_stacks || facts->has_calls
                           ? ""
                           : "; no call stacks, so total equals self");
    print_table_text(table, 0, table->row_count, views);
}
