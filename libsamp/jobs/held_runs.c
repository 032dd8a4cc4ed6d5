/* Telling which runs the output of a merge holds. */
#include "jobs/held_runs.h"

#include "base/number.h"
#include "base/path.h"
#include "jobs/job.h"

#include <errno.h>
#include <zlib.h>

bool samp_is_replaced(const samp_input *input, const samp_output *output)
{
    struct samp_file_id id;

    return samp_input_identify(input, &id) && samp_output_replaces(output, id);
}

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

static uint32_t hash_text(uint32_t hash, struct samp_span text)
{
    return (uint32_t)crc32(hash, (const Bytef *)text.at, (uInt)text.size);
}

/* A hash of the relative path from `folder` to the file. It stays the same when both are
 * moved or copied together, also between Windows and Unix, or when the file is
 * compressed. Both paths are absolute. */
static uint32_t hash_way(const char *folder, const char *path)
{
    size_t shared = 0;
    uint32_t hash = 0;

    for (size_t i = 0;
         path[i] && (i == 0 || (folder[i - 1] && folder[i - 1] == path[i - 1])); i++)
        if (is_separator(path[i]) && (!folder[i] || is_separator(folder[i])))
            shared = i;
    for (const char *c = folder + shared; *c; c++)
        if (is_separator(*c))
            hash = hash_text(hash, samp_span_of("/.."));

    struct samp_span rest = samp_without_gz(samp_span_of(path + shared));

    for (size_t i = 0; i < rest.size; i++)
        hash = hash_text(hash, is_separator(rest.at[i])
                                   ? samp_span_of("/")
                                   : (struct samp_span){rest.at + i, 1});
    return hash;
}

/* Makes an input's id from its path and its first bytes. Those hold its totals or its
 * first samples, which is enough to tell it from a later profile of the same name. */
static samp_status identify(samp_input *input, const char *folder,
                            const samp_options *options, uint64_t *id, samp_error *err)
{
    struct samp_cursor head;

    SAMP_TRY(samp_input_start(input, options, err));
    SAMP_TRY(samp_input_peek_lenient(input, SAMP_HEAD_SIZE, &head, err));

    uint32_t contents = hash_text(0, samp_rest(&head));
    char *path = samp_sys_real_path(samp_input_path(input));

    samp_input_rest(input);
    if (!path)
        return errno == ENOMEM ? samp_no_memory(err) : SAMP_OK;
    *id = samp_pair_key(hash_way(folder, path), contents);
    free(path);
    return SAMP_OK;
}

/* For free(); NULL on failure. */
static char *folder_of(const samp_output *output)
{
    const char *path = samp_output_path(output);
    char *target = samp_sys_resolve(path ? path : "./-");
    char *folder = target ? samp_copy_text(samp_folder(samp_span_of(target))) : NULL;
    char *real = folder ? samp_sys_real_path(*folder ? folder : ".") : NULL;

    free(target);
    free(folder);
    return real;
}

samp_status samp_identify_inputs(struct samp_merge_inputs inputs,
                                 const samp_output *output, const samp_options *options,
                                 samp_error *err)
{
    /* One file on its way to a pipe is only being converted. */
    if (inputs.count == 1 && !samp_output_path(output))
        return SAMP_OK;

    char *folder = folder_of(output);
    samp_status status = !folder && errno == ENOMEM ? samp_no_memory(err) : SAMP_OK;

    for (size_t i = 0; folder && status == SAMP_OK && i < inputs.count; i++) {
        samp_input *input = inputs.at[i];

        if (samp_input_path(input) &&
            samp_input_identify(input, &(struct samp_file_id){0}) &&
            !samp_is_replaced(input, output))
            status = samp_blame(identify(input, folder, options, &inputs.ids[i], err),
                                samp_input_name(input), err);
    }
    free(folder);
    return status;
}

/* What the output holds before the merge. */
struct holdings {
    samp_input *input;
    samp_profile *profile;
    struct samp_hash ids;
    struct samp_hash
        old_runs;        /* by old_run_key(), those that have no id but a run boundary */
    double others_total; /* of the other inputs so far, as total_of() gives it */
};

/* Without names or filters, and without the notes that the merge itself will give. */
static samp_status read_runs(samp_input *input, const samp_options *options,
                             samp_profile **out, samp_error *err)
{
    samp_options bare = *samp_options_or_default(NULL);

    bare.no_symbols = true;
    bare.salvage = options->salvage;
    bare.counter = options->counter;
    bare.tick_rate = options->tick_rate;
    bare.progress = options->progress;
    return samp_read_for(input, 0, &bare, out, err);
}

static double total_of(const samp_profile *p)
{
    return (double)p->total * (p->unit_nanoseconds > 0 ? p->unit_nanoseconds : 1);
}

/* Earlier releases noted no ids. Their run boundaries have the name of a file, and the
 * next run boundary gives its length. */
static uint64_t old_run_key(struct samp_span name, uint64_t length)
{
    return samp_pair_key(hash_text(0, name), (uint32_t)length);
}

static bool index_runs(struct holdings *h)
{
    const samp_profile *p = h->profile;
    bool good = true;

    for (size_t i = 0; good && i < p->runs.count; i++)
        good = !p->runs.at[i].id || samp_hash_put(&h->ids, p->runs.at[i].id, 0);
    for (size_t i = 0; good && i < p->marks.count; i++) {
        size_t run = p->marks.at[i].run;
        struct samp_span name = samp_span_of(p->marks.at[i].text);

        if (!run || p->runs.at[run].id)
            continue;

        uint64_t end = run + 1 < p->runs.count ? p->runs.at[run + 1].start : p->duration;

        samp_span_until(&name, ':');
        good = samp_hash_put(
            &h->old_runs,
            old_run_key(samp_span_from(name, 1), end - p->runs.at[run].start), 0);
    }
    return good;
}

static bool holds_old_run(const struct holdings *h, const samp_profile *p)
{
    double rate = h->profile->unit_nanoseconds;
    uint64_t length = samp_scale(p->duration, rate > 0 ? p->unit_nanoseconds / rate : 1);

    return samp_hash_get(&h->old_runs,
                         old_run_key(samp_base_name(samp_span_of(p->source)), length)) !=
           SAMP_NONE;
}

static samp_status refuse(const struct holdings *h, const char *what, samp_error *err)
{
    return samp_blame(
        samp_fail(err, SAMP_E_CONFLICT,
                  "it already holds %s; delete it to merge anew, give only "
                  "new runs to add to it, or give --force to count them twice",
                  what),
        samp_input_name(h->input), err);
}

static samp_status check_input(struct holdings *h, samp_input *input, uint64_t id,
                               const samp_options *options, samp_error *err)
{
    samp_profile *p;
    char what[160];

    SAMP_TRY(read_runs(input, options, &p, err));
    samp_runs_identify(&p->runs, id);

    bool is_held = holds_old_run(h, p);

    for (size_t i = 0; i < p->runs.count; i++)
        is_held |= samp_hash_get(&h->ids, p->runs.at[i].id) != SAMP_NONE;
    h->others_total += total_of(p);
    snprintf(what, sizeof what, "%s run of %.120s", p->runs.count > 1 ? "a" : "the",
             p->source);
    samp_profile_free(p);
    return is_held ? refuse(h, what, err) : SAMP_OK;
}

/* Whether the output is the sum of the inputs that were seen so far. This is for sums
 * without ids in formats other than sample files, where equal totals are the only
 * sign. */
static bool is_sum_so_far(const struct holdings *h)
{
    double total = total_of(h->profile);
    double gap = total - h->others_total;

    return !h->ids.count && !h->profile->is_sample_file && total > 0 &&
           SAMP_MAX(gap, -gap) <= total * 1e-9;
}

static samp_status check_inputs(struct holdings *h, struct samp_merge_inputs inputs,
                                size_t own, const samp_output *output,
                                const samp_options *options, samp_error *err)
{
    SAMP_TRY(read_runs(h->input, options, &h->profile, err));
    SAMP_TRY(samp_allocated(index_runs(h), err));
    for (size_t i = 0, others = 0; i < inputs.count; i++) {
        if (i == own)
            continue;
        if (samp_input_path(inputs.at[i]) && samp_is_replaced(inputs.at[i], output))
            return refuse(h, "its own runs, and is given twice", err);
        SAMP_TRY(check_input(h, inputs.at[i], inputs.ids[i], options, err));
        if (++others > 1 && is_sum_so_far(h))
            return refuse(h, "just as much as other inputs add up to", err);
    }
    return SAMP_OK;
}

samp_status samp_refuse_held_runs(struct samp_merge_inputs inputs,
                                  const samp_output *output, const samp_options *options,
                                  samp_error *err)
{
    size_t own = 0;

    while (own < inputs.count && !samp_is_replaced(inputs.at[own], output))
        own++;
    if (own == inputs.count || inputs.count == 1)
        return SAMP_OK;

    struct holdings h = {.input = inputs.at[own]};
    samp_status status = check_inputs(&h, inputs, own, output, options, err);

    samp_profile_free(h.profile);
    samp_hash_free(&h.ids);
    samp_hash_free(&h.old_runs);
    return status;
}
