/* From the symbol values of a gcc-made program to link addresses. */
#include "symbols/readers/placement.h"

#include "base/path.h"
#include "symbols/readers/readers.h"

enum {
    PAGE_SIZE_BYTES = 0x1000
};

static struct samp_base first_segment(const struct samp_target *target)
{
    return target->addressing == SAMP_SEGMENTED && target->base_count
               ? target->bases[0]
               : (struct samp_base){.segment = 1};
}

bool samp_can_place(const struct samp_target *target)
{
    return target->addressing != SAMP_REAL_MODE &&
           first_segment(target).segment < SAMP_MADE_UP_SEGMENT;
}

void samp_measure_function(struct samp_placement *p, uint64_t address, uint64_t size)
{
    p->low = p->high ? SAMP_MIN(p->low, address) : address;
    p->high = SAMP_MAX(p->high, address + (size ? size : PAGE_SIZE_BYTES));
}

/* The symbol value at which the target's first segment starts. A data set does not say
 * where the module was loaded. Either it was where it was linked, or it was moved by
 * whole pages, and its code segment starts in the page of its first function (or, as
 * segment 0, with the file). */
static uint64_t find_origin(const struct samp_base *segment, uint64_t low)
{
    if (low >= segment->address && low - segment->address < segment->size)
        return segment->address;
    uint64_t within_page = (low - segment->address) % PAGE_SIZE_BYTES;
    return segment->segment == 0 || within_page > low ? 0 : low - within_page;
}

void samp_place_code(struct samp_placement *p, struct samp_symtab *table)
{
    const struct samp_target *target = table->target;
    struct samp_base segment = first_segment(target);

    p->origin = target->addressing == SAMP_ABSOLUTE ? 0 : find_origin(&segment, p->low);
    p->first = samp_segment_link_addr(segment.segment, 0);
    p->module = samp_symtab_module(table, samp_image_path(target->path));
    if (p->low < p->high && p->low - p->origin <= UINT32_MAX)
        samp_symtab_range(table, p->first + (p->low - p->origin), p->high - p->low,
                          p->module, false);
    table->is_foreign = true;
}

void samp_place_function(const struct samp_placement *p, struct samp_symtab *table,
                         uint64_t address, uint64_t size, struct samp_span name)
{
    if (address - p->origin <= UINT32_MAX)
        samp_symtab_symbol(table, p->first + (address - p->origin), size, p->module, name,
                           SAMP_SPELT_BY_GCC);
}
