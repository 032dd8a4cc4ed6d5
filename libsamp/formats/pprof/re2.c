/* From RE2's syntax to POSIX's, weighing the pattern on the way.
 *
 * regexec() builds a state for each set of places in the pattern that a text can reach
 * at once. A choice is an item that can match in several ways: a class, a repetition, an
 * anchor or a group of alternatives. Plain text and one choice, as in "tcmalloc::.*",
 * give about one state for each character of the pattern. Each further choice in the same
 * alternative can double their number, so ".*a.{30}" would have a thousand million. */
#include "formats/pprof/re2.h"

#include "base/array.h"
#include "base/limits.h"

#include <math.h>

enum {
    ASCII = 128
};

struct character_set {
    bool has[ASCII];
    bool has_others; /* all characters beyond ASCII */
};

/* The weight of the pattern so far. Repetitions multiply it, hence the doubles. */
struct cost {
    double items; /* with counted repetitions written out */
    double choices;
    double doublings; /* of the number of states */
};

/* What has come so far in the alternative that is being read. */
enum prefix {
    NOTHING,
    PLAIN_TEXT,
    SOME_CHOICE
};

struct translator {
    struct samp_span rest;
    struct samp_buffer *out;
    struct cost cost;
    enum prefix prefix;
    unsigned depth;
    bool ignores_case, is_quoting, is_malformed;
};

/* Each has the first and last characters of its ranges in pairs. */
static const struct {
    const char *name, *ranges;
} classes[] = {
    {"\\d", "09"},           {"\\s", "\t\n\f\r  "},     {"\\w", "09AZaz__"},
    {"[:alnum:]", "09AZaz"}, {"[:alpha:]", "AZaz"},     {"[:blank:]", "\t\t  "},
    {"[:digit:]", "09"},     {"[:graph:]", "!~"},       {"[:lower:]", "az"},
    {"[:print:]", " ~"},     {"[:punct:]", "!/:@[`{~"}, {"[:space:]", "\t\r  "},
    {"[:upper:]", "AZ"},     {"[:word:]", "09AZaz__"},  {"[:xdigit:]", "09AFaf"}};

static bool skip(struct translator *t, const char *text)
{
    return samp_span_skip(&t->rest, text);
}

static bool next_is_one_of(const struct translator *t, const char *characters)
{
    return t->rest.size && t->rest.at[0] && strchr(characters, t->rest.at[0]);
}

static void count_choice(struct translator *t)
{
    t->cost.choices++;
    t->cost.doublings += t->prefix == SOME_CHOICE;
    t->prefix = SOME_CHOICE;
}

static uint8_t take_byte(struct translator *t)
{
    uint8_t byte = (uint8_t)samp_span_char(t->rest, 0);

    t->is_malformed |= !byte;
    t->rest = samp_span_from(t->rest, 1);
    return byte;
}

/* A byte that stands for itself, or an escape that stands for an ASCII character. */
static uint8_t take_literal(struct translator *t)
{
    static const char letters[] = "afnrtv";
    uint64_t code = 0;

    if (t->is_quoting || !skip(t, "\\"))
        return take_byte(t);
    if (skip(t, "x")) {
        samp_span_is_number(samp_span_head(t->rest, 2), 16, &code);
        t->is_malformed |= samp_digit_value(samp_span_char(t->rest, 1)) >= 16;
        t->rest = samp_span_from(t->rest, 2);
    } else if (next_is_one_of(t, letters)) {
        code = (uint8_t) "\a\f\n\r\t\v"[strchr(letters, take_byte(t)) - letters];
    } else {
        code = take_byte(t);
        t->is_malformed |= samp_digit_value((char)code) < 36;
    }
    t->is_malformed |= !code || code >= ASCII;
    return (uint8_t)code;
}

static void add_range(struct translator *t, struct character_set *set, int first,
                      int last)
{
    t->is_malformed |= first > last || last >= ASCII;
    for (int c = first; c <= last && c < ASCII; c++) {
        set->has[c] = true;
        if (t->ignores_case && samp_lower((char)c) >= 'a' && samp_lower((char)c) <= 'z')
            set->has[c ^ ('a' - 'A')] = true;
    }
}

static void add_set(struct character_set *set, const struct character_set *more,
                    bool is_negated)
{
    for (int c = 0; c < ASCII; c++)
        set->has[c] |= more->has[c] != is_negated;
    set->has_others |= more->has_others != is_negated;
}

/* Such as \d or its opposite \D, and between brackets also [:digit:]. */
static bool take_named_class(struct translator *t, struct character_set *set)
{
    for (size_t i = 0; i < SAMP_COUNT(classes); i++) {
        const char *name = classes[i].name;
        const char opposite[] = {'\\', (char)(name[1] - 'a' + 'A'), '\0'};
        bool is_negated = name[0] == '\\' && skip(t, opposite);
        struct character_set named = {0};

        if (!is_negated && !skip(t, name))
            continue;
        for (const char *range = classes[i].ranges; *range; range += 2)
            add_range(t, &named, range[0], range[1]);
        add_set(set, &named, is_negated);
        return true;
    }
    return false;
}

/* What follows a "[". */
static void take_brackets(struct translator *t, struct character_set *set)
{
    bool is_negated = skip(t, "^");
    struct character_set listed = {0};

    do {
        if (take_named_class(t, &listed))
            continue;
        t->is_malformed |= samp_span_starts(t->rest, "[:");
        int first = take_literal(t);
        bool is_range = !samp_span_starts(t->rest, "-]") && skip(t, "-");
        add_range(t, &listed, first, is_range ? take_literal(t) : first);
    } while (!t->is_malformed && !skip(t, "]"));
    add_set(set, &listed, is_negated);
}

/* POSIX's brackets have no escapes: "]" must come first, "-" last and "^" not first.
 * A character beyond ASCII is a lead byte of UTF-8 and its continuation bytes. */
static void write_set(struct samp_buffer *out, const struct character_set *set)
{
    samp_buffer_text(out, set->has_others ? "([" : "[");
    size_t start = out->count;
    samp_buffer_text(out, set->has[']'] ? "]" : "");
    for (int c = 1; c < ASCII; c++)
        if (set->has[c] && !strchr("]^-", c))
            samp_buffer_char(out, (char)c);
    samp_buffer_text(out, set->has_others ? "\xC0-\xFF" : "");
    if (set->has['^'])
        samp_buffer_text(out, out->count > start ? "^" : "[.^.]");
    samp_buffer_text(out, set->has['-'] ? "-]" : "]");
    samp_buffer_text(out, set->has_others ? "[\x80-\xBF]*)" : "");
}

static bool translate_class(struct translator *t)
{
    struct character_set set = {0};

    if (skip(t, "."))
        add_set(&set, &(struct character_set){.has['\n'] = true}, true);
    else if (skip(t, "["))
        take_brackets(t, &set);
    else if (!take_named_class(t, &set))
        return false;
    write_set(t->out, &set);
    count_choice(t);
    return true;
}

static void translate_literal(struct translator *t)
{
    uint8_t byte = take_literal(t);
    char lower = samp_lower((char)byte);

    if (byte >= ASCII) {
        /* In a group, so that a repetition takes the whole character. */
        samp_buffer_printf(t->out, "(%c", byte);
        while ((samp_span_char(t->rest, 0) & 0xC0) == 0x80) {
            samp_buffer_char(t->out, (char)take_byte(t));
            t->cost.items++;
        }
        samp_buffer_char(t->out, ')');
        t->is_malformed |= t->ignores_case;
    } else if (t->ignores_case && lower >= 'a' && lower <= 'z') {
        samp_buffer_printf(t->out, "[%c%c]", lower, lower - 'a' + 'A');
    } else {
        samp_buffer_text(t->out, strchr(".[\\()*+?{|^$", byte) ? "\\" : "");
        samp_buffer_char(t->out, (char)byte);
    }
    t->prefix = SAMP_MAX(t->prefix, PLAIN_TEXT);
    t->is_quoting = t->is_quoting && !skip(t, "\\E");
}

/* An anchor at the edge of the whole pattern says nothing new, and is left out. */
static bool translate_anchor(struct translator *t)
{
    const char *anchor = skip(t, "^") || skip(t, "\\A")   ? "^"
                         : skip(t, "$") || skip(t, "\\z") ? "$"
                                                          : NULL;

#ifdef __GLIBC__ /* POSIX has no word boundaries. */
    if (!anchor)
        anchor = skip(t, "\\b") ? "\\b" : skip(t, "\\B") ? "\\B" : NULL;
#endif
    if (!anchor)
        return false;
    bool is_first = *anchor == '^' && t->prefix == NOTHING;
    bool is_last = *anchor == '$' && (!t->rest.size || next_is_one_of(t, "|"));
    if (t->depth || !(is_first || is_last)) {
        samp_buffer_text(t->out, anchor);
        count_choice(t);
    }
    return true;
}

// NOLINTBEGIN(misc-no-recursion): SAMP_MAX_PATTERN_DEPTH bounds it
static void translate_alternatives(struct translator *t);

/* What follows a "(". */
static void translate_group(struct translator *t)
{
    bool ignored_case = t->ignores_case;

    if (skip(t, "?P<") ||
        (samp_is_word_char(samp_span_char(t->rest, 2)) && skip(t, "?<")))
        samp_span_until(&t->rest, '>');
    else if (skip(t, "?i:"))
        t->ignores_case = true;
    else
        skip(t, "?:");
    samp_buffer_char(t->out, '(');
    t->cost.items++; /* for the closing parenthesis */
    t->is_malformed |= ++t->depth > SAMP_MAX_PATTERN_DEPTH;
    translate_alternatives(t);
    t->depth--;
    t->is_malformed |= !skip(t, ")");
    samp_buffer_char(t->out, ')');
    t->ignores_case = ignored_case;
}

/* Takes {n}, {n,} or {n,m}. Any other brace stands for itself. */
static bool take_counts(struct samp_span *text, double *copies, bool *is_endless)
{
    struct samp_span rest = *text;
    uint64_t least;
    uint64_t most = 0;

    if (!samp_span_skip(&rest, "{") || !samp_span_number(&rest, 10, &least))
        return false;
    *is_endless = samp_span_skip(&rest, ",") && !samp_span_number(&rest, 10, &most);
    if (!samp_span_skip(&rest, "}"))
        return false;
    *copies = fmax((double)SAMP_MAX(least, most) + *is_endless, 1);
    *text = rest;
    return true;
}

/* Copies any repetition of the item that was read since the cost was `before`. */
static void translate_repetition(struct translator *t, struct cost before)
{
    struct samp_span repetition = t->rest;
    double items = t->cost.items - before.items;
    double choices = t->cost.choices - before.choices;
    double copies = next_is_one_of(t, "+") ? 2 : 1; /* regcomp() makes xx* of x+ */
    bool is_endless = next_is_one_of(t, "*+");
    bool is_counted = !next_is_one_of(t, "*+?");

    if (!is_counted)
        take_byte(t);
    else if (!take_counts(&t->rest, &copies, &is_endless))
        return;
    samp_buffer_add(t->out, repetition.at, repetition.size - t->rest.size);
    skip(t, "?"); /* a lazy repetition matches the same whole texts */
    t->is_malformed |=
        next_is_one_of(t, "{") && samp_is_digit(samp_span_char(t->rest, 1));

    t->cost.items += items * (copies - 1);
    if (is_counted) {
        t->cost.choices += choices * (copies - 1);
        t->cost.doublings += choices * (copies - 1);
    }
    /* Loops of different lengths, as in (aa)*|(aaa)*, multiply the states. */
    if (is_endless)
        t->cost.doublings += log2(items);
    /* A repeated class, as in .*, is one choice and not two. */
    if (items > 1 || choices == 0)
        count_choice(t);
}

static void translate_item(struct translator *t)
{
    struct cost before = t->cost;

    t->cost.items++;
    if (t->is_quoting) {
        translate_literal(t);
    } else if (skip(t, "(?i)")) {
        t->ignores_case = true;
        return;
    } else if (skip(t, "\\Q")) {
        t->is_quoting = !skip(t, "\\E");
        return;
    } else if (translate_anchor(t)) {
        return;
    } else if (skip(t, "(")) {
        translate_group(t);
    } else if (!translate_class(t)) {
        t->is_malformed |= next_is_one_of(t, "*+?");
        translate_literal(t);
    }
    if (!t->is_quoting)
        translate_repetition(t, before);
}

/* An option at the very start, as in "(base::)?Lock.*", only spells two alternatives. */
static void translate_sequence(struct translator *t)
{
    while (t->rest.size && !t->is_malformed && t->cost.items <= SAMP_MAX_PATTERN_ITEMS &&
           (t->is_quoting || !next_is_one_of(t, "|)"))) {
        bool is_first = t->prefix == NOTHING;
        double choices = t->cost.choices;

        translate_item(t);
        if (is_first && t->cost.choices == choices + 1 &&
            samp_span_ends_nocase(samp_buffer_contents(t->out), ")?") &&
            !samp_span_ends_nocase(samp_buffer_contents(t->out), "*)?"))
            t->prefix = PLAIN_TEXT;
    }
}

static void translate_alternatives(struct translator *t)
{
    enum prefix before = t->prefix;
    bool has_several = false;

    translate_sequence(t);
    while (!t->is_malformed && skip(t, "|")) {
        enum prefix after_others = t->prefix;

        has_several = true;
        t->cost.items++;
        t->prefix = before;
        samp_buffer_char(t->out, '|');
        translate_sequence(t);
        t->prefix = SAMP_MAX(t->prefix, after_others);
    }
    if (has_several && t->depth)
        count_choice(t);
}
// NOLINTEND(misc-no-recursion)

samp_status samp_re2_to_posix(struct samp_span pattern, struct samp_buffer *posix)
{
    struct translator t = {.rest = pattern, .out = posix};

    samp_buffer_text(posix, "^(");
    translate_alternatives(&t);
    samp_buffer_text(posix, ")$");
    if (posix->failed)
        return SAMP_E_MEMORY;
    if (t.cost.items > SAMP_MAX_PATTERN_ITEMS ||
        t.cost.items * exp2(t.cost.doublings) > SAMP_MAX_PATTERN_STATES)
        return SAMP_E_LIMIT;
    return t.is_malformed || t.rest.size ? SAMP_E_FORMAT : SAMP_OK;
}
