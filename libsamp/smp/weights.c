/* Decoding and encoding the WEIGHTS block. */
#include "smp/weights.h"

#include "base/buffer.h"
#include "base/limits.h"

enum {
    LAST_UNIT = 4
};

/* Whether a unit of time is acceptable. The range is wider than that of "tick-rate", yet
 * far from overflowing any time. */
static bool is_sound_rate(double nanoseconds)
{
    return nanoseconds == 0 || (nanoseconds >= 1e-40 && nanoseconds <= 1e40);
}

bool samp_weights_decode(struct samp_cursor body, samp_weights_body *w)
{
    w->weight = samp_take_le(&body, 8);
    w->samples = samp_take_le(&body, 8);

    uint64_t bits = samp_take_le(&body, 8);

    memcpy(&w->unit_nanoseconds, &bits, sizeof bits);
    w->unit = samp_take_u8(&body);
    w->decimals = samp_take_u8(&body);
    w->has_made_up_order = samp_take_u8(&body) & 1;
    return !body.overrun && w->weight <= SAMP_MAX_WEIGHT && w->unit <= LAST_UNIT &&
           is_sound_rate(w->unit_nanoseconds);
}

void samp_weights_encode(const samp_weights_body *w, uint8_t body[SAMP_WEIGHTS_SIZE])
{
    uint64_t bits;

    memcpy(&bits, &w->unit_nanoseconds, sizeof bits);
    samp_store_uint(body, w->weight, 8, false);
    samp_store_uint(body + 8, w->samples, 8, false);
    samp_store_uint(body + 16, bits, 8, false);
    body[24] = w->unit;
    body[25] = w->decimals;
    body[26] = w->has_made_up_order;
}
