/* Learning what the runs hold, before anything is written. */
#include "smp/merge/merge.h"

#include "base/limits.h"

static uint64_t section_key(uint32_t image, samp_address map)
{
    return (uint64_t)image << 48 | samp_pack_address(map);
}

struct samp_merged_section *samp_merged_section(const struct samp_merge *m,
                                                const struct samp_merge_input *in,
                                                const struct samp_mapped_address *mapped)
{
    if (mapped->image->index >= in->images.count)
        return NULL;
    uint32_t image = in->images.at[mapped->image->index];
    uint32_t section = samp_hash_get(
        &m->sections, section_key(image, mapped->image->pairs.at[mapped->pair].map));
    return section == SAMP_NONE ? NULL : &m->images.at[image].sections.at[section];
}

static samp_status add_sections(struct samp_merge *m, struct samp_merge_input *in,
                                uint32_t index, const struct samp_loaded *loaded,
                                samp_error *err)
{
    struct samp_merged_image *image = &m->images.at[index];

    if (!image->sections.count)
        image->addressing = loaded->addressing;
    if (loaded->pairs.count && image->addressing != loaded->addressing)
        return samp_fail(err, SAMP_E_CONFLICT, "%s is another kind of program than in %s",
                         loaded->image.path, image->source);
    for (size_t i = 0; i < loaded->pairs.count; i++) {
        struct samp_merged_section fresh = {loaded->pairs.at[i], 1};
        uint64_t key = section_key(index, fresh.pair.map);
        uint32_t known = samp_hash_get(&m->sections, key);

        in->section_count++;
        if (known != SAMP_NONE) {
            in->differs |= samp_pack_address(image->sections.at[known].pair.actual) !=
                           samp_pack_address(fresh.pair.actual);
            continue;
        }
        m->may_collide |= in != m->inputs;
        SAMP_TRY(samp_check_count(++m->section_count, SAMP_MAX_MAPPINGS, "address pairs",
                                  err));
        if (!samp_hash_put(&m->sections, key, (uint32_t)image->sections.count) ||
            !SAMP_PUSH(&image->sections, fresh))
            return samp_no_memory(err);
    }
    return SAMP_OK;
}

static samp_status add_image(struct samp_merge *m, struct samp_merge_input *in,
                             const struct samp_loaded *loaded, samp_error *err)
{
    const samp_image *own = &loaded->image;
    const char *source = samp_input_name(in->input);
    struct samp_build build = {own->path, own->time_stamp, own->checksum, in->input,
                               (size_t)(in - m->inputs)};
    uint32_t index;

    SAMP_TRY(samp_builds_find(&m->builds, &build, m->options, &index, err));
    SAMP_TRY(samp_check_count(index + 1, SAMP_MAX_MAPPINGS, "images", err));
    if (index == m->images.count) {
        struct samp_merged_image image = {
            .load = {own->time_stamp, own->overlay_table,
                     samp_intern_text(&m->paths, own->path)},
            .has_overlays = samp_pack_address(own->overlay_table) &&
                            loaded->pairs.count && loaded->addressing == SAMP_REAL_MODE,
            .source = source};

        if (image.has_overlays)
            image.load.overlay_table.segment -= loaded->pairs.at[0].actual.segment;
        SAMP_TRY(samp_allocated(!m->paths.failed && SAMP_PUSH(&m->images, image), err));
    }
    m->images.at[index].load.time_stamp = m->builds.list.at[index].first.time_stamp;
    if (own->is_main && !m->has_main) {
        m->has_main = true;
        m->main_image = index;
    }
    SAMP_TRY(samp_allocated(SAMP_PUSH(&in->images, index), err));
    return add_sections(m, in, index, loaded, err);
}

static void note_record(struct samp_merge_input *in, const struct samp_record *record)
{
    if (record->count && !in->samples)
        in->first_thread = record->thread;
    in->samples += record->count;
    /* The merged file has all loads at its start, where a late one could capture earlier
     * samples at its addresses. So such an input's addresses must be checked one by
     * one. */
    in->differs |= record->kind == SAMP_RECORD_LOAD && in->samples;
}

static samp_status take_runs(struct samp_merge *m, struct samp_merge_input *in,
                             struct samp_player *player, samp_error *err)
{
    in->runs = player->runs;
    player->runs = (samp_run_list){0};
    samp_runs_identify(&in->runs, in->id);
    for (size_t i = 0; i < in->runs.count; i++)
        in->runs.at[i].is_salvaged |= player->reader->faults > 0;
    m->run_count += in->runs.count;
    return samp_check_count(m->run_count, SAMP_MAX_RUNS, "runs", err);
}

static samp_status read_input(struct samp_merge *m, struct samp_merge_input *in,
                              struct samp_player *player, samp_error *err)
{
    const struct samp_space *space = &player->space;
    struct samp_record record;

    in->first_thread = 1;
    do {
        SAMP_TRY(samp_player_next(player, &record, err));
        note_record(in, &record);
    } while (record.kind != SAMP_RECORD_END);
    in->rate = player->rate;
    in->periods = record.time;
    SAMP_TRY(take_runs(m, in, player, err));
    for (size_t i = 0; i < space->images.count; i++)
        SAMP_TRY(add_image(m, in, space->images.at[i], err));
    in->differs |= space->has_overwritten;
    m->may_collide |= space->has_overwritten;
    return SAMP_OK;
}

static void measure_address(struct samp_merge *m, const struct samp_merge_input *in,
                            const struct samp_space *space, samp_address address)
{
    struct samp_mapped_address mapped = samp_space_locate(space, address);
    struct samp_merged_section *section =
        mapped.image ? samp_merged_section(m, in, &mapped) : NULL;

    if (!section)
        return;
    uint64_t offset = mapped.image->addressing == SAMP_REAL_MODE
                          ? samp_linear(mapped.link)
                          : mapped.link.offset - section->pair.map.offset;
    section->extent = SAMP_MAX(section->extent, offset + 1);
}

static void measure_scan(struct samp_merge *m, const struct samp_merge_input *in,
                         const struct samp_space *space, const samp_scan *scan)
{
    samp_address last = samp_scanned_program(space, scan);

    last.offset += scan->code_paragraphs * 16U - 1;
    if (scan->code_paragraphs)
        measure_address(m, in, space, last);
    for (size_t i = 0; scan->candidates && i < scan->count - scan->kept; i++)
        if (!samp_is_saved_frame_pointer(scan, &scan->candidates[i]))
            measure_address(m, in, space, scan->candidates[i].address);
}

/* The file has no sizes, so how much room an image needs is told by its samples. */
static samp_status measure_input(struct samp_merge *m, struct samp_merge_input *in,
                                 struct samp_player *player, samp_error *err)
{
    struct samp_record record;

    do {
        SAMP_TRY(samp_player_next(player, &record, err));
        for (size_t i = 0; i < record.count; i++) {
            const samp_stack_change *change = record.changes ? &record.changes[i] : NULL;
            samp_address sampled = samp_unpack_address(samp_packed_at(record.packed, i));

            measure_address(m, in, &player->space, sampled);
            if (record.scans)
                measure_scan(m, in, &player->space, samp_record_scan(&record, i));
            for (size_t k = 0;
                 change && !samp_stack_is_unknown(change) && k < change->push; k++)
                measure_address(m, in, &player->space, change->frames[k]);
        }
    } while (record.kind != SAMP_RECORD_END);
    return SAMP_OK;
}

typedef samp_status pass_fn(struct samp_merge *m, struct samp_merge_input *in,
                            struct samp_player *player, samp_error *err);

static samp_status for_each_input(struct samp_merge *m, const samp_options *options,
                                  pass_fn *pass, samp_error *err)
{
    for (size_t i = 0; i < m->input_count; i++) {
        struct samp_player player = {0};
        samp_status status = samp_player_open(&player, m->inputs[i].input, options, err);

        if (status == SAMP_OK)
            status = pass(m, &m->inputs[i], &player, err);
        samp_player_close(&player);
        SAMP_TRY(samp_blame(status, samp_input_name(m->inputs[i].input), err));
    }
    return SAMP_OK;
}

samp_status samp_merge_survey(struct samp_merge *m, samp_error *err)
{
    SAMP_TRY(for_each_input(m, m->options, read_input, err));
    for (size_t i = 0; i < m->input_count; i++)
        m->inputs[i].differs |=
            m->may_collide || m->inputs[i].section_count != m->section_count;
    return m->may_collide ? for_each_input(m, &m->quiet, measure_input, err) : SAMP_OK;
}
