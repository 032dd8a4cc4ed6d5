/* Opening an input that the user named. */
#include "cli/cli.h"

#include <string.h>
#include <unistd.h>

samp_status cli_open_input(const char *name, samp_input **input, samp_error *err)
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
