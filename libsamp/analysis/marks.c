/* Looking through a profile's marks. */
#include "analysis/marks.h"

enum {
    MOST_LISTED = 100
};

size_t samp_marks_find(const samp_profile *p, const char *text, size_t first, size_t end,
                       bool in_part)
{
    size_t i = first;

    while (i < end && !samp_mark_matches(&p->marks.at[i], text, in_part))
        i++;
    return i;
}

uint32_t *samp_marks_count(const samp_profile *p)
{
    uint32_t *counts = samp_zeroed(p->shared.strings.items.count, sizeof *counts);

    for (size_t i = 0; counts && i < p->marks.count; i++)
        counts[samp_string_id(p->marks.at[i].text)]++;
    return counts;
}

size_t samp_marks_list(const samp_profile *p, struct samp_buffer *list)
{
    struct samp_pool listed = {0};
    size_t textless = 0;
    char count[64];

    for (size_t i = 0; i < p->marks.count; i++) {
        const char *mark = p->marks.at[i].text;
        size_t known = listed.items.count;

        textless += !*mark;
        if (*mark && known < MOST_LISTED &&
            samp_pool_add(&listed, mark, strlen(mark)) == known)
            samp_buffer_list(list, mark);
    }
    snprintf(count, sizeof count, "%zu without text, as wsamprsi leaves them", textless);
    if (textless)
        samp_buffer_list(list, count);
    list->failed |= listed.failed;
    samp_pool_free(&listed);
    return textless;
}
