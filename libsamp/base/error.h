/* Reporting failures to the caller. */
#ifndef SAMP_BASE_ERROR_H
#define SAMP_BASE_ERROR_H

#include <samp/base.h>

#include <stdarg.h>
#include <stdio.h>

#ifdef __MINGW_PRINTF_FORMAT
#define SAMP_PRINTF(text, first)                                                         \
    __attribute__((format(__MINGW_PRINTF_FORMAT, text, first)))
#else
#define SAMP_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif

/* Returns from the calling function if `call` fails. */
#define SAMP_TRY(call)                                                                   \
    do {                                                                                 \
        const samp_status status_ = (call);                                              \
        if (status_ != SAMP_OK)                                                          \
            return status_;                                                              \
    } while (0)

void samp_vdescribe(samp_error *err, samp_status status, uint64_t offset, uint64_t line,
                    const char *format, va_list args) SAMP_PRINTF(5, 0);
void samp_describe(samp_error *err, samp_status status, uint64_t offset, uint64_t line,
                   const char *format, ...) SAMP_PRINTF(5, 6);
void samp_describe_system(samp_error *err, const char *file, const char *action,
                          int number);

/* Each fills in *err and has the status as its value. They are macros so that compilers
 * and analysers can see that this value is never SAMP_OK. */
#define samp_fail(err, status, ...)                                                      \
    (samp_describe(err, status, SAMP_NO_OFFSET, 0, __VA_ARGS__), (samp_status)(status))
#define samp_fail_at(err, status, offset, ...)                                           \
    (samp_describe(err, status, offset, 0, __VA_ARGS__), (samp_status)(status))
#define samp_fail_line(err, status, line, ...)                                           \
    (samp_describe(err, status, SAMP_NO_OFFSET, line, __VA_ARGS__), (samp_status)(status))
#define samp_fail_system(err, file, action, number)                                      \
    (samp_describe_system(err, file, action, number), (samp_status)SAMP_E_IO)
#define samp_no_memory(err) samp_fail(err, SAMP_E_MEMORY, "out of memory")

/* Turns the result of an allocating call into a status. */
static inline samp_status samp_allocated(bool succeeded, samp_error *err)
{
    return succeeded ? SAMP_OK : samp_no_memory(err);
}

/* Says where in the file a failure is, and passes the status on. */
static inline samp_status samp_at_offset(samp_status status, uint64_t offset,
                                         samp_error *err)
{
    if (status != SAMP_OK && status != SAMP_E_MEMORY && err)
        err->offset = offset;
    return status;
}

/* Names `file` in a failure that has no file yet, and passes the status on. */
static inline samp_status samp_blame(samp_status status, const char *file,
                                     samp_error *err)
{
    if (status != SAMP_OK && err && !err->file[0])
        snprintf(err->file, sizeof err->file, "%s", file);
    return status;
}

#endif
