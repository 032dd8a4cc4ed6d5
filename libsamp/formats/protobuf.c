/* Protocol buffer fields. */
#include "formats/protobuf.h"

#include "base/array.h"

enum {
    LONGEST_VARINT = 10
};

enum wire_type {
    VARINT = 0,
    FIXED_64,
    BYTES,
    FIXED_32 = 5
};

bool samp_pb_next(struct samp_cursor *message, struct samp_pb_field *field)
{
    if (!samp_left(message))
        return false;
    uint64_t tag = samp_take_varint(message);
    size_t start = message->pos;
    unsigned type = tag & 7;

    field->number = tag >> 3;
    field->has_bytes = type == BYTES;
    field->value = type == VARINT || type == BYTES ? samp_take_varint(message) : 0;
    if (type == VARINT)
        field->bytes = samp_slice(message, start, message->pos - start);
    else if (type == BYTES)
        field->bytes = samp_take_slice(message, field->value);
    else if (type == FIXED_64 || type == FIXED_32)
        field->bytes = samp_take_slice(message, type == FIXED_64 ? 8 : 4);
    else
        message->overrun = true;
    message->overrun |= field->number == 0;
    return !message->overrun;
}

bool samp_pb_numbers(struct samp_cursor message, uint64_t *values, size_t count)
{
    struct samp_pb_field field;

    memset(values, 0, count * sizeof *values);
    while (samp_pb_next(&message, &field))
        if (field.number < count && !field.has_bytes)
            values[field.number] = field.value;
    return !message.overrun;
}

void samp_pb_varint(struct samp_buffer *message, uint64_t value)
{
    /* A million stacks take twenty million of these, so they go straight into place. */
    if (message->failed || !SAMP_RESERVE(message, message->count + LONGEST_VARINT + 1)) {
        message->failed = true;
        return;
    }
    uint8_t *bytes = (uint8_t *)message->at + message->count;
    size_t size = 0;

    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    bytes[size] = 0;
    message->count += size;
}

void samp_pb_number(struct samp_buffer *message, unsigned field, uint64_t value)
{
    if (!value)
        return;
    samp_pb_varint(message, field << 3 | VARINT);
    samp_pb_varint(message, value);
}

void samp_pb_bytes(struct samp_buffer *message, unsigned field, struct samp_span bytes)
{
    samp_pb_varint(message, field << 3 | BYTES);
    samp_pb_varint(message, bytes.size);
    samp_buffer_span(message, bytes);
}

void samp_pb_message(struct samp_buffer *message, unsigned field,
                     struct samp_buffer *inner)
{
    message->failed |= inner->failed;
    samp_pb_bytes(message, field, samp_buffer_contents(inner));
    samp_buffer_cut(inner, 0);
}
