/* Searching and consuming bounded text. */
#include "base/span.h"

#include <math.h>

unsigned samp_digit_value(char c)
{
    char letter = samp_lower(c);

    if (samp_is_digit(c))
        return (unsigned)(c - '0');
    return letter >= 'a' && letter <= 'z' ? (unsigned)(letter - 'a') + 10 : 36;
}

bool samp_span_equal(struct samp_span a, struct samp_span b)
{
    return a.size == b.size && memcmp(a.at, b.at, a.size) == 0;
}

bool samp_span_equal_nocase(struct samp_span a, struct samp_span b)
{
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (samp_lower(a.at[i]) != samp_lower(b.at[i]))
            return false;
    return true;
}

bool samp_span_is(struct samp_span s, const char *text)
{
    return samp_span_equal(s, samp_span_of(text));
}

bool samp_span_starts(struct samp_span s, const char *prefix)
{
    return samp_span_is(samp_span_head(s, strlen(prefix)), prefix);
}

bool samp_span_ends_nocase(struct samp_span s, const char *suffix)
{
    struct samp_span wanted = samp_span_of(suffix);

    return s.size >= wanted.size &&
           samp_span_equal_nocase(samp_span_from(s, s.size - wanted.size), wanted);
}

size_t samp_span_find(struct samp_span s, const char *text)
{
    for (size_t i = 0; i < s.size; i++)
        if (s.at[i] == text[0] && samp_span_starts(samp_span_from(s, i), text))
            return i;
    return s.size;
}

size_t samp_span_find_last(struct samp_span s, char c)
{
    for (size_t i = s.size; i > 0; i--)
        if (s.at[i - 1] == c)
            return i - 1;
    return s.size;
}

bool samp_span_has(struct samp_span s, const char *text)
{
    return samp_span_find(s, text) < s.size;
}

bool samp_span_has_nocase(struct samp_span s, const char *text)
{
    struct samp_span wanted = samp_span_of(text);

    for (size_t i = 0; i < s.size; i++)
        if (samp_span_equal_nocase(samp_span_head(samp_span_from(s, i), wanted.size),
                                   wanted))
            return true;
    return false;
}

struct samp_span samp_span_trim(struct samp_span s)
{
    while (samp_is_blank(samp_span_char(s, 0)))
        s = samp_span_from(s, 1);
    while (samp_is_blank(samp_span_char(s, s.size - 1)))
        s.size--;
    return s;
}

bool samp_span_skip(struct samp_span *s, const char *prefix)
{
    if (!samp_span_starts(*s, prefix))
        return false;
    *s = samp_span_from(*s, strlen(prefix));
    return true;
}

bool samp_span_number(struct samp_span *s, unsigned base, uint64_t *value)
{
    size_t used = 0;

    *value = 0;
    for (;; used++) {
        unsigned digit = samp_digit_value(samp_span_char(*s, used));

        if (digit >= base)
            break;
        if (*value >> 56 && *value > (UINT64_MAX - digit) / base)
            return false;
        *value = *value * base + digit;
    }
    *s = samp_span_from(*s, used);
    return used > 0;
}

bool samp_span_is_number(struct samp_span s, unsigned base, uint64_t *value)
{
    return samp_span_number(&s, base, value) && s.size == 0;
}

static int take_digits(struct samp_span *s, double *value)
{
    int count = 0;

    for (; samp_is_digit(samp_span_char(*s, 0)) && count < 100; count++) {
        *value = *value * 10 + (s->at[0] - '0');
        *s = samp_span_from(*s, 1);
    }
    return count;
}

static int take_exponent(struct samp_span *s)
{
    struct samp_span rest = samp_span_from(*s, 1);
    uint64_t size;

    if (samp_lower(samp_span_char(*s, 0)) != 'e')
        return 0;
    bool negative = !samp_span_skip(&rest, "+") && samp_span_skip(&rest, "-");
    if (!samp_span_number(&rest, 10, &size) || size > 100)
        return 0;
    *s = rest;
    return negative ? -(int)size : (int)size;
}

/* strtod would want a NUL, and a decimal comma in some locales. */
bool samp_span_real(struct samp_span *s, double *value)
{
    struct samp_span rest = *s;
    double digits = 0;
    int whole = take_digits(&rest, &digits);
    int fraction = samp_span_skip(&rest, ".") ? take_digits(&rest, &digits) : 0;
    int exponent = take_exponent(&rest) - fraction;
    double scale = exponent ? pow(10, fabs((double)exponent)) : 1;

    *value = exponent < 0 ? digits / scale : digits * scale;
    if (whole + fraction == 0 || *value == HUGE_VAL)
        return false;
    *s = rest;
    return true;
}

struct samp_span samp_span_until(struct samp_span *s, char separator)
{
    const char *end = memchr(s->at, separator, s->size);
    struct samp_span head = samp_span_head(*s, end ? (size_t)(end - s->at) : s->size);

    *s = samp_span_from(*s, head.size + 1);
    return head;
}

struct samp_span samp_span_word(struct samp_span *s)
{
    struct samp_span rest = samp_span_trim(*s);
    size_t size = 0;

    while (size < rest.size && !samp_is_blank(rest.at[size]))
        size++;
    *s = samp_span_from(rest, size);
    return samp_span_head(rest, size);
}

struct samp_span samp_span_last_word(struct samp_span *s)
{
    struct samp_span rest = samp_span_trim(*s);
    size_t start = rest.size;

    while (start > 0 && !samp_is_blank(rest.at[start - 1]))
        start--;
    *s = samp_span_head(rest, start);
    return samp_span_from(rest, start);
}
