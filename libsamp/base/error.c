/* Filling in a samp_error. */
#include "base/error.h"

#include <string.h>

void samp_vdescribe(samp_error *err, samp_status status, uint64_t offset, uint64_t line,
                    const char *format, va_list args)
{
    if (!err)
        return;
    err->status = status;
    err->system_error = 0;
    err->offset = offset;
    err->line = line;
    err->file[0] = '\0';
    vsnprintf(err->message, sizeof err->message, format, args);
}

void samp_describe(samp_error *err, samp_status status, uint64_t offset, uint64_t line,
                   const char *format, ...)
{
    va_list args;

    va_start(args, format);
    samp_vdescribe(err, status, offset, line, format, args);
    va_end(args);
}

void samp_describe_system(samp_error *err, const char *file, const char *action,
                          int number)
{
    if (!err)
        return;
    samp_describe(err, SAMP_E_IO, SAMP_NO_OFFSET, 0, "cannot %s: %s", action,
                  strerror(number));
    err->system_error = number;
    samp_blame(SAMP_E_IO, file, err);
}
