/* The C++ names of gcc and clang, through libiberty if the build has it. */
#include "symbols/demangle/demangle.h"

#ifdef SAMP_HAVE_LIBIBERTY

#include "base/array.h"
#include "base/limits.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>

/* libiberty works on the stack, and refuses longer names itself. */
enum {
    LONGEST_NAME = 1024,
    MOST_REFERENCES_IN_PACK = 28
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

/* Whether libiberty may take exponential time on `name`. Before printing a parameter pack
 * it searches the pack along every path, without calling back, so it cannot be stopped.
 * Each reference to an earlier part of the name can double the paths. */
static bool may_take_for_ever(struct samp_span name)
{
    static const char *const packs[] = {"Dp", "sp", "sZ", "sP"};
    size_t references = 0;
    bool has_pack = false;

    for (size_t i = 0; i < SAMP_COUNT(packs); i++)
        has_pack |= samp_span_has(name, packs[i]);
    for (size_t i = 0; i < name.size; i++) {
        struct samp_span rest = samp_span_from(name, i + 1);

        if (name.at[i] == 'S' && samp_span_has(samp_span_head(rest, 3), "_"))
            references++;
    }
    return has_pack && references > MOST_REFERENCES_IN_PACK;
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

    if (!samp_span_starts(name, "_Z") || name.size > LONGEST_NAME ||
        may_take_for_ever(name))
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
