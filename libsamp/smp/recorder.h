/* The recorder's extra services for the rest of the library. */
#ifndef SAMP_SMP_RECORDER_H
#define SAMP_SMP_RECORDER_H

#include "base/run_list.h"
#include "smp/block.h"

#include <samp/recorder.h>

/* samp_recorder_sample() for a caller who knows how the stack changed. `change` gives
 * `kept`, `push` and `frames`, or is NULL for no stack. */
samp_status samp_recorder_change(samp_recorder *recorder, uint16_t thread, uint32_t tick,
                                 samp_address address, const samp_stack_change *change,
                                 samp_error *err);

/* Samples without stacks, from `tick` on, as samp_packed_at() reads them. */
samp_status samp_recorder_packed(samp_recorder *recorder, uint16_t thread, uint32_t tick,
                                 const uint8_t *packed, size_t count, samp_error *err);

struct samp_packed_scans;

/* Packed samples with their candidates, no more than a block holds. */
samp_status samp_recorder_scans(samp_recorder *recorder, uint16_t thread, uint32_t tick,
                                const uint8_t *packed,
                                const struct samp_packed_scans *scans, samp_error *err);

/* A sample with candidates. The scan's `kept` refers to the thread's previous sample. */
samp_status samp_recorder_scan(samp_recorder *recorder, uint16_t thread, uint32_t tick,
                               samp_address address, const samp_scan *scan,
                               samp_error *err);

/* Notes that samples were dropped from `tick` on, unless there are none. */
samp_status samp_recorder_lost(samp_recorder *recorder, uint32_t tick, uint64_t samples,
                               samp_error *err);

/* Starts a run at `tick`, after the mark `boundary`. That is NULL for the first run, and
 * for one that shares the samples of the run before. The caller notes its losses. */
samp_status samp_recorder_run(samp_recorder *recorder, uint32_t tick,
                              const samp_mark_body *boundary, const struct samp_run *run,
                              samp_error *err);

/* samp_recorder_image() with the image's checksum, or 0. */
samp_status samp_recorder_build(samp_recorder *recorder, const samp_load_body *image,
                                uint64_t checksum, const samp_address_pair *pairs,
                                size_t count, samp_error *err);

/* Makes INFO say that the samples are not a Watcom sampler's. A file with several threads
 * gets that sign anyway, as its ticks would otherwise be misread. */
void samp_recorder_claim(samp_recorder *recorder);

/* samp_recorder_finish(), also for a file without images. */
samp_status samp_recorder_end(samp_recorder *recorder, uint32_t ticks, samp_error *err);

/* Writes a finished block, other than samples. */
samp_status samp_recorder_block(samp_recorder *recorder, const samp_block *block,
                                samp_error *err);

/* The first tick that is free for a thread's next sample. */
uint64_t samp_recorder_free_tick(const samp_recorder *recorder, uint16_t thread);

/* Writes out the samples that are waiting for their block to fill. */
samp_status samp_recorder_flush(samp_recorder *recorder, samp_error *err);

#endif
