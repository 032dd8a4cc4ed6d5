/* Recording a reason not to trust a comparison. Only the first reason is kept. */
#include "analysis/doubt.h"

#include <stdarg.h>

void samp_doubt_raise(struct samp_doubt *doubt, const samp_profile *profile,
                      const char *remedy, const char *format, ...)
{
    va_list args;

    if (doubt->profile)
        return;
    doubt->profile = profile;
    doubt->remedy = remedy;
    va_start(args, format);
    vsnprintf(doubt->cause, sizeof doubt->cause, format, args);
    va_end(args);
}
