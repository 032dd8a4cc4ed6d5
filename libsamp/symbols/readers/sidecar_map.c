/* Finding and reading a sidecar map. */
#include "symbols/readers/sidecar_map.h"

#include "base/input.h"
#include "base/path.h"

enum {
    HEAD_SIZE = 256 /* within which the lines above the first image stand */
};

struct sidecar_reader {
    struct samp_symtab *table;
    const char *image; /* the part that is wanted */
    bool in_part;
    uint32_t module;
    const char *lines_file; /* inside a block of line numbers, else NULL */
};

/* False if the text is no sidecar map. */
static bool read_stamp(struct samp_span text, uint32_t *stamp)
{
    uint64_t number;

    if (!samp_is_text_with(text, SAMP_SIDECAR_MAP_TITLE))
        return false;
    text = samp_span_from(text, samp_span_find(text, SAMP_SIDECAR_MAP_STAMP));
    samp_span_skip(&text, SAMP_SIDECAR_MAP_STAMP);
    text = samp_span_trim(text);
    *stamp = samp_span_number(&text, 16, &number) ? (uint32_t)number : 0;
    return true;
}

samp_status samp_sidecar_map_examine(struct samp_folders *folders, const char *path,
                                     enum samp_sidecar_name name,
                                     const samp_options *options,
                                     struct samp_sidecar_map *map, samp_error *err)
{
    struct samp_cursor head;
    samp_input *input;

    *map = (struct samp_sidecar_map){0};
    if (SAMP_OPTION(options, no_symbols) || !path)
        return SAMP_OK;
    struct samp_span folder = samp_folder(samp_span_of(path));
    struct samp_span plain = samp_without_gz(samp_span_of(path));
    struct samp_span stem =
        name == SAMP_SIDECAR_BY_STEM ? samp_stem(plain) : samp_base_name(plain);
    map->own_path = samp_intern_printf(&folders->strings, "%.*s%.*s.map",
                                       SAMP_SPAN_ARGS(folder), SAMP_SPAN_ARGS(stem));
    map->taken = samp_folders_find(
        folders, folder, samp_span_from(samp_span_of(map->own_path), folder.size));
    SAMP_TRY(samp_allocated(!folders->strings.failed, err));
    if (!map->taken)
        return SAMP_OK;
    SAMP_TRY(samp_input_open(map->taken, &input, err));
    samp_status status = samp_input_start(input, options, err);
    if (status == SAMP_OK)
        status = samp_input_peek_lenient(input, HEAD_SIZE, &head, err);
    struct samp_span text = status == SAMP_OK ? samp_rest(&head) : samp_span_of("");
    map->is_there = read_stamp(text, &map->stamp);
    map->of_data_set =
        map->is_there && samp_span_has(text, "\n" SAMP_SIDECAR_MAP_OF_DATA_SET);
    samp_input_close(input);
    return status == SAMP_E_MEMORY ? status : SAMP_OK;
}

samp_status samp_sidecar_map_find(struct samp_folders *folders, const char *path,
                                  uint32_t stamp, const samp_options *options,
                                  const char **found, samp_error *err)
{
    *found = NULL;
    for (enum samp_sidecar_name name = SAMP_SIDECAR_BY_STEM;
         stamp && !*found && name <= SAMP_SIDECAR_BY_FULL_NAME; name++) {
        struct samp_sidecar_map map;

        SAMP_TRY(samp_sidecar_map_examine(folders, path, name, options, &map, err));
        if (map.is_there && map.stamp == stamp)
            *found = map.taken;
    }
    return SAMP_OK;
}

/* ssss:oooooooo, with an h after each number among the line numbers. */
static bool parse_address(struct samp_span word, uint64_t *link_addr)
{
    uint64_t segment;
    uint64_t offset;

    if (!samp_span_number(&word, 16, &segment) ||
        !(samp_span_skip(&word, ":") || samp_span_skip(&word, "h:")) ||
        !samp_span_number(&word, 16, &offset))
        return false;
    *link_addr = samp_segment_link_addr((uint16_t)segment, (uint32_t)offset);
    return true;
}

/* The name is a module's, and not that of a file. */
static void read_module(struct sidecar_reader *r, struct samp_span name)
{
    struct samp_symtab *table = r->table;

    r->module = samp_symtab_module(table, name);
    if (r->module == SAMP_NONE)
        return;
    struct samp_module *module = &table->modules.at[r->module];
    *module = (struct samp_module){.name = module->file,
                                   .file = samp_intern_text(table->strings, "")};
}

/* A line number, a function or a segment. */
static void read_row(struct sidecar_reader *r, struct samp_span line)
{
    struct samp_span first = samp_span_word(&line);
    uint64_t link_addr;
    uint64_t number;

    if (r->lines_file) {
        if (samp_span_is_number(first, 10, &number) &&
            parse_address(samp_span_word(&line), &link_addr))
            samp_symtab_line(r->table, link_addr, SAMP_NONE, r->lines_file,
                             (uint32_t)number);
    } else if (parse_address(first, &link_addr)) {
        samp_symtab_symbol(r->table, link_addr, 0, r->module, samp_span_trim(line),
                           SAMP_SPELT_VERBATIM);
    } else if (samp_span_is_number(samp_span_last_word(&line), 16, &number) &&
               parse_address(samp_span_last_word(&line), &link_addr)) {
        samp_symtab_range(r->table, link_addr, number, SAMP_NONE, false);
    }
}

static void read_line(struct sidecar_reader *r, struct samp_span line)
{
    if (samp_span_skip(&line, "Executable Image:")) {
        r->in_part =
            samp_span_equal(samp_span_trim(line), samp_span_trim(samp_span_of(r->image)));
        r->table->names_its_image |= r->in_part;
        r->lines_file = NULL;
    } else if (!r->in_part) {
        return;
    } else if (samp_span_skip(&line, "Module: profile(")) {
        read_module(r, samp_span_head(line, samp_span_find_last(line, ')')));
    } else if (samp_span_skip(&line, "Line numbers for")) {
        r->lines_file = samp_intern_escaped(r->table->strings, samp_span_trim(line));
    } else {
        read_row(r, line);
    }
}

samp_status samp_read_sidecar_map(struct samp_symtab *table, struct samp_cursor file,
                                  samp_error *err)
{
    struct samp_span text = samp_text_in(samp_rest(&file));
    struct sidecar_reader r = {.table = table, .module = SAMP_NONE};
    uint32_t stamp;

    if (!read_stamp(text, &stamp))
        return SAMP_E_FORMAT;
    r.image = samp_intern_escaped(table->strings, samp_span_of(table->target->path));
    while (text.size && !table->failed)
        read_line(&r, samp_span_trim(samp_span_until(&text, '\n')));
    if (!table->names_its_image || stamp != table->target->time_stamp)
        return samp_fail(err, SAMP_E_NO_DATA, "this map was written for another profile");
    table->is_foreign = true;
    return SAMP_OK;
}
