/* From a file's ticks to times, in periods of the timer. The samplers for Win32 and OS/2
 * advance one tick for each sample of any thread, and write all threads' blocks together,
 * as a batch; smp(5) says how time follows from that. A zeroed clock is ready for INFO.
 */
#ifndef SAMP_SMP_CLOCK_H
#define SAMP_SMP_CLOCK_H

#include "smp/batch.h"
#include "smp/reader.h"
#include "smp/space.h"

/* What the ticks of a run with several threads turned out to be. */
enum samp_ticking {
    SAMP_TICKS_UNDECIDED,
    SAMP_TICKS_ARE_TIMES,
    SAMP_TICKS_OF_ALL_THREADS,
    SAMP_TICKS_OF_RUNNING_THREAD
};

struct samp_clock {
    bool may_be_shared;
    enum samp_ticking ticking;
    struct samp_batch batch;
    size_t next_block;

    struct samp_clock_thread *threads; /* by number; made when needed */
    uint32_t batches, ranks, ranks_before_run;
};

/* When a block's samples were taken: from `first` on, or else at `first` + spread[i]. */
struct samp_timing {
    uint64_t first;
    const uint32_t *spread;
};

/* Whether INFO is as a sampler leaves it, with one tick for each sample. */
bool samp_ticks_may_be_shared(const samp_block *info);

/* Whether INFO has our own sign that ticks are times. */
bool samp_ticks_are_times(const samp_block *info);

void samp_clock_start(struct samp_clock *clock, const samp_block *info);

/* At the run boundary of a merged file. */
void samp_clock_next_run(struct samp_clock *clock);

/* For the SAMPLES block, not empty, that the reader has just given. */
samp_status samp_clock_time_block(struct samp_clock *clock, samp_reader *reader,
                                  const struct samp_space *space,
                                  struct samp_timing *timing, samp_error *err);

/* Exact for the ticks of the latest batch. Later ticks give later times. */
static inline uint64_t samp_clock_time(const struct samp_clock *clock, uint64_t tick)
{
    return samp_batch_time(&clock->batch, tick);
}

void samp_clock_free(struct samp_clock *clock);

#endif
