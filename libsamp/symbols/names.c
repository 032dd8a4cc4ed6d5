/* Undoing what compilers do to names. */
#include "symbols/names.h"

#include "base/escape.h"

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

struct samp_spellings samp_spell(struct samp_pool *strings, struct samp_span name,
                                 enum samp_spelling spelling)
{
    const char *raw = samp_intern_escaped(strings, name);
    struct samp_span plain = undecorate(name, spelling);
    const char *shown =
        plain.size == name.size ? raw : samp_intern_escaped(strings, plain);

    return (struct samp_spellings){raw, shown, shown, shown, spelling};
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
