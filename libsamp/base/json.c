/* Writing JSON. */
#include "base/json.h"

#include "base/escape.h"
#include "base/number.h"

void samp_write_json_string(samp_write_fn *write, void *context, const char *text,
                            bool is_in_html)
{
    enum samp_escaping how = is_in_html ? SAMP_AS_JSON_IN_HTML : SAMP_AS_JSON;
    const char *unwritten = text; /* characters that need no escape go out together */
    struct samp_span rest = samp_span_of(text);

    write(context, "\"", 1);
    while (rest.size) {
        char room[SAMP_ESCAPE_ROOM];
        const char *character = rest.at;
        struct samp_span piece = samp_take_escaped(&rest, how, room);

        if (piece.at == character)
            continue;
        write(context, unwritten, (size_t)(character - unwritten));
        write(context, piece.at, piece.size);
        unwritten = rest.at;
    }
    write(context, unwritten, (size_t)(rest.at - unwritten));
    write(context, "\"", 1);
}

static void write_to_output(void *output, const char *bytes, size_t size)
{
    samp_write(output, bytes, size);
}

void samp_json_string(samp_output *out, const char *text)
{
    samp_write_json_string(write_to_output, out, text, true);
}

void samp_json_real(samp_output *out, double value)
{
    uint64_t whole = samp_round(value + 5e-7 - 0.5);
    uint64_t millionths =
        value > (double)whole ? samp_round((value - (double)whole) * 1e6) : 0;
    char fraction[32];
    size_t length = (size_t)snprintf(fraction, sizeof fraction, ".%06u",
                                     (unsigned)(millionths % 1000000));

    while (length > 0 && (fraction[length - 1] == '0' || fraction[length - 1] == '.'))
        length--;
    samp_write_number(out, whole);
    samp_write(out, fraction, length);
}
