/* A sample file as things happened, which is not the order of its blocks: images are
 * loaded before their samples, and an event comes just before the first sample that it
 * applies to. Times are in periods of the timer, whatever the ticks counted. */
#ifndef SAMP_SMP_PLAYER_H
#define SAMP_SMP_PLAYER_H

#include "base/run_list.h"
#include "smp/clock.h"
#include "smp/run_boundary.h"

enum samp_record_kind {
    SAMP_RECORD_END,     /* `time` is the length of the run */
    SAMP_RECORD_LOAD,    /* the player's space has changed */
    SAMP_RECORD_EVENT,   /* a mark, overlay load or remap */
    SAMP_RECORD_SAMPLES, /* of one thread, in consecutive periods */
    SAMP_RECORD_LOST,    /* samples were dropped, from `time` on */
    SAMP_RECORD_WEIGHTS, /* what the samples of a converted file stand for */
    SAMP_RECORD_UNKNOWN  /* a block of unknown kind */
};

/* Valid until the next one. */
struct samp_record {
    enum samp_record_kind kind;
    uint64_t time;
    const samp_block *block; /* of an event, a loss, weights or an unknown kind */
    uint32_t run;            /* the index of the run that a mark starts, or 0 */

    uint16_t thread;
    size_t count;
    const uint8_t *packed;            /* for samp_packed_at() */
    const samp_stack_change *changes; /* one per sample, or NULL */
    struct samp_scans *scans; /* for samp_record_scan(), or NULL; never with `changes` */
    size_t first_scan;
    bool is_gapless; /* all samples of its block are in consecutive periods */
};

/* The candidates of a sample in a record that has `scans`, valid until the next call. The
 * index must not fall. The scan's `kept` refers to the sample before it in its block,
 * which may have been in the thread's previous record. */
static inline const samp_scan *samp_record_scan(const struct samp_record *record,
                                                size_t index)
{
    return samp_scans_seek(record->scans, record->first_scan + index);
}

/* Undecoded events, in the order of the file. */
struct samp_event_queue {
    struct samp_buffer bytes;
    size_t next;
};

/* Callers may read the fields up to the first gap. */
struct samp_player {
    samp_reader *reader;
    struct samp_space space;
    uint32_t rate;        /* in microseconds */
    size_t runs_salvaged; /* by EXIT blocks */
    uint64_t lost;        /* samples that were dropped so far */
    bool is_ours;         /* smprec or this library wrote it, as far as is known yet */
    /* The runs that were read so far; one that has not been played yet starts at
     * UINT64_MAX. A block that tells of a run belongs to the last. The caller may take
     * over the list. */
    samp_run_list runs;

    struct samp_clock clock;
    uint64_t stated_ticks, end_time;
    bool loads_were_late, owes_load, ended;

    bool has_run_block;
    struct samp_old_boundaries old_boundaries; /* until then */
    uint16_t previous_kind;
    uint32_t marks_read, marks_played;
    samp_indexes boundaries; /* the marks at which runs start, counted from 1 */
    size_t boundaries_played, runs_started;

    /* Marks have a queue of their own, since a writer need not put marks and overlay
     * events into one order. */
    struct samp_event_queue marks, overlay_events;
    samp_block event;
    struct samp_block_space *event_space; /* made when needed */

    struct samp_step step;
    struct samp_timing timing;
    size_t played, count; /* of the step's samples */
};

/* Prepares a zeroed player, which must be closed whatever happens. */
samp_status samp_player_open(struct samp_player *player, samp_input *input,
                             const samp_options *options, samp_error *err);

samp_status samp_player_next(struct samp_player *player, struct samp_record *record,
                             samp_error *err);

/* Frees what the player holds, and leaves the struct zeroed. */
void samp_player_close(struct samp_player *player);

#endif
