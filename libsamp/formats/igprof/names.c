/* The look-alikes are Unicode's full-width forms. */
#include "formats/igprof/igprof.h"

static const struct {
    char plain;
    const char *disguise;
} look_alikes[] = {{'(', "\xEF\xBC\x88"},
                   {')', "\xEF\xBC\x89"},
                   {'"', "\xEF\xBC\x82"},
                   {'\'', "\xEF\xBC\x87"},
                   {'@', "\xEF\xBC\xA0"}};

/* igprof-analyse takes @?... for an unnamed frame, and ...'2 for recursion. */
static bool is_trouble(const char *name, size_t index, bool has_closer)
{
    const char *next = name + index + 1;

    switch (name[index]) {
    case '(':
        return has_closer;
    case '@':
        return index == 0 && *next == '?';
    case '\'':
        return *next && !next[strspn(next, "0123456789")];
    default:
        return name[index] == ')' || name[index] == '"';
    }
}

static void add_disguise(struct samp_buffer *text, char plain)
{
    for (size_t i = 0; i < SAMP_COUNT(look_alikes); i++)
        if (look_alikes[i].plain == plain)
            samp_buffer_text(text, look_alikes[i].disguise);
}

const char *samp_igprof_disguise(struct samp_pool *strings, const char *name)
{
    bool has_closer = strchr(name, ')');
    struct samp_buffer text = {0};

    for (size_t i = 0; name[i]; i++) {
        if (is_trouble(name, i, has_closer))
            add_disguise(&text, name[i]);
        else
            samp_buffer_char(&text, name[i]);
    }
    name = samp_intern_buffer(strings, &text);
    free(text.at);
    return name;
}

/* Takes a look-alike, or else one byte. */
static char take_plain(struct samp_span *text)
{
    char first = text->at[0];

    for (size_t i = 0; first == '\xEF' && i < SAMP_COUNT(look_alikes); i++)
        if (samp_span_skip(text, look_alikes[i].disguise))
            return look_alikes[i].plain;
    *text = samp_span_from(*text, 1);
    return first;
}

void samp_igprof_reveal(struct samp_buffer *out, struct samp_span text)
{
    while (text.size)
        samp_buffer_char(out, take_plain(&text));
}

bool samp_igprof_take_runs(struct samp_span *program, struct samp_run_count *count,
                           struct samp_span *ids)
{
    size_t end = samp_span_find_last(*program, '#') - 1;
    struct samp_span remark = samp_span_from(*program, end);

    if (!samp_span_skip(&remark, SAMP_IGPROF_REMARK) ||
        !samp_run_remark_read(remark, count, ids))
        return false;
    program->size = end;
    return true;
}
