/* The untyped halves of the macros in array.h. */
#include "base/array.h"

enum {
    /* From this size on, spare room matters more than how often an array moves. */
    LARGE = 8 << 20
};

void *samp_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    const size_t most = SAMP_MIN(SIZE_MAX / 2 / item_size, (size_t)INT32_MAX);

    if (wanted > most)
        return items;
    size_t spare = *capacity / (*capacity * item_size < LARGE ? 2 : 8) + 8;
    size_t room = SAMP_MAX(wanted, SAMP_MIN(*capacity + spare, most));
    void *grown = realloc(items, room * item_size);
    if (!grown)
        return items;
    *capacity = room;
    return grown;
}

void *samp_array_duplicate(const void *items, size_t size)
{
    void *copy = size ? malloc(size) : NULL;

    return copy ? memcpy(copy, items, size) : NULL;
}

void samp_array_zero(void *items, size_t *count, size_t wanted, size_t item_size)
{
    if (wanted <= *count)
        return;
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
}

void samp_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *))
{
    /* qsort may not be given the NULL of an empty array. */
    if (count > 1)
        qsort(items, count, item_size, compare);
}

int samp_by_key(const void *left, const void *right)
{
    return SAMP_ORDER(samp_key_at(left, 0, 0), samp_key_at(right, 0, 0));
}

int samp_keyed_order(const void *left, const void *right)
{
    const struct samp_keyed *a = left;
    const struct samp_keyed *b = right;

    return a->key != b->key ? SAMP_ORDER(a->key, b->key) : SAMP_ORDER(a->index, b->index);
}

size_t samp_rank(const void *items, size_t count, size_t item_size, uint64_t key)
{
    size_t low = 0;

    while (low < count) {
        size_t middle = low + (count - low) / 2;

        if (samp_key_at(items, middle, item_size) <= key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
