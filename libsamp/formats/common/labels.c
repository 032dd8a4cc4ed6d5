/* Distinct labels. */
#include "formats/common/labels.h"

#include <inttypes.h>

const char *samp_label(struct samp_labels *labels, uint32_t owner, const char *wanted)
{
    struct samp_pool *strings = labels->strings;
    uint32_t known = samp_hash_get(&labels->label_of, owner);
    uint32_t number = samp_hash_get(&labels->last_number, samp_string_id(wanted));
    const char *label = wanted;

    if (known != SAMP_NONE)
        return strings->items.at[known].at;
    number = number == SAMP_NONE ? 1 : number;
    while (!strings->failed &&
           samp_hash_get(&labels->owner_of, samp_string_id(label)) != SAMP_NONE)
        label = samp_intern_printf(strings, "%s #%u", wanted, (unsigned)++number);
    strings->failed = strings->failed ||
                      !samp_hash_put(&labels->owner_of, samp_string_id(label), owner) ||
                      !samp_hash_put(&labels->label_of, owner, samp_string_id(label)) ||
                      (number > 1 && !samp_hash_put(&labels->last_number,
                                                    samp_string_id(wanted), number));
    return label;
}

void samp_labels_free(struct samp_labels *labels)
{
    samp_hash_free(&labels->owner_of);
    samp_hash_free(&labels->label_of);
    samp_hash_free(&labels->last_number);
}

static uint64_t name_key(const samp_profile *p, const char *const *files, size_t function)
{
    return samp_pair_key(samp_string_id(p->shared.functions.at[function].name),
                         files ? samp_string_id(files[function]) : 0);
}

const char **samp_function_labels(const samp_profile *p, struct samp_pool *strings,
                                  samp_clean_fn *clean, const char *const *files)
{
    const char **result = samp_zeroed(p->shared.functions.count, sizeof(const char *));
    struct samp_labels labels = {.strings = strings};
    struct samp_hash shared = {0}; /* by name: whether several functions have it */
    bool good = result;

    for (size_t i = 0; good && i < p->shared.functions.count; i++) {
        uint64_t key = name_key(p, files, i);

        good = samp_hash_put(&shared, key, samp_hash_get(&shared, key) != SAMP_NONE);
    }
    /* Pass 0 registers the names that need no change, so that in a clash it is the
     * changed name that gets a number. */
    for (int pass = 0; good && pass < 2; pass++) {
        for (uint32_t i = 0; i < p->shared.functions.count; i++) {
            const struct samp_function *f = &p->shared.functions.at[i];
            const char *qualifier =
                *f->module ? f->module : p->shared.images.at[f->image].name;
            bool is_shared = samp_hash_get(&shared, name_key(p, files, i));
            const char *name =
                is_shared && *qualifier
                    ? samp_intern_printf(strings, "%s [%s]", f->name, qualifier)
                    : samp_intern_text(strings, f->name);

            name = clean ? clean(strings, name) : name;
            if ((strcmp(name, f->name) != 0) == pass)
                result[i] = files && !is_shared ? name : samp_label(&labels, i, name);
        }
    }
    samp_labels_free(&labels);
    samp_hash_free(&shared);
    if (good && !strings->failed)
        return result;
    free(result);
    return NULL;
}

const char *samp_thread_label(const samp_profile *p, struct samp_pool *strings,
                              const struct samp_thread *thread)
{
    if (!p->has_threads)
        return p->program;
    return *thread->name ? thread->name
                         : samp_intern_printf(strings, "thread %" PRIu64, thread->id);
}
