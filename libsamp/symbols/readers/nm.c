/* Listings by nm, with or without sizes, of one file or several under "PATH:" lines. */
#include "base/input.h"
#include "base/path.h"
#include "symbols/readers/placement.h"
#include "symbols/readers/readers.h"

struct nm_line {
    uint64_t value, size;
    bool is_code;
    struct samp_span name;
};

/* VALUE [SIZE] TYPE NAME */
static bool parse_line(struct samp_span text, struct nm_line *line)
{
    struct samp_span value = samp_span_word(&text);
    struct samp_span type = samp_span_word(&text);

    line->size = 0;
    if (type.size > 1 && samp_span_is_number(type, 16, &line->size))
        type = samp_span_word(&text);
    line->name = samp_span_trim(text);
    /* nm's letters for text, weak and indirect symbols. */
    line->is_code = type.size == 1 && type.at[0] && strchr("TtWwi", type.at[0]);
    return value.size >= 8 && samp_span_is_number(value, 16, &line->value) &&
           type.size == 1 && line->name.size;
}

static bool is_listing(struct samp_span text)
{
    struct nm_line line;

    text = samp_span_head(text, SAMP_HEAD_SIZE);
    if (memchr(text.at, 0, text.size))
        return false;
    while (text.size)
        if (parse_line(samp_span_until(&text, '\n'), &line))
            return true;
    return false;
}

/* The lines for the target; empty if the listing is about other files. */
static struct samp_span find_part(struct samp_symtab *table, struct samp_span text)
{
    struct samp_span wanted = samp_base_name(samp_image_path(table->target->path));
    struct samp_span part = text;
    struct nm_line ignored;
    bool is_open = false;

    for (struct samp_span rest = text; rest.size;) {
        size_t left = rest.size;
        struct samp_span line = samp_span_trim(samp_span_until(&rest, '\n'));

        if (!samp_span_ends_nocase(line, ":") || parse_line(line, &ignored))
            continue;
        line.size--;
        if (!samp_symtab_admits(table, table->parts.count, "listed files"))
            break;
        table->failed |= !SAMP_PUSH(&table->parts, samp_intern(table->strings, line));
        if (is_open)
            part.size -= left;
        is_open = !table->names_its_image &&
                  samp_span_equal_nocase(samp_base_name(line), wanted);
        part = is_open ? rest : part;
        table->names_its_image |= is_open;
    }
    return table->names_its_image || table->parts.count < 2 ? part
                                                            : samp_span_head(text, 0);
}

samp_status samp_read_nm(struct samp_symtab *table, struct samp_cursor file,
                         samp_error *err)
{
    const struct samp_target *target = table->target;
    struct samp_span text = samp_text_in(samp_rest(&file));
    struct samp_placement placement = {0};
    struct nm_line line;

    if (!is_listing(text))
        return SAMP_E_FORMAT;
    struct samp_span part = find_part(table, text);
    if (!*target->path) /* the caller only wants to know what is listed */
        part = text;
    if (!part.size || !samp_can_place(target))
        return samp_fail(err, SAMP_E_NO_DATA, "this listing is not about %s",
                         target->path);
    for (struct samp_span rest = part; rest.size;)
        if (parse_line(samp_span_until(&rest, '\n'), &line) && line.is_code)
            samp_measure_function(&placement, line.value, line.size);
    samp_place_code(&placement, table);
    while (part.size && !table->failed)
        if (parse_line(samp_span_until(&part, '\n'), &line) && line.is_code)
            samp_place_function(&placement, table, line.value, line.size, line.name);
    return SAMP_OK;
}
