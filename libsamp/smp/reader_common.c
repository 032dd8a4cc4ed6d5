/* What reading and salvaging both need. */
#include "smp/reader.h"

#include "base/input.h"
#include "base/options.h"

samp_status samp_reader_look(samp_reader *r, size_t count, struct samp_cursor *ahead,
                             samp_error *err)
{
    SAMP_TRY(samp_input_peek_lenient(r->input, count, ahead, err));
    ahead->big_endian = r->header.big_endian;
    return SAMP_OK;
}

void samp_reader_fault(samp_reader *r, uint64_t offset, const char *format, ...)
{
    enum {
        MOST_REPORTED = 1000
    };
    samp_error note;
    va_list args;

    if (++r->faults == MOST_REPORTED + 1)
        samp_note(r->options, samp_input_name(r->input), "further faults are not listed");
    if (r->faults > MOST_REPORTED)
        return;
    va_start(args, format);
    samp_vdescribe(&note, SAMP_E_DAMAGED, offset, 0, format, args);
    va_end(args);
    samp_blame(SAMP_E_DAMAGED, samp_input_name(r->input), &note);
    samp_pass_note(r->options, &note);
}
