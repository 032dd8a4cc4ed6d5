/* The C++ names of gcc and clang, through libiberty if the build has it. */
#include "symbols/demangle.h"

#ifdef SAMP_HAVE_LIBIBERTY

#include "base/limits.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

/* libiberty works on the stack, and refuses longer names itself. */
enum {
    LONGEST_NAME = 1024
};

struct sink {
    struct samp_buffer *text;
    jmp_buf too_long;
};

/* A name that refers to its own parts can double in length with each few characters.
 * The callback interface holds no memory, so jumping out of it loses nothing. */
static void collect(const char *piece, size_t size, void *context)
{
    struct sink *sink = context;

    samp_buffer_add(sink->text, piece, size);
    if (sink->text->count > SAMP_MAX_NAME || sink->text->failed)
        longjmp(sink->too_long, 1);
}

static bool run(const char *mangled, int style, struct sink *sink)
{
    if (setjmp(sink->too_long))
        return false;
    return cplus_demangle_v3_callback(mangled, style, collect, sink);
}

bool samp_demangle_gcc(struct samp_span name, bool parameters, struct samp_buffer *text)
{
    char mangled[LONGEST_NAME + 1];
    struct sink sink = {.text = text};
    size_t start = text->count;

    if (!samp_span_starts(name, "_Z") || name.size > LONGEST_NAME)
        return false;
    snprintf(mangled, sizeof mangled, "%.*s", SAMP_SPAN_ARGS(name));
    if (run(mangled, parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_ANSI, &sink))
        return true;
    samp_buffer_cut(text, start);
    return false;
}

#else

bool samp_demangle_gcc(struct samp_span name, bool parameters, struct samp_buffer *text)
{
    (void)name;
    (void)parameters;
    (void)text;
    return false;
}

#endif
