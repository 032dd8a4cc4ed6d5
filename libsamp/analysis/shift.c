/* Matching the lines of two builds whose source has shifted. Both versions of the source
 * are seldom at hand, so lines are matched by where their functions start and end. */
#include "analysis/shift.h"

#include "base/path.h"

#include <inttypes.h>

struct extent {
    const char *file; /* NULL if it has no lines */
    uint32_t first, last;
    bool is_whole; /* from the symbols, and not only as far as there were samples */
};

static void widen(struct extent *e, const char *file, uint32_t line)
{
    if (line && !e->file)
        *e = (struct extent){file, line, line, e->is_whole};
    if (line && strcmp(file, e->file) == 0) {
        e->first = SAMP_MIN(e->first, line);
        e->last = SAMP_MAX(e->last, line);
    }
}

static struct extent extent_in_symbols(const samp_profile *p, uint32_t function)
{
    const struct samp_function *f = &p->shared.functions.at[function];
    const struct samp_symbols *symbols = &p->shared.images.at[f->image].symbols;
    struct extent e = {.is_whole = true};

    if (!f->is_symbol || !p->has_links || !symbols->tables.count)
        return (struct extent){0};

    uint64_t start = samp_function_link_addr(p, function, f->entry);
    uint64_t limit = samp_symbols_limit(symbols, start);

    for (size_t i = 0; i < symbols->tables.count && !e.file; i++) {
        const struct samp_symtab *table = &symbols->tables.at[i];

        for (size_t k = start ? SAMP_RANK(&table->lines, start - 1) : 0;
             k < table->lines.count && table->lines.at[k].start < limit; k++)
            widen(&e, table->lines.at[k].file, table->lines.at[k].number);
    }
    return e.file ? e : (struct extent){0};
}

/* `extents` is by change. */
static void measure(const samp_profile *p, const uint32_t *of_node,
                    struct extent *extents)
{
    for (size_t i = 0; i < p->stacks.nodes.count; i++) {
        if (of_node[i] == SAMP_NONE || !p->stacks.nodes.at[i].weight)
            continue;

        const struct samp_location *at =
            &p->shared.locations.at[p->stacks.nodes.at[i].item];
        struct extent *e = &extents[of_node[i]];

        if (at->line && !e->file)
            *e = extent_in_symbols(p, at->function);
        if (!e->is_whole)
            widen(e, at->file, at->line);
    }
}

static bool has_shifted(const struct extent *base, const struct extent *now)
{
    if (!base->file || !now->file)
        return false;
    if (base->is_whole && now->is_whole)
        return base->first != now->first || base->last != now->last;
    return base->last < now->first || now->last < base->first;
}

/* The line in the newer build that a location counts for. A shifted function with as many
 * lines as before has only moved. In any other shifted function lines cannot be matched,
 * and the result is 0. */
static uint32_t align(const struct samp_location *at, const struct extent *own,
                      const struct extent *base, const struct extent *now)
{
    if (!at->line || !has_shifted(base, now) || strcmp(at->file, own->file) != 0)
        return at->line;
    if (base->is_whole && now->is_whole &&
        base->last - base->first == now->last - now->first)
        return at->line - own->first + now->first;
    return 0;
}

static uint32_t *align_side(const samp_profile *p, const uint32_t *of_node, int side,
                            const struct extent *base, const struct extent *now)
{
    uint32_t *lines = samp_zeroed(p->shared.locations.count, sizeof *lines);

    for (size_t i = 0; lines && i < p->shared.locations.count; i++)
        lines[i] = p->shared.locations.at[i].line;
    for (size_t i = 0; lines && i < p->stacks.nodes.count; i++) {
        uint32_t change = of_node[i];
        uint32_t location = p->stacks.nodes.at[i].item;

        if (change != SAMP_NONE)
            lines[location] =
                align(&p->shared.locations.at[location],
                      side ? &now[change] : &base[change], &base[change], &now[change]);
    }
    return lines;
}

samp_status samp_align_lines(const struct samp_diff *d,
                             const struct samp_changes *functions,
                             const samp_options *options, struct samp_changes *rows,
                             samp_error *err)
{
    size_t count = functions->list.count;
    struct extent *base = samp_zeroed(2 * count, sizeof *base);
    size_t shifted = 0;
    size_t example = 0;

    if (!base)
        return samp_no_memory(err);

    struct extent *now = base + count;

    measure(d->profiles[0], functions->of_node[0], base);
    measure(d->profiles[1], functions->of_node[1], now);
    for (size_t i = 0; i < count; i++)
        if (has_shifted(&base[i], &now[i]) && !shifted++)
            example = i;
    if (shifted)
        samp_note(options, d->profiles[1]->source,
                  "the source has shifted in %zu function%s: %.100s was at lines %" PRIu32
                  "-%" PRIu32 " of %.*s and is at %" PRIu32 "-%" PRIu32
                  "; lines have their present numbers, and a function whose length "
                  "changed is one row",
                  shifted, shifted == 1 ? "" : "s", functions->list.at[example].name,
                  base[example].first, base[example].last,
                  SAMP_SPAN_ARGS(samp_base_name(samp_span_of(base[example].file))),
                  now[example].first, now[example].last);
    for (int side = 0; side < 2; side++)
        rows->lines[side] =
            align_side(d->profiles[side], functions->of_node[side], side, base, now);
    free(base);
    return samp_allocated(rows->lines[0] && rows->lines[1], err);
}
