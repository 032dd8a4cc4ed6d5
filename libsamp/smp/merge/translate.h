/* From a run's addresses to those that mean the same in the merged file. */
#ifndef SAMP_SMP_MERGE_TRANSLATE_H
#define SAMP_SMP_MERGE_TRANSLATE_H

#include "smp/merge/merge.h"

/* How a stretch of addresses in one segment moves. */
struct samp_translation {
    uint64_t start, size; /* as packed addresses */
    uint32_t shift;       /* of the offsets */
    uint16_t segment;
    bool displaced; /* it could not keep its meaning, and is a stand-in */
};

/* Zero one, set `merge`, and feed `merged` the merged file's images. */
struct samp_translator {
    const struct samp_merge *merge;
    struct samp_space merged;

    const struct samp_merge_input *in;
    const struct samp_space *own;
    struct samp_translation latest[256];            /* by the low byte of the segment */
    samp_candidate candidates[SAMP_MAX_CANDIDATES]; /* the outermost is always the last */
    uint8_t *addresses[SAMP_MAX_SCANS_SIZE / SAMP_CANDIDATE_SIZE];
};

/* For a run with this address space; again whenever that has changed. */
void samp_translator_start(struct samp_translator *translator,
                           const struct samp_merge_input *in,
                           const struct samp_space *own);

samp_address samp_translate(struct samp_translator *translator, samp_address address);

/* The same for a scan, which is then valid until the next call. Its `kept` must refer to
 * that of the call before. */
void samp_translate_scan(struct samp_translator *translator, samp_scan *scan);

/* The same, in place, for a block's scans. */
void samp_translate_packed_scans(struct samp_translator *translator,
                                 struct samp_packed_scans *scans);

/* The same for a record's samples. Returns how many had to become stand-ins. */
size_t samp_translate_packed(struct samp_translator *translator, const uint8_t *from,
                             size_t count, uint8_t *to);

void samp_translator_free(struct samp_translator *translator);

#endif
