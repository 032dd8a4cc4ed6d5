/* The header is the last thing in a sample file, so pipes and the files of killed
 * samplers have to be understood without it. */
#include "smp/header.h"

enum {
    INFO_2_1 = 84,
    INFO_EITHER = 92,
    INFO_2_2 = 100,
    INFO_LONGEST = 1020
};
enum {
    SLOWEST_RATE = 1000000,
    LONGEST_SOUGHT_BANNER = 4096
};

bool samp_header_decode(struct samp_cursor bytes, samp_header *header)
{
    /* The signature tells the byte order, if it is read as little-endian first. */
    bytes.big_endian = false;
    bytes.big_endian = samp_u16_at(&bytes, 0) != SAMP_SIGNATURE;
    if (samp_take_u16(&bytes) != SAMP_SIGNATURE)
        return false;
    header->big_endian = bytes.big_endian;
    header->major = samp_take_u8(&bytes);
    header->minor = samp_take_u8(&bytes);
    header->banner_size = samp_take_u32(&bytes);
    return !bytes.overrun;
}

static bool is_info(const struct samp_raw_block *raw)
{
    return raw->kind == SAMP_INFO && raw->length >= 20 && raw->length <= INFO_LONGEST;
}

static bool trailer_leads_to_info(const samp_input *input, struct samp_cursor head,
                                  samp_header *header)
{
    struct samp_cursor tail;

    if (!samp_input_tail(input, &tail) || !samp_header_decode(tail, header))
        return false;
    head.big_endian = header->big_endian;
    struct samp_raw_block raw = samp_block_at(&head, header->banner_size);
    return is_info(&raw);
}

static bool follows_usual_banner(const struct samp_cursor *head, size_t offset)
{
    return samp_u16_at(head, offset - 2) == (head->big_endian ? 0x1A00 : 0x001A);
}

/* Whether a plausible INFO at `offset` is followed by a first block. The timer rate is
 * checked too: one byte further on, INFO's prefix also reads well in the other byte
 * order, and only the rate is then absurd. */
static bool precedes_first_block(const struct samp_cursor *head, size_t offset)
{
    struct samp_raw_block raw = samp_block_at(head, offset);
    unsigned next = samp_block_at(head, offset + raw.length).kind;

    return raw.length >= INFO_2_1 && raw.length <= INFO_2_2 &&
           samp_u32_at(&raw.body, 0) <= SLOWEST_RATE &&
           (next == SAMP_MAIN_LOAD || next == SAMP_CODE_LOAD || next == SAMP_SAMPLES);
}

static uint8_t guess_minor(const struct samp_cursor *head, size_t offset)
{
    unsigned length = samp_block_at(head, offset).length;
    struct samp_span banner = samp_span_head(samp_rest(head), offset);

    /* Ten tallies in 2.1 take as much room as nine in 2.2. */
    if (length <= INFO_EITHER && samp_span_has(banner, "V2.2"))
        return length == INFO_2_1 ? 1 : 2;
    if (length >= INFO_2_2)
        return 2;
    return samp_span_has(banner, "V2.0") ? 0 : 1;
}

static bool seek_info(struct samp_cursor head,
                      bool (*is_likely)(const struct samp_cursor *, size_t),
                      samp_header *header)
{
    for (size_t offset = 0; offset < SAMP_MIN(head.size, (size_t)LONGEST_SOUGHT_BANNER);
         offset++) {
        for (int order = 0; order < 2; order++) {
            head.big_endian = order;
            struct samp_raw_block raw = samp_block_at(&head, offset);

            if (!is_info(&raw) || raw.length % 8 != 4 || !is_likely(&head, offset))
                continue;
            *header =
                (samp_header){head.data, offset, 2, guess_minor(&head, offset), order};
            return true;
        }
    }
    return false;
}

bool samp_header_find(const samp_input *input, struct samp_cursor head,
                      samp_header *header)
{
    header->banner = head.data;
    return trailer_leads_to_info(input, head, header) ||
           seek_info(head, follows_usual_banner, header) ||
           seek_info(head, precedes_first_block, header);
}

bool samp_smp_recognise(const samp_input *input, struct samp_cursor head)
{
    samp_header header;

    return samp_span_starts(samp_rest(&head), SAMP_BANNER_START) ||
           samp_header_find(input, head, &header);
}

samp_status samp_header_check_version(const samp_header *header, uint64_t offset,
                                      samp_error *err)
{
    if (header->major == 2 && header->minor <= 2)
        return SAMP_OK;
    return samp_fail_at(err, SAMP_E_UNSUPPORTED, offset,
                        "sample file version %u.%u is not supported; 2.0 to 2.2 are",
                        header->major, header->minor);
}
