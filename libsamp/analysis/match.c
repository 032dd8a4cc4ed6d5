/* Patterns. They are globs, since C++ names are full of what regular expressions take
 * for syntax. */
#include "analysis/match.h"

#include "analysis/groups.h"

bool samp_glob(struct samp_span pattern, struct samp_span text, bool ignore_case)
{
    size_t p = 0;
    size_t after_star = 0; /* where to go on when the latest * takes one byte more */
    size_t star_end = 0;

    for (size_t t = 0; t < text.size;) {
        char wanted = samp_span_char(pattern, p);

        if (wanted == '*') {
            after_star = ++p;
            star_end = t;
        } else if (wanted == '?' || wanted == text.at[t] ||
                   (ignore_case && samp_lower(wanted) == samp_lower(text.at[t]))) {
            p++;
            t++;
        } else if (after_star) {
            p = after_star;
            t = ++star_end;
        } else {
            return false;
        }
    }
    while (samp_span_char(pattern, p) == '*')
        p++;
    return p == pattern.size;
}

static bool matches_name(struct samp_span pattern, const struct samp_function *f,
                         enum samp_closeness how)
{
    struct samp_span name = samp_span_of(f->name);

    if (how == SAMP_IN_PART)
        return samp_glob(pattern, name, true);
    if (how == SAMP_EXACTLY)
        return samp_span_equal(pattern, name) || samp_span_is(pattern, f->raw_name);
    /* An overload also goes by its name without parameters. */
    return samp_glob(pattern, name, false) ||
           samp_glob(pattern, samp_span_head(name, samp_span_find(name, "(")), false);
}

bool samp_function_matches(struct samp_span pattern, const struct samp_function *f,
                           enum samp_closeness how)
{
    struct samp_span rest = pattern;
    struct samp_span module = samp_span_until(&rest, ':');

    return matches_name(pattern, f, how) ||
           (how != SAMP_IN_PART && rest.size &&
            samp_span_equal_nocase(module, samp_span_of(f->module)) &&
            matches_name(rest, f, how));
}

static bool choose(const samp_profile *p, const struct samp_groups *groups,
                   struct samp_span pattern, enum samp_closeness how, bool *chosen)
{
    bool any = false;

    for (size_t i = 0; i < groups->list.count; i++) {
        const struct samp_group *group = &groups->list.at[i];
        uint32_t function = p->shared.locations.at[group->location].function;

        if ((group->total || group->self ||
             (samp_has_calls(p) && p->measured.calls.at[function].calls)) &&
            samp_function_matches(pattern, &p->shared.functions.at[function], how))
            any = chosen[function] = true;
    }
    return any;
}

static bool choose_unsampled(const struct samp_fallback *fallback,
                             struct samp_span pattern, enum samp_closeness how)
{
    return fallback && fallback->choose(fallback->context, pattern, how);
}

samp_status samp_match_functions(const samp_profile *p, const char *pattern,
                                 const struct samp_fallback *fallback, bool *chosen,
                                 bool *any, samp_error *err)
{
    struct samp_groups groups = {0};
    struct samp_buffer loose = {0};
    struct samp_span rest = samp_span_of(pattern);
    samp_status status = samp_groups_make(p, SAMP_BY_FUNCTION, &groups, err);

    /* The whole pattern is first tried as an exact name, since a name such as operator*
     * may itself hold * or |. */
    *any = status == SAMP_OK && (choose(p, &groups, rest, SAMP_EXACTLY, chosen) ||
                                 choose_unsampled(fallback, rest, SAMP_EXACTLY));
    for (bool is_name = *any; status == SAMP_OK && !is_name && rest.size;) {
        struct samp_span alternative = samp_span_until(&rest, '|');

        samp_buffer_cut(&loose, 0);
        samp_buffer_printf(&loose, "*%.*s*", SAMP_SPAN_ARGS(alternative));
        status = samp_allocated(!loose.failed, err);
        *any |= alternative.size &&
                (choose(p, &groups, alternative, SAMP_AS_GLOB, chosen) ||
                 choose_unsampled(fallback, alternative, SAMP_AS_GLOB) ||
                 choose(p, &groups, samp_buffer_contents(&loose), SAMP_IN_PART, chosen));
    }
    free(loose.at);
    samp_groups_free(&groups);
    return status;
}

samp_status samp_fail_no_function(const samp_profile *p, const char *pattern,
                                  samp_error *err)
{
    struct samp_groups groups = {0};
    struct samp_buffer list = {0};
    samp_status status = samp_groups_make(p, SAMP_BY_FUNCTION, &groups, err);

    if (status == SAMP_OK)
        samp_groups_sort(&groups);
    for (size_t i = 0; status == SAMP_OK && i < groups.list.count; i++)
        if (groups.list.at[i].total)
            samp_buffer_list(&list,
                             samp_function_at(p, groups.list.at[i].location)->name);
    if (status == SAMP_OK)
        status =
            list.failed
                ? samp_no_memory(err)
                : samp_fail(err, SAMP_E_NO_DATA,
                            "no function with samples matches '%.100s'; there are: %s",
                            pattern, list.count ? list.at : "none");
    free(list.at);
    samp_groups_free(&groups);
    return status;
}

samp_status samp_choose_subjects(const samp_profile *p, const char *pattern,
                                 const struct samp_fallback *fallback, bool **chosen,
                                 samp_error *err)
{
    bool any;

    if (!pattern)
        return samp_fail(err, SAMP_E_USAGE, "this report needs the option \"function\"");
    if (!(*chosen = samp_zeroed(p->shared.functions.count, sizeof **chosen)))
        return samp_no_memory(err);
    SAMP_TRY(samp_match_functions(p, pattern, fallback, *chosen, &any, err));
    return any ? SAMP_OK : samp_fail_no_function(p, pattern, err);
}
