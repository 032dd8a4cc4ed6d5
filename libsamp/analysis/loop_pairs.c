/* Pairing the loops of two builds. Offsets and lines move with every edit, and the order
 * of loops changes whenever one is added or removed. So loops are recognised by their
 * instructions. */
#include "analysis/loop_pairs.h"

/* A function on one side: its own entry, which comes first, and its loops. */
struct nest {
    struct samp_side_loop *at;
    size_t count;
};

static int by_function(const void *left, const void *right)
{
    const struct samp_side_loop *a = left;
    const struct samp_side_loop *b = right;

    if (a->function != b->function)
        return SAMP_ORDER(a->function, b->function);
    return SAMP_ORDER(samp_pair_key((uint32_t)a->side, a->info->number),
                      samp_pair_key((uint32_t)b->side, b->info->number));
}

/* Whether all loops are where they were. One at each depth may have been edited, since
 * its unchanged neighbours then leave no doubt about which it is. `edited` is empty. */
static bool are_in_place(struct nest base, struct nest now, struct samp_hash *edited,
                         bool *good)
{
    if (base.count != now.count)
        return false;
    for (size_t i = 0; i < base.count; i++) {
        const struct samp_loop_info *a = base.at[i].info;
        const struct samp_loop_info *b = now.at[i].info;

        if (a->depth != b->depth)
            return false;
        if (a->fingerprint == b->fingerprint)
            continue;
        if (samp_hash_get(edited, a->depth) != SAMP_NONE)
            return false;
        *good &= samp_hash_put(edited, a->depth, 0);
    }
    return true;
}

#define AMBIGUOUS (SAMP_NONE - 1)

/* Maps each fingerprint that the function has just once to the number of that loop. */
static bool index_loops(struct nest nest, struct samp_hash *index)
{
    for (size_t i = 0; i < nest.count; i++) {
        const struct samp_loop_info *loop = nest.at[i].info;
        bool is_new = samp_hash_get(index, loop->fingerprint) == SAMP_NONE;

        if (loop->depth &&
            !samp_hash_put(index, loop->fingerprint, is_new ? loop->number : AMBIGUOUS))
            return false;
    }
    return true;
}

static bool is_single(const struct samp_loop_info *loop, const struct samp_hash index[2])
{
    return loop->depth && (samp_hash_get(&index[0], loop->fingerprint) >= AMBIGUOUS ||
                           samp_hash_get(&index[1], loop->fingerprint) >= AMBIGUOUS);
}

static bool has_single(struct nest nest, const struct samp_hash index[2])
{
    for (size_t i = 0; i < nest.count; i++)
        if (is_single(nest.at[i].info, index))
            return true;
    return false;
}

/* Gives paired loops the number that they have in the base. If both sides have unpaired
 * loops, those may be edits of each other; they are then counted for their function
 * instead, and the result is true. */
static bool renumber(const struct nest nests[2], const struct samp_hash index[2])
{
    bool is_unsure = has_single(nests[0], index) && has_single(nests[1], index);

    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < nests[side].count; i++) {
            struct samp_loop_info *loop = nests[side].at[i].info;

            if (loop->depth && !is_single(loop, index))
                loop->number = samp_hash_get(&index[0], loop->fingerprint);
            else if (loop->depth && is_unsure)
                *loop = *nests[side].at[0].info;
            else if (loop->depth && side)
                loop->number += (uint32_t)nests[0].count;
        }
    }
    return is_unsure;
}

static bool pair_nests(const struct nest nests[2], size_t *unpaired)
{
    struct samp_hash edited = {0};
    struct samp_hash index[2] = {{0}, {0}};
    bool good = true;

    if (!are_in_place(nests[0], nests[1], &edited, &good)) {
        good =
            good && index_loops(nests[0], &index[0]) && index_loops(nests[1], &index[1]);
        if (good && renumber(nests, index))
            ++*unpaired;
    }
    samp_hash_free(&edited);
    samp_hash_free(&index[0]);
    samp_hash_free(&index[1]);
    return good;
}

bool samp_loops_pair(struct samp_side_loop *loops, size_t count, size_t *unpaired)
{
    *unpaired = 0;
    if (count)
        qsort(loops, count, sizeof *loops, by_function);
    for (size_t i = 0; i < count;) {
        uint32_t function = loops[i].function;
        struct nest nests[2] = {{loops + i, 0}, {loops + i, 0}};

        for (; i < count && loops[i].function == function; i++)
            nests[loops[i].side].count++;
        nests[1].at += nests[0].count;
        if (!pair_nests(nests, unpaired))
            return false;
    }
    return true;
}
