/* Composing a sidecar map, in the style of wlink's. */
#include "analysis/groups.h"
#include "base/escape.h"
#include "formats/common/sidecar_map.h"

#include <inttypes.h>

#define ADDRESS "%04x:%08" PRIx32

struct map_writer {
    const samp_profile *profile;
    const struct samp_layout *layout;
    samp_keyed_list functions, locations; /* by image, then address */
    size_t next_region, next_function, next_location;
    struct samp_buffer *text;
};

static bool list(samp_keyed_list *all, uint32_t image, struct samp_link_address link,
                 uint32_t index)
{
    struct samp_keyed entry = {
        samp_link_addr((uint16_t)image, (samp_address){link.offset, link.segment}),
        index};

    return SAMP_PUSH(all, entry);
}

static bool list_all(struct map_writer *w)
{
    const samp_profile *p = w->profile;

    for (uint32_t i = 0; i < p->shared.functions.count; i++)
        if (!list(&w->functions, p->shared.functions.at[i].image,
                  samp_layout_entry(w->layout, i), i))
            return false;
    /* Where the layout has one address for a whole function, any line given for that
     * address would be wrong for most samples, so none is written. */
    bool has_lines = !(w->layout->flags & SAMP_LAYOUT_ONLY_ENTRIES);
    for (uint32_t i = 0; has_lines && i < p->shared.locations.count; i++)
        if (*samp_location_file(p, i) &&
            !list(&w->locations, samp_function_at(p, i)->image,
                  samp_layout_link(w->layout, i), i))
            return false;
    SAMP_SORT(&w->functions, samp_keyed_order);
    SAMP_SORT(&w->locations, samp_keyed_order);
    return true;
}

static void add_title(struct map_writer *w, const char *title)
{
    int width = (int)strlen(title) + 6;
    const char *rule = "------------------------------";

    samp_buffer_printf(w->text, "\n%24s+%.*s+\n%24s|   %s   |\n%24s+%.*s+\n\n", "", width,
                       rule, "", title, "", width, rule);
}

static void add_segments(struct map_writer *w, uint32_t image)
{
    add_title(w, "Segments");
    samp_buffer_text(
        w->text,
        "Segment                Class          Group          Address         Size\n"
        "=======                =====          =====          =======         ====\n\n");
    for (; w->next_region < w->layout->regions.count &&
           w->layout->regions.at[w->next_region].image == image;
         w->next_region++) {
        const struct samp_region *region = &w->layout->regions.at[w->next_region];

        samp_buffer_printf(w->text, "%-23s%-15s%-15s%04x:00000000   %08" PRIx64 "\n",
                           "_TEXT", "CODE", "AUTO", region->segment, region->size);
    }
}

static void add_functions(struct map_writer *w, uint32_t image)
{
    const char *module = NULL;

    add_title(w, "Memory Map");
    samp_buffer_text(w->text, "Address        Symbol\n=======        ======\n\n");
    for (; w->next_function < w->functions.count &&
           w->functions.at[w->next_function].key >> 48 == image;
         w->next_function++) {
        uint32_t index = w->functions.at[w->next_function].index;
        const struct samp_function *f = &w->profile->shared.functions.at[index];
        struct samp_link_address entry = samp_layout_entry(w->layout, index);

        if (f->module != module)
            samp_buffer_printf(w->text, "Module: profile(%s)\n", module = f->module);
        samp_buffer_printf(w->text, ADDRESS "  %s\n", entry.segment, entry.offset,
                           f->name);
    }
}

static void add_lines(struct map_writer *w, uint32_t image)
{
    const char *file = NULL;

    for (; w->next_location < w->locations.count &&
           w->locations.at[w->next_location].key >> 48 == image;
         w->next_location++) {
        uint32_t index = w->locations.at[w->next_location].index;
        struct samp_link_address link = samp_layout_link(w->layout, index);

        if (samp_location_file(w->profile, index) != file)
            samp_buffer_printf(w->text, "\nLine numbers for %s\n",
                               file = samp_location_file(w->profile, index));
        samp_buffer_printf(w->text, "%5" PRIu32 " %04Xh:%08" PRIX32 "h\n",
                           w->profile->shared.locations.at[index].line, link.segment,
                           link.offset);
    }
}

samp_status samp_sidecar_text(const struct samp_layout *layout, struct samp_buffer *text,
                              samp_error *err)
{
    struct map_writer w = {.profile = layout->profile, .layout = layout, .text = text};
    bool good = list_all(&w);

    for (uint32_t i = 0; good && i < layout->profile->shared.images.count; i++) {
        samp_buffer_text(text, "\nExecutable Image: ");
        samp_buffer_escaped(text, samp_span_of(samp_layout_path(layout, i)));
        samp_buffer_char(text, '\n');
        add_segments(&w, i);
        add_functions(&w, i);
        add_lines(&w, i);
    }
    free(w.functions.at);
    free(w.locations.at);
    return samp_allocated(good && !text->failed, err);
}
