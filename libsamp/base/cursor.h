/* The bounded cursor through which all untrusted binary data is read.
 * Reading past the end gives zeros and sets `overrun`, which sticks, so a record can be
 * decoded in full and checked once. */
#ifndef SAMP_BASE_CURSOR_H
#define SAMP_BASE_CURSOR_H

#include "base/span.h"

#include <string.h>

struct samp_cursor {
    const uint8_t *data;
    size_t size, pos; /* pos <= size */
    bool big_endian;
    bool overrun;
};

static inline struct samp_cursor samp_cursor_over(const void *data, size_t size)
{
    return (struct samp_cursor){.data = data ? data : (const void *)"", .size = size};
}

static inline size_t samp_left(const struct samp_cursor *c)
{
    return c->overrun ? 0 : c->size - c->pos;
}

/* The next `count` bytes, or NULL. */
static inline const uint8_t *samp_take(struct samp_cursor *c, uint64_t count)
{
    if (c->overrun || count > c->size - c->pos) {
        c->overrun = true;
        return NULL;
    }
    c->pos += (size_t)count;
    return c->data + c->pos - count;
}

static inline void samp_seek(struct samp_cursor *c, uint64_t pos)
{
    if (pos > c->size)
        c->overrun = true;
    else
        c->pos = (size_t)pos;
}

/* For bytes that samp_take() has vouched for. */
static inline uint16_t samp_load_u16(const uint8_t *p, bool big_endian)
{
    return (uint16_t)(big_endian ? p[0] << 8 | p[1] : p[1] << 8 | p[0]);
}

static inline uint32_t samp_load_u32(const uint8_t *p, bool big_endian)
{
    if (big_endian)
        return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
    return (uint32_t)p[3] << 24 | (uint32_t)p[2] << 16 | (uint32_t)p[1] << 8 | p[0];
}

static inline uint64_t samp_load_le64(const uint8_t *p)
{
    return (uint64_t)samp_load_u32(p + 4, false) << 32 | samp_load_u32(p, false);
}

static inline uint8_t samp_take_u8(struct samp_cursor *c)
{
    const uint8_t *p = samp_take(c, 1);

    return p ? *p : 0;
}

static inline uint16_t samp_take_u16(struct samp_cursor *c)
{
    const uint8_t *p = samp_take(c, 2);

    return p ? samp_load_u16(p, c->big_endian) : 0;
}

static inline uint32_t samp_take_u32(struct samp_cursor *c)
{
    const uint8_t *p = samp_take(c, 4);

    return p ? samp_load_u32(p, c->big_endian) : 0;
}

/* A little-endian number of `width` bytes, of which the low 8 count. */
static inline uint64_t samp_take_le(struct samp_cursor *c, size_t width)
{
    const uint8_t *p = samp_take(c, width);
    uint64_t value = 0;

    for (size_t i = p ? width : 0; i > 0; i--)
        value = value << 8 | p[i - 1];
    return value;
}

/* Unsigned LEB128, which protocol buffers call a varint. */
static inline uint64_t samp_take_varint(struct samp_cursor *c)
{
    const uint8_t *bytes = c->data + c->pos;
    size_t most = samp_left(c) < 10 ? samp_left(c) : 10;
    uint64_t value = 0;

    for (size_t i = 0; i < most; i++) {
        value |= (uint64_t)(bytes[i] & 0x7F) << 7 * i;
        if (!(bytes[i] & 0x80)) {
            c->pos += i + 1;
            return value;
        }
    }
    c->overrun = true;
    return 0;
}

/* A cursor over part of `c`; one that has overrun if there is no such part. */
static inline struct samp_cursor samp_slice(const struct samp_cursor *c, uint64_t offset,
                                            uint64_t size)
{
    if (!c->data || offset > c->size || size > c->size - offset)
        return (struct samp_cursor){.data = (const uint8_t *)"", .overrun = true};
    return (struct samp_cursor){c->data + offset, (size_t)size, 0, c->big_endian, false};
}

static inline struct samp_cursor samp_slice_from(const struct samp_cursor *c,
                                                 uint64_t offset)
{
    return samp_slice(c, offset, c->size - offset);
}

static inline struct samp_cursor samp_take_slice(struct samp_cursor *c, uint64_t size)
{
    size_t start = c->pos;

    return samp_slice(c, samp_take(c, size) ? start : UINT64_MAX, size);
}

static inline uint16_t samp_u16_at(const struct samp_cursor *c, uint64_t offset)
{
    struct samp_cursor field = samp_slice(c, offset, 2);

    return samp_take_u16(&field);
}

static inline uint32_t samp_u32_at(const struct samp_cursor *c, uint64_t offset)
{
    struct samp_cursor field = samp_slice(c, offset, 4);

    return samp_take_u32(&field);
}

static inline struct samp_span samp_take_text(struct samp_cursor *c, uint64_t size)
{
    const uint8_t *p = samp_take(c, size);

    return p ? (struct samp_span){(const char *)p, (size_t)size} : samp_span_of("");
}

/* Text up to a NUL, which is consumed too. */
static inline struct samp_span samp_take_cstr(struct samp_cursor *c)
{
    const uint8_t *start = c->data + c->pos;
    const uint8_t *end = memchr(start, 0, samp_left(c));
    struct samp_span text = samp_take_text(c, end ? (uint64_t)(end - start) : UINT64_MAX);

    samp_take(c, 1);
    return text;
}

/* Text after a length byte. */
static inline struct samp_span samp_take_pstr(struct samp_cursor *c)
{
    return samp_take_text(c, samp_take_u8(c));
}

/* What is left, as text. */
static inline struct samp_span samp_rest(const struct samp_cursor *c)
{
    return (struct samp_span){(const char *)c->data + c->pos, samp_left(c)};
}

#endif
