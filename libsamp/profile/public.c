/* The model as <samp/walk.h> shows it. Entries are made on each call, so that the profile
 * needs no state for them and its own layout is free to change. */
#include "profile/profile.h"

#include <samp/walk.h>

size_t samp_profile_count(const samp_profile *profile, samp_part part)
{
    switch (part) {
    case SAMP_PART_IMAGES:
        return profile->shared.images.count;
    case SAMP_PART_FUNCTIONS:
        return profile->shared.functions.count;
    case SAMP_PART_LOCATIONS:
        return profile->shared.locations.count;
    case SAMP_PART_THREADS:
        return profile->threads.count;
    case SAMP_PART_STACKS:
        return profile->stacks.nodes.count;
    case SAMP_PART_MARKS:
        return profile->marks.count;
    }
    return 0;
}

/* The caller's struct may be of an older or a newer release. No entry ends in padding,
 * where a later field would get bytes of no known value. */
static bool hand_over(void *out, size_t size, const void *entry, size_t known)
{
    memset(out, 0, size);
    memcpy(out, entry, SAMP_MIN(size, known));
    return true;
}

bool samp_profile_get_image(const samp_profile *profile, size_t index,
                            samp_image_entry *out, size_t size)
{
    if (index >= profile->shared.images.count)
        return false;
    const struct samp_profile_image *image = &profile->shared.images.at[index];
    const samp_image_entry entry = {image->time_stamp, image->name, image->path};

    return hand_over(out, size, &entry, sizeof entry);
}

bool samp_profile_get_function(const samp_profile *profile, size_t index,
                               samp_function_entry *out, size_t size)
{
    if (index >= profile->shared.functions.count)
        return false;
    const struct samp_function *f = &profile->shared.functions.at[index];
    const samp_function_entry entry = {f->is_symbol, f->image,  f->name,
                                       f->raw_name,  f->module, f->file};

    return hand_over(out, size, &entry, sizeof entry);
}

bool samp_profile_get_location(const samp_profile *profile, size_t index,
                               samp_location_entry *out, size_t size)
{
    if (index >= profile->shared.locations.count)
        return false;
    const struct samp_location *at = &profile->shared.locations.at[index];
    const struct samp_link_address link =
        profile->has_links ? at->link : (struct samp_link_address){0};
    const samp_location_entry entry = {at->function, at->file,     at->line,
                                       link.offset,  link.segment, link.section,
                                       at->address};

    return hand_over(out, size, &entry, sizeof entry);
}

bool samp_profile_get_thread(const samp_profile *profile, size_t index,
                             samp_thread_entry *out, size_t size)
{
    if (index >= profile->threads.count)
        return false;
    const struct samp_thread *thread = &profile->threads.at[index];
    const samp_thread_entry entry = {thread->name, thread->id};

    return hand_over(out, size, &entry, sizeof entry);
}

bool samp_profile_get_stack(const samp_profile *profile, size_t index,
                            samp_stack_entry *out, size_t size)
{
    if (index >= profile->stacks.nodes.count)
        return false;
    const struct samp_node *nodes = profile->stacks.nodes.at;
    samp_stack_entry entry = {.weight = nodes[index].weight};

    for (; nodes[index].parent != SAMP_NONE; index = nodes[index].parent)
        entry.depth++;
    entry.thread = nodes[index].item;
    return hand_over(out, size, &entry, sizeof entry);
}

size_t samp_profile_frames(const samp_profile *profile, size_t stack, size_t *locations,
                           size_t capacity)
{
    const struct samp_node *nodes = profile->stacks.nodes.at;
    size_t count = 0;

    if (stack >= profile->stacks.nodes.count)
        return 0;
    for (; count < capacity && nodes[stack].parent != SAMP_NONE;
         stack = nodes[stack].parent)
        locations[count++] = nodes[stack].item;
    return count;
}

bool samp_profile_get_mark(const samp_profile *profile, size_t index,
                           samp_mark_entry *out, size_t size)
{
    if (index >= profile->marks.count)
        return false;
    const struct samp_mark *mark = &profile->marks.at[index];
    const samp_mark_entry entry = {mark->text, mark->time, mark->thread_id};

    return hand_over(out, size, &entry, sizeof entry);
}
