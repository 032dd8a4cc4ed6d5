/* What the parts of the command line's reader share. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/cli.h"

enum {
    CLI_MOST_OPTIONS = 96
};

static inline bool cli_has_letter(const struct cli_option *row)
{
    return row->id >= 'A' && row->id <= 'z';
}

/* `rows` ends with NULL. */
void cli_print_help(const struct cli_tool *tool, const struct cli_option *const *rows);

/* What to say after "it is for" of an option that had no effect. */
const char *cli_purpose_of(const char *option);

#endif
