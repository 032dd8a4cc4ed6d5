/* Few sources say what kind of thing a symbol is. So this goes by its size, by the name
 * of its source file, and by the way in which compilers decorate names. */
#include "symbols/code_symbols.h"

enum samp_language samp_language_of_file(const char *path)
{
    static const struct {
        const char *extension;
        enum samp_language language;
    } kinds[] = {
        {".c", SAMP_COMPILED},   {".cpp", SAMP_COMPILED},  {".cc", SAMP_COMPILED},
        {".cxx", SAMP_COMPILED}, {".h", SAMP_COMPILED},    {".hpp", SAMP_COMPILED},
        {".for", SAMP_COMPILED}, {".asm", SAMP_ASSEMBLY},  {".s", SAMP_ASSEMBLY},
        {".nas", SAMP_ASSEMBLY}, {".nasm", SAMP_ASSEMBLY}, {".inc", SAMP_ASSEMBLY}};
    const char *extension = path ? strrchr(path, '.') : NULL;

    for (size_t i = 0; extension && i < SAMP_COUNT(kinds); i++)
        if (samp_span_equal_nocase(samp_span_of(extension),
                                   samp_span_of(kinds[i].extension)))
            return kinds[i].language;
    return SAMP_ANY_LANGUAGE;
}

/* The ways to spell a name, as bits. */
enum {
    PLAIN = 1,
    LEADING_UNDERSCORE = 2, /* as __cdecl has it, but some labels too */
    DECORATED = 4,          /* as only a function is */
    LOCAL = 8,              /* NASM's routine.label */
    CAPITALS = 16           /* as __pascal has it, but some labels too */
};

static unsigned spelling_of(const struct samp_spellings *name)
{
    struct samp_span raw = samp_span_of(name->raw);

    if (name->spelling == SAMP_SPELT_VERBATIM || name->spelling == SAMP_SPELT_IN_SOURCE ||
        strpbrk(name->raw, "(:") || samp_span_starts(raw, "W?") ||
        samp_span_starts(raw, "?") || samp_span_starts(raw, "_Z"))
        return DECORATED;
    /* In gcc's names, a dot marks a copy of a function. */
    if (name->spelling != SAMP_SPELT_BY_GCC && strchr(name->raw, '.'))
        return LOCAL;
    if (name->spelling == SAMP_SPELT_BY_WATCOM && samp_span_ends_nocase(raw, "_"))
        return DECORATED;
    if (samp_span_starts(raw, "_"))
        return LEADING_UNDERSCORE;
    return strpbrk(name->raw, "abcdefghijklmnopqrstuvwxyz") ? PLAIN : CAPITALS;
}

bool samp_has_local_labels(const struct samp_symtab *table)
{
    for (size_t i = 0; !table->is_foreign && i < table->symbols.count; i++) {
        const struct samp_symbol *symbol = &table->symbols.at[i];

        if (strchr(symbol->name.raw, '.') && spelling_of(&symbol->name) == LOCAL &&
            samp_symtab_find_range(table, symbol->start, NULL))
            return true;
    }
    return false;
}

struct named {
    uint64_t start;
    unsigned spellings;
    bool has_size;
};

typedef SAMP_ARRAY(struct named) named_list;

static bool list_names(const struct samp_symbols *symbols, named_list *names)
{
    for (size_t i = 0; i < symbols->tables.count; i++) {
        const struct samp_symtab *table = &symbols->tables.at[i];

        for (size_t k = 0; !table->is_found && k < table->symbols.count; k++) {
            const struct samp_symbol *symbol = &table->symbols.at[k];
            struct named named = {symbol->start, spelling_of(&symbol->name),
                                  symbol->end != 0};

            if (samp_symtab_find_range(table, symbol->start, NULL) &&
                !SAMP_PUSH(names, named))
                return false;
        }
    }
    SAMP_SORT(names, samp_by_key);
    return true;
}

static void merge_aliases(named_list *names)
{
    size_t count = 0;

    for (size_t i = 0; i < names->count; i++) {
        if (!count || names->at[count - 1].start != names->at[i].start)
            names->at[count++] = names->at[i];
        names->at[count - 1].spellings |= names->at[i].spellings;
        names->at[count - 1].has_size |= names->at[i].has_size;
    }
    names->count = count;
}

static struct samp_code_symbol describe(const struct samp_symbols *symbols,
                                        const struct named *named)
{
    struct samp_answer answer = samp_symbols_look_up(symbols, named->start);
    struct samp_code_symbol symbol = {
        .start = named->start,
        .module = answer.module ? samp_string_id(answer.module) : SAMP_NONE,
        .language = samp_language_of_file(answer.file)};

    if (symbol.language == SAMP_ANY_LANGUAGE)
        symbol.language = samp_language_of_file(answer.module_file);
    if (symbol.language == SAMP_ANY_LANGUAGE && named->has_size)
        symbol.language = SAMP_COMPILED;
    return symbol;
}

/* A module is often named after its object file. It is then known for assembly by a local
 * label, or by having both plain and decorated names, which no calling convention
 * accounts for. */
static void judge_module(struct samp_code_symbol *first, const struct named *names,
                         size_t count, bool is_whole_image)
{
    unsigned all = 0;

    for (size_t i = 0; i < count && !is_whole_image; i++)
        all |= names[i].spellings & DECORATED ? DECORATED : names[i].spellings;
    for (size_t i = 0; i < count; i++) {
        struct samp_code_symbol *symbol = &first[i];

        if (symbol->language == SAMP_ANY_LANGUAGE &&
            ((all | names[i].spellings) & LOCAL || (all & PLAIN && all & DECORATED)))
            symbol->language = SAMP_ASSEMBLY;
        symbol->is_function = symbol->language == SAMP_COMPILED || names[i].has_size ||
                              names[i].spellings & DECORATED ||
                              (names[i].spellings & LEADING_UNDERSCORE &&
                               symbol->language != SAMP_ASSEMBLY);
    }
}

samp_status samp_list_code_symbols(const struct samp_symbols *symbols,
                                   struct samp_code_symbols *out, samp_error *err)
{
    named_list names = {0};
    bool good = list_names(symbols, &names);

    merge_aliases(&names);
    for (size_t i = 0; good && i < names.count; i++)
        good = SAMP_PUSH(&out->list, describe(symbols, &names.at[i]));
    for (size_t first = 0, end = 0; good && first < names.count; first = end) {
        while (end < names.count &&
               out->list.at[end].module == out->list.at[first].module)
            end++;
        judge_module(&out->list.at[first], &names.at[first], end - first,
                     out->list.at[first].module == SAMP_NONE ||
                         symbols->tables.at[0].is_foreign);
    }
    out->has_statics = samp_symbols_have_statics(symbols);
    free(names.at);
    return samp_allocated(good, err);
}
