/* Short C++ names. They are cut from Watcom's demangled text, not built while
 * demangling, because a map has only that text and must give the same result. */
#include "base/array.h"
#include "symbols/demangle/demangle.h"

enum {
    DEEPEST_TEMPLATE = 64
};

/* Older linkers print these without the underscores. */
static bool is_memory_model(struct samp_span word)
{
    static const char *const models[] = {"near", "far", "far16", "huge"};

    samp_span_skip(&word, "__");
    for (size_t i = 0; i < SAMP_COUNT(models); i++)
        if (samp_span_is(word, models[i]))
            return true;
    return false;
}

/* Adds text without memory models, and without the blanks that Watcom puts inside
 * brackets and before commas. */
static void add_squeezed(struct samp_buffer *out, struct samp_span text)
{
    size_t start = out->count;
    bool after_blank = false;

    while (text.size) {
        size_t size = 1;

        while (samp_is_word_char(text.at[0]) &&
               samp_is_word_char(samp_span_char(text, size)))
            size++;
        struct samp_span token = samp_span_head(text, size);
        struct samp_span so_far = samp_span_from(samp_buffer_contents(out), start);
        text = samp_span_from(text, size);
        if (token.at[0] == ' ' ||
            (is_memory_model(token) && samp_span_char(text, 0) != ':' &&
             (text.size || after_blank))) {
            after_blank |= token.at[0] == ' ';
            continue;
        }
        if (after_blank && so_far.size && !samp_span_ends_nocase(so_far, "(") &&
            (!strchr(">,)", token.at[0]) || samp_span_ends_nocase(so_far, "operator")))
            samp_buffer_char(out, ' ');
        samp_buffer_span(out, token);
        after_blank = false;
    }
}

/* Puts `word` at `index`, in front of what is there. */
static void insert(struct samp_buffer *out, size_t index, struct samp_span word)
{
    if (!samp_buffer_extend(out, word.size))
        return;
    memmove(out->at + index + word.size, out->at + index, out->count - word.size - index);
    memcpy(out->at + index, word.at, word.size);
}

/* The class that follows template arguments with no name before them, if any. */
static struct samp_span late_class(struct samp_span so_far, size_t open,
                                   struct samp_span rest)
{
    size_t size = 0;

    /* <unique> is the name of a namespace that has none. */
    if (!samp_is_word_char(samp_span_char(so_far, open - 1)) &&
        !samp_span_is(samp_span_from(so_far, open), "<unique>") &&
        samp_span_skip(&rest, "::"))
        while (samp_is_word_char(samp_span_char(rest, size)))
            size++;
    return samp_span_head(rest, size);
}

void samp_modernise_watcom(struct samp_span name, struct samp_buffer *full)
{
    size_t opens[DEEPEST_TEMPLATE];
    size_t depth = 0;

    while (name.size) {
        size_t size = 0;

        while (size < name.size - 1 && name.at[size] != '<' && name.at[size] != '>')
            size++;
        char c = name.at[size];
        samp_buffer_span(full, samp_span_head(name, size + 1));
        name = samp_span_from(name, size + 1);
        if (full->failed)
            return;
        if (c == '<' && depth++ < DEEPEST_TEMPLATE)
            opens[depth - 1] = full->count - 1;
        if (c != '>' || !depth || --depth >= DEEPEST_TEMPLATE)
            continue;
        struct samp_span class =
            late_class(samp_buffer_contents(full), opens[depth], name);
        if (class.size) {
            insert(full, opens[depth], class);
            name = samp_span_from(name, strlen("::") + class.size);
        }
    }
}

/* The index after the bracket that closes the one at `index`. */
static size_t skip_brackets(struct samp_span text, size_t index, char open, char close)
{
    size_t depth = 0;

    do {
        depth += text.at[index] == open;
        depth -= text.at[index] == close;
    } while (++index < text.size && depth > 0);
    return index;
}

/* Where the parameters start, for "operator " at `index`. Its sign may be any bracket. */
static size_t skip_operator(struct samp_span text, size_t index)
{
    struct samp_span sign = samp_span_from(text, index + strlen("operator "));

    if (samp_span_starts(sign, "()("))
        sign = samp_span_from(sign, 2);
    return text.size - sign.size + samp_span_find(sign, "(");
}

/* The name is the last blank-free run before the parameters. A parenthesis after a blank
 * only groups a declarator, and parameters followed by :: are an enclosing function's. */
static struct samp_span find_name(struct samp_span text, struct samp_span *parameters)
{
    size_t start = 0;

    for (size_t i = 0; i < text.size;) {
        bool is_operator = !samp_is_word_char(samp_span_char(text, i - 1)) &&
                           samp_span_starts(samp_span_from(text, i), "operator ");

        if (is_operator)
            i = skip_operator(text, i);
        char c = samp_span_char(text, i);
        if (c == '(' && i > start) {
            size_t end = skip_brackets(text, i, '(', ')');
            struct samp_span name = samp_span_from(samp_span_head(text, i), start);

            *parameters = samp_span_from(samp_span_head(text, end), i);
            if (!samp_span_starts(samp_span_from(text, end), "::") &&
                !samp_span_is(name, "__based"))
                return name;
            i = end;
        } else if (c == '<') {
            i = skip_brackets(text, i, '<', '>');
        } else if (c == '[' || c == ')') {
            text = samp_span_head(text, i);
        } else {
            i++;
            if (c == ' ' || c == '(')
                start = i;
        }
    }
    parameters->size = 0;
    return samp_span_from(text, start);
}

size_t samp_shorten_watcom(struct samp_span full, struct samp_buffer *signature)
{
    struct samp_span parameters = samp_span_head(full, 0);
    struct samp_span qualifiers =
        samp_span_from(full, samp_span_find_last(full, ')') + 1);
    size_t start = signature->count;

    add_squeezed(signature, find_name(full, &parameters));
    if (signature->count == start)
        samp_buffer_span(signature, full);
    size_t length = signature->count - start;
    if (parameters.size) {
        add_squeezed(signature, parameters);
        if (samp_span_char(qualifiers, 0) == ' ')
            samp_buffer_span(signature, qualifiers);
    }
    return length;
}
