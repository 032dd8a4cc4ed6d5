/* What an address in an image is called. Everything that shows an address asks here. */
#ifndef SAMP_SYMBOLS_NAMING_H
#define SAMP_SYMBOLS_NAMING_H

#include "symbols/symbols.h"

/* An address as symbols need it. Unlike a samp_mapped_address, it has the overlay section
 * that was resident, and numbers the image as symbol tables do, however often it was
 * loaded. */
struct samp_image_address {
    enum samp_zone zone;
    /* In an image: */
    uint32_t image;
    uint16_t section;
    samp_address link; /* in real mode, the segment is 0 or the section's paragraph */
    bool enclosed;     /* as in samp_mapped_address */
};

struct samp_naming {
    enum samp_zone zone; /* symbols may put the address outside its image after all */
    const char *name;    /* the answer's, or else one in brackets */
    struct samp_answer answer;
    uint32_t offset; /* into the function; it wraps round for code before its start */
};

/* `symbols` and `image_name` are those of the address's image, if it is in one. Running
 * out of memory sticks to `strings`. */
struct samp_naming samp_name_address(const struct samp_image_address *resolved,
                                     const struct samp_symbols *symbols,
                                     const char *image_name, struct samp_pool *strings);

/* For a zone other than SAMP_IN_IMAGE. */
const char *samp_zone_name(enum samp_zone zone);

/* A return address belongs to the call just before it. */
static inline samp_address samp_call_site(samp_address address)
{
    if (address.offset)
        address.offset--;
    return address;
}

/* Whether this is a name that stands for an address without a symbol, such as
 * "[game.exe+0x1a0]". In formats that hold only names, nothing else tells. */
bool samp_is_address_name(const char *name);

#endif
