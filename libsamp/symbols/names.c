/* Undoing what compilers do to names. */
#include "symbols/names.h"

#include "base/escape.h"
#include "symbols/demangle/demangle.h"

#define OVERLOADED (SAMP_NONE - 1)

/* _name@8 and @name@8, the marks of __stdcall and __fastcall. */
static bool strip_argument_size(struct samp_span *name)
{
    size_t at = samp_span_find_last(*name, '@');
    char first = samp_span_char(*name, 0);
    uint64_t bytes;

    if ((first != '_' && first != '@') || at < 2 ||
        !samp_span_is_number(samp_span_from(*name, at + 1), 10, &bytes))
        return false;
    *name = samp_span_from(samp_span_head(*name, at), 1);
    return true;
}

/* Decoration cannot be undone with certainty: _exit_ is _exit, and __CHK is itself. */
static struct samp_span undecorate(struct samp_span name, enum samp_spelling spelling)
{
    if (spelling == SAMP_SPELT_BY_WATCOM && name.size > 1 &&
        samp_span_ends_nocase(name, "_"))
        return samp_span_head(name, name.size - 1);
    if (spelling == SAMP_SPELT_BY_WATCOM)
        strip_argument_size(&name);
    if (spelling == SAMP_SPELT_BY_MSVC && !strip_argument_size(&name) && name.size > 1)
        samp_span_skip(&name, "_");
    return name;
}

/* The spell_ functions each try one compiler's C++ mangling, and return false if the name
 * is not of that kind. `text` is scratch space. */

static bool spell_watcom(struct samp_pool *strings, struct samp_span name,
                         struct samp_buffer *text, struct samp_spellings *out)
{
    if (!samp_demangle_watcom(name, text)) {
        /* The name is not mangled, but the linker may have demangled it already. Only
         * such names contain blanks. */
        if (!samp_span_has(name, " "))
            return false;
        samp_modernise_watcom(name, text);
    }
    out->full = samp_intern_escaped(strings, samp_buffer_contents(text));
    samp_buffer_cut(text, 0);
    size_t length = samp_shorten_watcom(samp_span_of(out->full), text);
    out->signature = samp_intern_buffer(strings, text);
    out->brief = samp_intern(strings, samp_span_head(samp_buffer_contents(text), length));
    return true;
}

static bool spell_gcc(struct samp_pool *strings, struct samp_span name,
                      struct samp_buffer *text, struct samp_spellings *out)
{
    if (!samp_demangle_gcc(name, true, text))
        return false;
    out->full = out->signature = out->brief =
        samp_intern_escaped(strings, samp_buffer_contents(text));
    samp_buffer_cut(text, 0);
    if (samp_demangle_gcc(name, false, text))
        out->brief = samp_intern_escaped(strings, samp_buffer_contents(text));
    return true;
}

/* Only the plain case, ?name@Class@space@@...; overloads and all else keep their raw
 * name. */
static bool spell_msvc(struct samp_pool *strings, struct samp_span name,
                       struct samp_buffer *text, struct samp_spellings *out)
{
    struct samp_span scoped = samp_span_head(name, samp_span_find(name, "@@"));

    if (scoped.size == name.size || !samp_span_skip(&scoped, "?") ||
        samp_span_has(scoped, "?"))
        return false;
    for (size_t at; (at = samp_span_find_last(scoped, '@')) < scoped.size;
         scoped.size = at) {
        if (samp_is_digit(samp_span_char(scoped, at + 1)))
            return false;
        samp_buffer_span(text, samp_span_from(scoped, at + 1));
        samp_buffer_text(text, "::");
    }
    samp_buffer_span(text, scoped);
    out->brief = samp_intern_escaped(strings, samp_buffer_contents(text));
    return true;
}

struct samp_spellings samp_spell(struct samp_pool *strings, struct samp_span name,
                                 enum samp_spelling spelling)
{
    const char *raw = samp_intern_escaped(strings, name);
    struct samp_spellings out = {raw, raw, raw, raw, spelling};
    struct samp_span plain = undecorate(name, spelling);
    struct samp_buffer text = {0};
    bool is_cpp = false;

    if (spelling == SAMP_SPELT_BY_WATCOM)
        is_cpp = spell_watcom(strings, name, &text, &out);
    else if (spelling == SAMP_SPELT_BY_GCC)
        is_cpp = spell_gcc(strings, name, &text, &out);
    else if (spelling == SAMP_SPELT_BY_MSVC || spelling == SAMP_SPELT_BY_MSVC_64)
        is_cpp = spell_msvc(strings, name, &text, &out);
    if (!is_cpp && plain.size != name.size)
        out.full = out.signature = out.brief = samp_intern_escaped(strings, plain);
    strings->failed |= text.failed;
    free(text.at);
    return out;
}

bool samp_overloads_add(struct samp_overloads *overloads,
                        const struct samp_spellings *name)
{
    if (name->signature == name->brief)
        return true;
    uint32_t brief = samp_string_id(name->brief);
    uint32_t signature = samp_string_id(name->signature);
    uint32_t known = samp_hash_get(&overloads->signature_of, brief);
    return samp_hash_put(&overloads->signature_of, brief,
                         known == SAMP_NONE || known == signature ? signature
                                                                  : OVERLOADED);
}

void samp_overloads_free(struct samp_overloads *overloads)
{
    samp_hash_free(&overloads->signature_of);
}

const char *samp_choose_spelling(const struct samp_overloads *overloads,
                                 const struct samp_spellings *name, unsigned style)
{
    if (style == SAMP_NAMES_RAW)
        return name->raw;
    if (style == SAMP_NAMES_FULL)
        return name->full;
    return samp_hash_get(&overloads->signature_of, samp_string_id(name->brief)) ==
                   OVERLOADED
               ? name->signature
               : name->brief;
}

bool samp_is_main(const char *name)
{
    static const char *const names[] = {"main", "wmain", "WinMain", "wWinMain"};

    if (*name == '_')
        name++;
    for (size_t i = 0; i < SAMP_COUNT(names); i++) {
        size_t size = strlen(names[i]);

        if (strncmp(name, names[i], size) == 0 &&
            (!name[size] || name[size] == '@' || strcmp(name + size, "_") == 0))
            return true;
    }
    return false;
}
