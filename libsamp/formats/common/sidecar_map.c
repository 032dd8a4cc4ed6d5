/* Putting a sidecar map beside an output: a new one, or that of the input. */
#include "formats/common/sidecar_map.h"

#include "kprf/remarks.h"
#include "smp/reader.h"
#include "symbols/readers/sidecar_map.h"

#include <inttypes.h>
#include <zlib.h>

/* Whether a new map may be written at `old`'s path. A file whose name differs only in
 * letter case occupies the path too, since the new map would hide it. */
static bool is_free(const struct samp_sidecar_map *old, enum samp_map_owner owner,
                    const char *output)
{
    if (samp_span_equal_nocase(samp_span_of(old->own_path), samp_span_of(output)))
        return false;
    if (old->is_there)
        return old->of_data_set == (owner == SAMP_MAP_OF_DATA_SET);
    return !old->taken && samp_sys_kind(old->own_path) == SAMP_FILE_NONE;
}

/* Stores where the map of `output` goes, or NULL if a data set has to do without. */
static samp_status choose_path(struct samp_folders *folders, const char *output,
                               enum samp_map_owner owner, const char **path,
                               samp_error *err)
{
    /* The job's options are not used here: they would register the old map as an input,
     * which the job may then not replace. */
    const samp_options *defaults = samp_options_or_default(NULL);
    bool of_data_set = owner == SAMP_MAP_OF_DATA_SET;
    struct samp_sidecar_map old;

    SAMP_TRY(samp_sidecar_map_examine(folders, output, SAMP_SIDECAR_BY_STEM, defaults,
                                      &old, err));
    if (!is_free(&old, owner, output) && (of_data_set || old.of_data_set))
        SAMP_TRY(samp_sidecar_map_examine(folders, output, SAMP_SIDECAR_BY_FULL_NAME,
                                          defaults, &old, err));
    *path = old.taken ? old.taken : old.own_path;
    if (is_free(&old, owner, output))
        return SAMP_OK;
    if (of_data_set) {
        *path = NULL;
        return SAMP_OK;
    }
    return samp_blame(
        samp_fail(err, SAMP_E_CONFLICT,
                  "the sample file's names would go here, but this map is not ours "
                  "to replace; choose another output name, or give --no-symbols"),
        *path, err);
}

/* Opens the map beside `output`. Stores NULL if there can be none, or if `original`, the
 * map to be copied, is at that path already. */
static samp_status open_beside(samp_output *output, enum samp_map_owner owner,
                               const char *original, const samp_options *options,
                               samp_output **map, samp_error *err)
{
    const char *beside =
        SAMP_OPTION(options, no_symbols) ? NULL : samp_output_path(output);
    struct samp_folders folders = {0};
    const char *path = NULL;
    samp_status status =
        beside ? choose_path(&folders, beside, owner, &path, err) : SAMP_OK;

    *map = NULL;
    if (status == SAMP_OK && path && !(original && samp_sys_same_file(original, path)))
        status = samp_output_companion(output, path, map, err);
    if (status == SAMP_OK && path)
        samp_note(options, path, "this map has the names; keep it beside the %s",
                  owner == SAMP_MAP_OF_DATA_SET ? "data set" : "sample file");
    else if (status == SAMP_OK)
        samp_note(options, NULL,
                  "no map is written beside this output%s, so the names are dropped",
                  beside ? ", as another file has its name" : "");
    samp_folders_free(&folders);
    return status;
}

samp_status samp_sidecar_map_write(const struct samp_layout *layout,
                                   enum samp_map_owner owner, samp_output *output,
                                   const samp_options *options, uint32_t *stamp,
                                   samp_error *err)
{
    struct samp_buffer text = {0};
    samp_output *map = NULL;
    samp_status status = samp_sidecar_text(layout, &text, err);
    uLong checksum = crc32(0, (const Bytef *)samp_buffer_string(&text), (uInt)text.count);

    /* The stamp is stored as a time stamp. It must not be 0, which means unknown, and is
     * kept small enough for every C library to print as a date. */
    *stamp = (uint32_t)checksum / 4 + 1;
    if (status == SAMP_OK)
        status = open_beside(output, owner, NULL, options, &map, err);
    if (status == SAMP_OK && map) {
        samp_printf(map,
                    SAMP_SIDECAR_MAP_TITLE "\n" SAMP_SIDECAR_MAP_STAMP " %08" PRIx32 "\n",
                    *stamp);
        if (owner == SAMP_MAP_OF_DATA_SET)
            samp_printf(map, SAMP_SIDECAR_MAP_OF_DATA_SET "\n");
        samp_write_buffer(map, &text);
        status = samp_output_status(map, err);
    }
    free(text.at);
    return status;
}

/* Reads a sample file's stamp, which is the time stamp of its first image. Stores 0 if it
 * cannot be read. */
static samp_status stamp_of_sample_file(samp_input *input, uint32_t *stamp,
                                        samp_error *err)
{
    samp_options salvaging = *samp_options_or_default(NULL);
    const samp_block *block = NULL;
    samp_reader *reader;

    salvaging.salvage = true;
    samp_status status = samp_reader_open(input, &salvaging, &reader, err);

    /* A conversion writes MAIN_LOAD, which has the stamp, right after INFO. So two blocks
     * are enough to read. */
    for (int i = 0; i < 2 && status == SAMP_OK; i++)
        status = samp_reader_next(reader, &block, err);
    *stamp = status == SAMP_OK && block->kind == SAMP_MAIN_LOAD
                 ? block->as.load.time_stamp
                 : 0;
    samp_reader_close(reader);
    /* Any other fault is for the job itself to report, or to get past. */
    return status == SAMP_E_MEMORY ? status : SAMP_OK;
}

static samp_status stamp_of_data_set(samp_input *input, uint32_t *stamp, samp_error *err)
{
    samp_kprf *set;

    SAMP_TRY(samp_kprf_read(input, NULL, &set, err));
    *stamp = samp_kprf_read_remarks(set).stamp;
    samp_kprf_free(set);
    return SAMP_OK;
}

/* Opens the input's map, or stores NULL. */
static samp_status open_current(samp_input *input, enum samp_map_owner owner,
                                const samp_options *options, samp_input **map,
                                samp_error *err)
{
    struct samp_folders folders = {.shared = options->folders};
    const char *path = samp_input_path(input);
    struct samp_sidecar_map by_stem;
    struct samp_sidecar_map by_name;
    const char *found = NULL;
    uint32_t stamp = 0;
    samp_status status = samp_sidecar_map_examine(&folders, path, SAMP_SIDECAR_BY_STEM,
                                                  options, &by_stem, err);

    *map = NULL;
    if (status == SAMP_OK)
        status = samp_sidecar_map_examine(&folders, path, SAMP_SIDECAR_BY_FULL_NAME,
                                          options, &by_name, err);
    /* The input is only read again if it has a map at all. */
    if (status == SAMP_OK && (by_stem.is_there || by_name.is_there))
        status = owner == SAMP_MAP_OF_DATA_SET ? stamp_of_data_set(input, &stamp, err)
                                               : stamp_of_sample_file(input, &stamp, err);
    if (status == SAMP_OK)
        status = samp_sidecar_map_find(&folders, path, stamp, options, &found, err);
    if (status == SAMP_OK && found)
        status = samp_input_open(found, map, err);
    samp_folders_free(&folders);
    return status;
}

samp_status samp_sidecar_map_exists(samp_input *input, enum samp_map_owner owner,
                                    const samp_options *options, bool *found,
                                    samp_error *err)
{
    samp_input *map;
    samp_status status = open_current(input, owner, options, &map, err);

    *found = map != NULL;
    samp_input_close(map);
    return status;
}

static samp_status copy_map(samp_input *original, enum samp_map_owner owner,
                            samp_output *output, const samp_options *options,
                            samp_error *err)
{
    struct samp_cursor text;
    samp_output *map;

    SAMP_TRY(open_beside(output, owner, samp_input_path(original), options, &map, err));
    if (!map)
        return SAMP_OK;
    SAMP_TRY(samp_input_start(original, NULL, err));
    SAMP_TRY(samp_input_whole(original, &text, err));
    samp_write(map, text.data, text.size);
    return samp_output_status(map, err);
}

samp_status samp_sidecar_map_copy(samp_input *input, enum samp_map_owner owner,
                                  samp_output *output, const samp_options *options,
                                  samp_error *err)
{
    samp_input *map;
    samp_status status = open_current(input, owner, options, &map, err);

    if (map)
        status = copy_map(map, owner, output, options, err);
    samp_input_close(map);
    return status;
}
