/* Taking apart paths from any machine. */
#include "base/path.h"

struct samp_span samp_base_name(struct samp_span path)
{
    size_t start = path.size;

    while (start > 0 && path.at[start - 1] != '/' && path.at[start - 1] != '\\' &&
           !(start == 2 && path.at[1] == ':'))
        start--;
    return samp_span_from(path, start);
}

struct samp_span samp_stem(struct samp_span path)
{
    struct samp_span name = samp_base_name(path);
    size_t dot = samp_span_find_last(name, '.');

    return dot > 0 ? samp_span_head(name, dot) : name;
}

struct samp_span samp_folder(struct samp_span path)
{
    return samp_span_head(path, path.size - samp_base_name(path).size);
}

struct samp_span samp_without_gz(struct samp_span path)
{
    return samp_span_ends_nocase(path, ".gz") ? samp_span_head(path, path.size - 3)
                                              : path;
}

struct samp_span samp_image_path(const char *recorded)
{
    static const char *const endings[] = {".exe", ".com", ".exp", ".dll", ".nlm", ".rex"};
    struct samp_span path = samp_span_of(recorded);

    /* Folders have blanks too, so only one that follows a program's extension counts. */
    for (size_t i = 0; i < path.size; i++)
        for (size_t k = 0; path.at[i] == ' ' && k < sizeof endings / sizeof *endings; k++)
            if (samp_span_ends_nocase(samp_span_head(path, i), endings[k]))
                return samp_span_head(path, i);
    return path;
}
