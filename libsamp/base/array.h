/* Growable arrays. A zeroed one is empty, and free(array.at) releases it. */
#ifndef SAMP_BASE_ARRAY_H
#define SAMP_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The index that stands for no element. */
#define SAMP_NONE UINT32_MAX

// NOLINTNEXTLINE(bugprone-sizeof-expression): a table may well hold pointers
#define SAMP_COUNT(table) (sizeof(table) / sizeof *(table))
#define SAMP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SAMP_MAX(a, b) ((a) > (b) ? (a) : (b))
/* Negative, zero or positive, for qsort. */
#define SAMP_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define SAMP_ARRAY(type)                                                                 \
    struct {                                                                             \
        type *at;                                                                        \
        size_t count, capacity;                                                          \
    }

typedef SAMP_ARRAY(uint32_t) samp_indexes;

/* Those that allocate are false when memory runs out, and then change nothing. */
#define SAMP_RESERVE(array, wanted)                                                      \
    ((wanted) <= (array)->capacity ||                                                    \
     ((array)->at = samp_array_grow((array)->at, &(array)->capacity, (wanted),           \
                                    sizeof *(array)->at),                                \
      (wanted) <= (array)->capacity))

#define SAMP_PUSH(array, value)                                                          \
    (SAMP_RESERVE(array, (array)->count + 1) &&                                          \
     ((array)->at[(array)->count] = (value), (array)->count++, true))

/* For a `number` from a table that counts its keys as they arrive: pushes `value` if the
 * number is new. False for SAMP_NONE too. */
#define SAMP_ENTER(array, number, value)                                                 \
    ((number) < (array)->count || ((number) == (array)->count && SAMP_PUSH(array, value)))

/* Adds zeroed elements until there are at least `wanted`. */
#define SAMP_EXTEND(array, wanted)                                                       \
    (SAMP_RESERVE(array, wanted) &&                                                      \
     (samp_array_zero((array)->at, &(array)->count, (wanted), sizeof *(array)->at),      \
      true))

/* For an array that was copied by assignment: gives it elements of its own. When memory
 * runs out it is false, and `at` is NULL. */
#define SAMP_UNSHARE(array)                                                              \
    ((array)->capacity = (array)->count,                                                 \
     (array)->at = samp_array_duplicate((array)->at, SAMP_BYTES(array)),                 \
     (array)->at || !(array)->count)

#define SAMP_BYTES(array) ((array)->count * sizeof *(array)->at)

#define SAMP_SORT(array, compare)                                                        \
    samp_sort((array)->at, (array)->count, sizeof *(array)->at, compare)

/* How many elements have a key <= `key`, in an array sorted by the uint64_t that each
 * element starts with. */
#define SAMP_RANK(array, key)                                                            \
    samp_rank((array)->at, (array)->count, sizeof *(array)->at, key)

/* On failure, returns `items` and leaves the capacity alone. */
void *samp_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
void *samp_array_duplicate(const void *items, size_t size);
void samp_array_zero(void *items, size_t *count, size_t wanted, size_t item_size);
void samp_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *));
size_t samp_rank(const void *items, size_t count, size_t item_size, uint64_t key);

/* The order that SAMP_RANK needs. */
int samp_by_key(const void *left, const void *right);

/* Stands for an element, to sort by a key. Ties keep the order of their indexes. */
struct samp_keyed {
    uint64_t key;
    uint32_t index;
};

typedef SAMP_ARRAY(struct samp_keyed) samp_keyed_list;

int samp_keyed_order(const void *left, const void *right);

static inline uint64_t samp_key_at(const void *items, size_t index, size_t item_size)
{
    uint64_t key;

    memcpy(&key, (const char *)items + index * item_size, sizeof key);
    return key;
}

/* calloc, but NULL always means failure, even for no elements. */
static inline void *samp_zeroed(size_t count, size_t item_size)
{
    return calloc(count ? count : 1, item_size);
}

/* The same for indexes that are all SAMP_NONE. */
static inline uint32_t *samp_unset_indexes(size_t count)
{
    uint32_t *indexes = samp_zeroed(count, sizeof *indexes);

    return indexes ? memset(indexes, 0xFF, count * sizeof *indexes) : NULL;
}

#endif
