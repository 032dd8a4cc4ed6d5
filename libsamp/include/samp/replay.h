/* A sample file as a sequence of samples, each with all that the file says about it. */
#ifndef SAMP_REPLAY_H
#define SAMP_REPLAY_H

#include <samp/smp.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A loaded program or library. May grow. */
typedef struct samp_image {
    const char *path; /* as recorded */
    uint32_t time_stamp;
    samp_address overlay_table;
    bool is_main;
    uint64_t checksum; /* of its code and data, as smp(5) defines it; 0 if unknown */
} samp_image;

/* May grow. */
typedef struct samp_sample {
    uint32_t tick; /* in periods of the timer, also with several threads */
    uint16_t thread;
    samp_address address; /* at run time */
    /* The file stores no sizes, so an address beyond an image's end can seem to be in
     * it. NULL if the address is outside every image. */
    const samp_image *image;
    samp_address link;
    /* Run-time addresses, outermost first; NULL if the file has no call graph for the
     * sample. smprec's files have none, as their stacks must first be checked against the
     * program. To get those, read the file with samp_profile_read() and use
     * <samp/walk.h>, or replay a copy that samp_convert() has made in the format "smp".
     */
    const samp_address *stack;
    size_t depth;
} samp_sample;

typedef struct samp_replay samp_replay;

/* Options: "salvage". */
SAMP_API samp_status samp_replay_open(samp_input *input, const samp_options *options,
                                      samp_replay **out, samp_error *err);

/* Microseconds per tick. */
SAMP_API uint32_t samp_replay_rate(const samp_replay *replay);

/* The next sample in the file, which is time order within each thread, or NULL at the
 * end. It is valid until the next call; its image, until the replay is closed. */
SAMP_API samp_status samp_replay_next(samp_replay *replay, const samp_sample **sample,
                                      samp_error *err);

/* From a run-time address to its image and link address, as things stand at the latest
 * sample. NULL if the address is outside every image. */
SAMP_API const samp_image *samp_replay_to_link(const samp_replay *replay,
                                               samp_address address, samp_address *link);

/* The other way, for an image that a replay gave. False if its address map does not have
 * the segment. */
SAMP_API bool samp_image_to_actual(const samp_image *image, samp_address link,
                                   samp_address *address);

SAMP_API void samp_replay_close(samp_replay *replay);

#ifdef __cplusplus
}
#endif

#endif
