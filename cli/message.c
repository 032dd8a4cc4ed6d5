/* Messages on standard error, as "tool: file: offset 0x..: what is wrong". */
#include "cli/cli.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void cli_print_safely(FILE *stream, const char *text)
{
    char piece[256];
    char safe[4 * sizeof piece];

    for (size_t left = strlen(text), size; left > 0; text += size, left -= size) {
        size = left < sizeof piece ? left : sizeof piece - 1;
        /* Not in the middle of a UTF-8 character, which has up to three such bytes. */
        for (int back = 0; back < 3 && (text[size] & 0xC0) == 0x80; back++)
            size--;
        memcpy(piece, text, size);
        piece[size] = '\0';
        samp_escape(safe, sizeof safe, piece);
        fputs(safe, stream);
    }
}

static void report(const samp_error *err)
{
    cli_progress_clear();
    fflush(stdout);
    fprintf(stderr, "%s: ", cli_name);
    if (err->file[0]) {
        cli_print_safely(stderr, err->file);
        fputs(": ", stderr);
    }
    if (err->line)
        fprintf(stderr, "line %" PRIu64 ": ", err->line);
    else if (err->offset != SAMP_NO_OFFSET)
        fprintf(stderr, "offset 0x%" PRIx64 ": ", err->offset);
    cli_print_safely(stderr, err->message);
    fputc('\n', stderr);
}

void cli_note(void *context, const samp_error *note)
{
    (void)context;
    report(note);
}

int cli_outcome(samp_status status, const samp_error *err)
{
    if (status == SAMP_OK)
        return CLI_OK;
    /* Whoever closed the pipe has seen enough. */
    if (err->system_error != EPIPE)
        report(err);
    return status == SAMP_E_USAGE ? CLI_USAGE : CLI_FAILED;
}

samp_status cli_fail(samp_error *err, samp_status status, const char *file,
                     const char *format, ...)
{
    va_list args;

    *err = (samp_error){.status = status, .offset = SAMP_NO_OFFSET};
    snprintf(err->file, sizeof err->file, "%s", file ? file : "");
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    return status;
}

static void say(const char *format, va_list args) CLI_PRINTF(1, 0);

static void say(const char *format, va_list args)
{
    samp_error note = {.offset = SAMP_NO_OFFSET};

    vsnprintf(note.message, sizeof note.message, format, args);
    report(&note);
}

void cli_warn(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    say(format, args);
    va_end(args);
}

void cli_usage_error(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    say(format, args);
    va_end(args);
    fprintf(stderr, "Try '%s --help'.\n", cli_name);
    exit(CLI_USAGE);
}

int cli_finish(int status)
{
    cli_progress_clear();
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        fprintf(stderr, "%s: standard output: cannot write: %s\n", cli_name,
                strerror(errno));
    return CLI_FAILED;
}
