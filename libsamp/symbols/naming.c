/* Names for places, also where no symbol covers them. */
#include "symbols/naming.h"

#include <inttypes.h>

const char *samp_zone_name(enum samp_zone zone)
{
    static const char *const names[] = {
        [SAMP_IN_IMAGE] = "[unknown]", [SAMP_IN_DOS] = "[DOS]",
        [SAMP_IN_BIOS] = "[BIOS]",     [SAMP_IN_EXTENDER] = "[extender]",
        [SAMP_IN_CUT] = "[cut]",       [SAMP_IN_UNKNOWN] = "[unknown]"};

    return names[zone];
}

static const char *name_address(struct samp_pool *strings, const char *image_name,
                                const struct samp_place *place)
{
    if (place->section)
        return samp_intern_printf(strings, "[%s+overlay%u:0x%" PRIx32 "]", image_name,
                                  place->section, place->link.offset);
    if (place->link.segment > 1)
        return samp_intern_printf(strings, "[%s+%u:0x%" PRIx32 "]", image_name,
                                  place->link.segment, place->link.offset);
    return samp_intern_printf(strings, "[%s+0x%" PRIx32 "]", image_name,
                              place->link.offset);
}

bool samp_is_address_name(const char *name)
{
    const char *x = strrchr(name, 'x');

    if (*name != '[' || !x || x[-1] != '0')
        return false;
    size_t digits = strspn(x + 1, "0123456789abcdef");

    return digits && strcmp(x + 1 + digits, "]") == 0;
}

struct samp_naming samp_name_place(const struct samp_place *place,
                                   const struct samp_symbols *symbols,
                                   const char *image_name, struct samp_pool *strings)
{
    if (place->zone != SAMP_IN_IMAGE)
        return (struct samp_naming){.zone = place->zone,
                                    .name = samp_zone_name(place->zone)};

    uint64_t key = samp_symbols_key(symbols, place->section, place->link);
    struct samp_answer answer = samp_symbols_look_up(symbols, key);

    if (answer.is_beyond && !place->enclosed)
        return (struct samp_naming){.zone = SAMP_IN_UNKNOWN,
                                    .name = samp_zone_name(SAMP_IN_UNKNOWN)};
    if (!answer.name)
        return (struct samp_naming){SAMP_IN_IMAGE,
                                    name_address(strings, image_name, place), answer, 0};
    return (struct samp_naming){SAMP_IN_IMAGE, answer.name, answer,
                                (uint32_t)(key - answer.start)};
}
