/* The table of a comparison's frames. */
#include "report/sheet.h"

void samp_game_frame_diff_table(samp_report *r, const char *name,
                                const struct samp_game_frame_diff *frames)
{
    samp_sheet_start(r, name, "figure,base,now,change_percent,label");
    for (size_t i = 0; i < frames->figures.count; i++) {
        const struct samp_game_frame_figure *figure = &frames->figures.at[i];
        const double *values = figure->values;

        samp_put_text(r, figure->name);
        for (int side = 0; side < 2; side++)
            samp_put_real(r,
                          figure->kind == SAMP_FIGURE_IS_SECONDS ? SAMP_CELL_SECONDS
                                                                 : SAMP_CELL_REAL,
                          values[side]);
        samp_put_percent(r, values[1] - values[0], values[0]);
        samp_put_text(r, figure->label);
    }
}
