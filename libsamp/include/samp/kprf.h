/* kProfiler Mark 2 data sets. kprf(5) has the format; comments give its field names. */
#ifndef SAMP_KPRF_H
#define SAMP_KPRF_H

#include <samp/io.h>
#include <samp/options.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The segment index of a function that is in no segment. */
#define SAMP_KPRF_NO_SEGMENT UINT32_MAX

/* The size of one table in the file. */
typedef struct samp_kprf_extent {
    uint32_t capacity; /* slots; for module segments, bytes */
    uint32_t used;     /* likewise */
    uint32_t offset;
    uint32_t record_size; /* 0 for module segments */
} samp_kprf_extent;

/* May grow. */
typedef struct samp_kprf_header {
    const char *layout; /* "64", "32/8", "32/4", "16/8" or "16/4" */
    uint64_t file_size;
    uint32_t magic;
    uint32_t bits;      /* cFormatBits */
    uint64_t base;      /* uBasePtr: run-time address = stored address + base */
    uint32_t size;      /* cb */
    uint32_t allocated; /* cbAllocated */
    samp_kprf_extent functions, segments, threads, stacks;
    uint32_t max_frames; /* cMaxStackFrames */
    uint32_t command_line_offset, command_line_length;
    const char *command_line; /* NULL if there is none */
} samp_kprf_header;

typedef struct samp_kprf_segment {
    uint64_t base;      /* uBasePtr */
    uint64_t last_byte; /* cbSegmentMinusOne */
    uint32_t number;    /* iSegment */
    uint32_t offset;    /* of the record in the file; ignored when adding */
    uint16_t loaded;    /* fLoaded */
    const char *path;   /* szPath */
} samp_kprf_segment;

/* Over whole calls. With no finished call, min is UINT64_MAX and the others are 0. */
typedef struct samp_kprf_times {
    uint64_t min, max, sum;
} samp_kprf_times;

typedef struct samp_kprf_function {
    uint64_t address;      /* uEntryPtr */
    uint32_t segment;      /* an index, or SAMP_KPRF_NO_SEGMENT */
    uint64_t calls;        /* cOnStack */
    uint64_t calls_made;   /* cCalls */
    samp_kprf_times total; /* OnStack */
    samp_kprf_times self;  /* OnTopOfStack */
} samp_kprf_function;

typedef struct samp_kprf_thread {
    uint64_t id;
    char name[33];  /* ends in NUL; 31 bytes of it are written */
    uint32_t state; /* enmState; 4, terminated, is what gets written */
    uint32_t reserved;
    uint64_t stack_base, max_stack;
    uint64_t calls, overflows, stack_switch_rejects, unwinds;
    uint64_t profiled_ticks, overhead_ticks, sleep_ticks;
    uint32_t stack_offset; /* ignored when adding */
} samp_kprf_thread;

typedef struct samp_kprf_frame {
    uint64_t overhead_ticks, current_overhead_ticks, sleep_ticks;
    uint64_t start;                  /* OnStackStart */
    uint64_t self_ticks, self_start; /* OnTopOfStackTicks, OnTopOfStackStart */
    uint64_t calls_made;
    uint64_t frame_pointer;
    uint32_t function_offset;
} samp_kprf_frame;

/* A stack slot of a data set that was saved in mid-run. */
typedef struct samp_kprf_stack {
    uint32_t offset;
    uint32_t thread_offset; /* 0 in a free slot */
    uint32_t depth;
    const samp_kprf_frame *frames; /* outermost first */
} samp_kprf_stack;

typedef struct samp_kprf samp_kprf;

/* Reads a data set of any layout, with its records as they are stored. */
SAMP_API samp_status samp_kprf_read(samp_input *input, const samp_options *options,
                                    samp_kprf **out, samp_error *err);

/* An empty data set, with addresses of 32 bits (layout 32/8) or 64. */
SAMP_API samp_status samp_kprf_new(unsigned bits, samp_kprf **out, samp_error *err);

SAMP_API void samp_kprf_free(samp_kprf *set);

/* What these return is valid until the set is changed. The header is the one that was
 * read or, once the set has been changed, the one that would be written; its `size` is
 * then the size of the file. The lookup table has one index per function, and lists
 * them by rising address. The first change to a set that was read drops its stacks and
 * adds its base to every address. */
SAMP_API const samp_kprf_header *samp_kprf_get_header(const samp_kprf *set);
SAMP_API const samp_kprf_segment *samp_kprf_segments(const samp_kprf *set, size_t *count);
SAMP_API const samp_kprf_function *samp_kprf_functions(const samp_kprf *set,
                                                       size_t *count);
SAMP_API const uint32_t *samp_kprf_lookup_table(samp_kprf *set, size_t *count);
SAMP_API const samp_kprf_thread *samp_kprf_threads(const samp_kprf *set, size_t *count);
SAMP_API const samp_kprf_stack *samp_kprf_stacks(const samp_kprf *set, size_t *count);

/* Asks for unused slots in the file, as a producer leaves them. A table always has room
 * for what it holds. SAMP_E_LIMIT, here and below, if the file would be too large. */
SAMP_API samp_status samp_kprf_set_capacities(samp_kprf *set, uint32_t functions,
                                              uint32_t segment_bytes, uint32_t threads,
                                              samp_error *err);

/* Adds a segment unless there is one with its path, number and base, which then grows
 * to the larger size. Stores its index in *index. */
SAMP_API samp_status samp_kprf_add_segment(samp_kprf *set,
                                           const samp_kprf_segment *segment,
                                           uint32_t *index, samp_error *err);

/* Adds a function, or adds its figures to those of the function at the same address. */
SAMP_API samp_status samp_kprf_add_function(samp_kprf *set,
                                            const samp_kprf_function *function,
                                            samp_error *err);

SAMP_API samp_status samp_kprf_add_thread(samp_kprf *set, const samp_kprf_thread *thread,
                                          samp_error *err);

SAMP_API samp_status samp_kprf_set_command_line(samp_kprf *set, const char *text,
                                                samp_error *err);

/* Writes a finished data set, without stacks, in layout 64 or else 32/8. Where kPrf2Read
 * would divide by zero, the file differs from the set: it has at least one thread, one
 * call of each function and one profiled tick. A minimum of UINT64_MAX is written as 0.
 */
SAMP_API samp_status samp_kprf_write(samp_kprf *set, samp_output *output,
                                     samp_error *err);

#ifdef __cplusplus
}
#endif

#endif
