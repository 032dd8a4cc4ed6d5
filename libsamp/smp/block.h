/* The layout of blocks, and the way from their bytes to a samp_block. */
#ifndef SAMP_SMP_BLOCK_H
#define SAMP_SMP_BLOCK_H

#include "base/cursor.h"

#include <samp/smp.h>

enum {
    SAMP_KINDS = SAMP_CALLGRAPH + 1, /* Watcom's own, which INFO counts */
    SAMP_SIGNATURE = 0xDEED,
    SAMP_HEADER_SIZE = 8,
    SAMP_PREFIX_SIZE = 8,
    SAMP_ADDRESS_SIZE = 6,
    SAMP_SAMPLES_FIXED_SIZE = SAMP_PREFIX_SIZE + 2, /* with the thread */
    /* The most samples that this library writes into one block. */
    SAMP_BLOCK_SAMPLES = (SAMP_MAX_BLOCK - SAMP_SAMPLES_FIXED_SIZE) / SAMP_ADDRESS_SIZE,
    SAMP_BY_RETURN = 0x8000,
    SAMP_MAX_ADDRESSES = SAMP_MAX_BLOCK / SAMP_ADDRESS_SIZE
};

/* The body of a RUN block: a byte of these flags, and the id. */
enum {
    SAMP_RUN_FLAG_SAMPLED = 1,
    SAMP_RUN_FLAG_SALVAGED = 2,
    SAMP_RUN_BODY_SIZE = 9
};

/* A block whose body has not been decoded. */
struct samp_raw_block {
    uint32_t tick;
    uint16_t length, kind;
    struct samp_cursor body; /* overrun if the file ends inside the block */
};

/* Room for the arrays of any block. Samples have their own, so that they outlive the
 * decoding of their call graph. */
struct samp_block_space {
    samp_address addresses[SAMP_MAX_ADDRESSES];
    uint8_t packed[SAMP_MAX_BLOCK]; /* the same as little-endian bytes */
    samp_address frames[SAMP_MAX_ADDRESSES];
    union {
        samp_tally tallies[SAMP_MAX_BLOCK / 8];
        samp_address_pair pairs[SAMP_MAX_ADDRESSES / 2];
        samp_remap remaps[SAMP_MAX_BLOCK / 4];
        samp_stack_change changes[SAMP_MAX_BLOCK / 4];
        uint8_t scans[SAMP_MAX_BLOCK];
    } as;
};

static inline bool samp_kind_is_known(unsigned kind)
{
    return kind < SAMP_KINDS || kind == SAMP_WEIGHTS ||
           (kind >= SAMP_CANDIDATES && kind <= SAMP_REPEATS);
}

/* Whether such a block has an entry for each sample of the block before it. */
static inline bool samp_kind_has_stacks(unsigned kind)
{
    return kind == SAMP_CALLGRAPH || kind == SAMP_CANDIDATES;
}

/* The block that starts at `offset` in `bytes`. Inlined, it decodes only the fields that
 * its caller uses. */
__attribute__((always_inline)) static inline struct samp_raw_block
samp_block_at(const struct samp_cursor *bytes, size_t offset)
{
    struct samp_cursor c = samp_slice_from(bytes, offset);
    struct samp_raw_block raw;

    raw.tick = samp_take_u32(&c);
    raw.length = samp_take_u16(&c);
    raw.kind = samp_take_u16(&c);
    raw.body = samp_take_slice(&c, raw.length < SAMP_PREFIX_SIZE ? 0U : raw.length - 8U);
    return raw;
}

/* What is wrong with a whole block after INFO, taken by itself; NULL if nothing is. */
const char *samp_block_fault(const struct samp_raw_block *raw);

/* For INFO, or a block without fault. */
void samp_block_decode(const struct samp_raw_block *raw, unsigned minor,
                       struct samp_block_space *space, samp_block *block);

/* The bytes of INFO's body before its tallies. */
static inline size_t samp_info_fixed_size(unsigned minor)
{
    return minor >= 2 ? 12 : 4;
}

static inline bool samp_stack_is_unknown(const samp_stack_change *change)
{
    return change->pop == SAMP_STACK_UNKNOWN && change->push == SAMP_STACK_UNKNOWN;
}

static inline uint64_t samp_pack_address(samp_address address)
{
    return (uint64_t)address.segment << 32 | address.offset;
}

static inline samp_address samp_unpack_address(uint64_t key)
{
    return (samp_address){(uint32_t)key, (uint16_t)(key >> 32)};
}

/* The packed address of one of a step's raw samples. At least two more bytes follow them,
 * so one wide load does it. */
static inline uint64_t samp_packed_at(const uint8_t *packed, size_t index)
{
    return samp_load_le64(packed + index * SAMP_ADDRESS_SIZE) & 0xFFFFFFFFFFFFU;
}

/* Changes the byte order of such samples. */
void samp_swap_packed(uint8_t *packed, size_t count);

/* Where a real-mode address is in memory. */
static inline uint64_t samp_linear(samp_address address)
{
    return (uint64_t)address.segment * 16 + address.offset;
}

#endif
