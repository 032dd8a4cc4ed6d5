/* Profile to one self-contained HTML page. */
#include "formats/format.h"
#include "formats/json.h"

samp_status samp_export_html(samp_profile *profile, samp_output *output,
                             const samp_options *options, samp_error *err)
{
    (void)options;
    samp_write_text(output, "<!doctype html><script type=\"application/json\">");
    samp_json_string(output, profile->program);
    samp_write_text(output, "</script>\n");
    return samp_output_status(output, err);
}
