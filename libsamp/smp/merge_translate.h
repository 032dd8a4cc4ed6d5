/* From a run's addresses to those that mean the same in the merged file. */
#ifndef SAMP_SMP_MERGE_TRANSLATE_H
#define SAMP_SMP_MERGE_TRANSLATE_H

#include "smp/merge.h"

/* How a stretch of addresses in one segment moves. */
struct samp_translation {
    uint64_t start, size; /* as keys */
    uint32_t shift;       /* of the offsets */
    uint16_t segment;
    bool displaced; /* it could not keep its meaning, and is a stand-in */
};

/* Zero one, set `merge`, and feed `merged` the merged file's images. */
struct samp_translator {
    const struct samp_merge *merge;
    struct samp_space merged;

    const struct samp_run *run;
    struct samp_space own;
    struct samp_translation latest[256]; /* by the low byte of the segment */
};

void samp_translator_start_run(struct samp_translator *translator,
                               const struct samp_run *run);

/* For the run's blocks that change its address space. */
samp_status samp_translator_feed(struct samp_translator *translator,
                                 const samp_block *block, samp_error *err);

/* `to` may be `from`. Returns how many had to become stand-ins. */
size_t samp_translate(struct samp_translator *translator, const samp_address *from,
                      size_t count, samp_address *to);

void samp_translator_free(struct samp_translator *translator);

#endif
