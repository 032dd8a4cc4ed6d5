/* Writing and reading the log of callers. */
#include "profile/stack_log.h"

enum {
    /* Up to this many nodes, a tree is small enough for any report. */
    LARGE_TREE = 1 << 20,
    /* The log grows with the samples, even where they repeat, and so does the time to go
     * through it. Past either of these, samples go into the tree again. */
    MOST_WORDS = 128 << 20,
    MOST_FRAMES = 400000000
};
enum {
    WORD_BITS = 15,
    MORE = 1 << WORD_BITS,
    LONGEST_NUMBER = 3, /* words */
    FIXED_NUMBERS = 4
};

bool samp_stack_log_is_due(const struct samp_stack_log *log, const struct samp_tree *tree)
{
    return tree->nodes.count >= LARGE_TREE && log->words.count < MOST_WORDS &&
           log->frames < MOST_FRAMES;
}

static inline uint16_t *put(uint16_t *at, size_t number)
{
    for (; number >= MORE; number >>= WORD_BITS)
        *at++ = (uint16_t)(number | MORE);
    *at = (uint16_t)number;
    return at + 1;
}

static inline uint32_t take(const uint16_t **at)
{
    uint32_t number = 0;

    for (unsigned shift = 0;; shift += WORD_BITS) {
        uint32_t word = *(*at)++;

        number |= (word & (MORE - 1)) << shift;
        if (word < MORE)
            return number;
    }
}

/* Samples that have no callers get another node, even at the same location. */
static samp_status find_node(struct samp_stack_log *log, struct samp_tree *tree,
                             const struct samp_logged_sample *sample, uint32_t *node,
                             samp_error *err)
{
    const uint64_t key = samp_pair_key(sample->root, sample->leaf);

    if ((*node = samp_hash_get(&log->node_of, key)) != SAMP_NONE)
        return SAMP_OK;
    *node = sample->root;
    SAMP_TRY(samp_tree_add_apart(tree, node, sample->leaf, err));
    SAMP_TRY(samp_allocated(SAMP_EXTEND(&log->is_logged, *node + 1U) &&
                                samp_hash_put(&log->node_of, key, *node),
                            err));
    log->is_logged.at[*node] = true;
    if (!log->words.count)
        log->first_node = *node;
    return SAMP_OK;
}

samp_status samp_stack_log_add(struct samp_stack_log *log, struct samp_tree *tree,
                               const struct samp_logged_sample *sample, uint32_t *node,
                               samp_error *err)
{
    const size_t count = sample->caller_count;
    const size_t room = log->words.count + LONGEST_NUMBER * (FIXED_NUMBERS + count);
    const size_t most_kept = SAMP_MIN(count, log->callers.count);
    size_t kept = 0;

    SAMP_TRY(find_node(log, tree, sample, node, err));
    SAMP_TRY(samp_allocated(
        SAMP_RESERVE(&log->words, room) && SAMP_RESERVE(&log->callers, count), err));
    while (kept < most_kept && log->callers.at[kept] == sample->callers[kept])
        kept++;

    uint16_t *at = log->words.at + log->words.count;

    at = put(put(at, sample->number - log->end_sample), *node - log->first_node);
    at = put(put(at, kept), count - kept);
    for (size_t i = kept; i < count; i++) {
        log->callers.at[i] = sample->callers[i];
        at = put(at, sample->callers[i]);
    }
    log->words.count = (size_t)(at - log->words.at);
    log->callers.count = count;
    log->end_sample = sample->number + 1;
    log->frames += count + 1;
    return SAMP_OK;
}

bool samp_stack_log_next(const struct samp_stack_log *log, struct samp_log_entry *entry,
                         uint32_t *callers)
{
    if (entry->next_word == log->words.count)
        return false;

    const uint16_t *at = log->words.at + entry->next_word;

    entry->end_sample += take(&at) + 1;
    entry->node = log->first_node + take(&at);
    entry->kept = take(&at);
    entry->caller_count = entry->kept + take(&at);
    for (size_t i = entry->kept; i < entry->caller_count; i++)
        callers[i] = take(&at);
    entry->next_word = (size_t)(at - log->words.at);
    return true;
}

void samp_stack_log_free(struct samp_stack_log *log)
{
    free(log->words.at);
    free(log->is_logged.at);
    free(log->callers.at);
    samp_hash_free(&log->node_of);
}
