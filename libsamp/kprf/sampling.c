/* The remark in the command line of a data set that was made from samples. Files in
 * users' hands hold these words, so they must never change. */
#include "kprf/set.h"

#include <inttypes.h>

#define OPENING " (sampled every "
#define CLOSING " us; 1 tick = 1 us; calls, minima and maxima are estimates)"

void samp_kprf_describe_sampling(struct samp_buffer *line, uint32_t microseconds)
{
    samp_buffer_printf(line, OPENING "%" PRIu32 CLOSING, microseconds);
}

uint32_t samp_kprf_sampling(const samp_kprf *set, struct samp_span *command)
{
    uint64_t microseconds;

    *command = samp_span_of(set->header.command_line ? set->header.command_line : "");
    size_t start = samp_span_find_last(*command, '(') - 1;
    struct samp_span remark = samp_span_from(*command, start);
    if (!samp_span_skip(&remark, OPENING) ||
        !samp_span_number(&remark, 10, &microseconds) || !samp_span_is(remark, CLOSING) ||
        microseconds > UINT32_MAX)
        return 0;
    *command = samp_span_head(*command, start);
    return (uint32_t)microseconds;
}
