/* The chart of frame times: its data. */
#include "analysis/frames.h"
#include "base/number.h"
#include "formats/html/page.h"

enum {
    /* About a wide screen's pixels. With more frames, a bar is the worst of several. */
    MOST_BARS = 1200
};

static void put_figures(struct samp_page *page, const struct samp_game_frames *f)
{
    samp_sheet_start(page->tables, "frame_figures",
                     "count,length,twice_median,p95,p99,worst,slow,longest_typical");
    samp_put_count(page->tables, f->list.count);
    samp_put_count(page->tables, f->length);
    samp_put_count(page->tables, samp_round(2 * f->median));
    samp_put_count(page->tables, f->p95);
    samp_put_count(page->tables, f->p99);
    samp_put_count(page->tables, f->worst);
    samp_put_count(page->tables, f->slow_count);
    samp_put_count(page->tables, f->slow_count ? (uint64_t)f->threshold : f->worst);
    samp_page_embed(page);
}

static void put_bars(struct samp_page *page, const struct samp_game_frames *f)
{
    const struct samp_game_frame *frames = f->list.at;
    size_t each = (f->list.count - 1) / MOST_BARS + 1;

    samp_sheet_start(page->tables, "frame_bars", "frame,start,length,of");
    for (size_t first = 0; first < f->list.count; first += each) {
        size_t end = SAMP_MIN(first + each, f->list.count);
        size_t worst = first;

        for (size_t i = first; i < end; i++)
            worst = frames[i].length > frames[worst].length ? i : worst;
        samp_put_count(page->tables, worst + 1);
        samp_put_count(page->tables, frames[worst].start);
        samp_put_count(page->tables, frames[worst].length);
        samp_put_count(page->tables, end - first);
    }
    samp_page_embed(page);
}

samp_status samp_page_frames(struct samp_page *page, samp_error *err)
{
    struct samp_game_frames frames = {0};
    samp_status status =
        samp_game_frames_find(page->profile, page->options, &frames, err);

    if (status == SAMP_OK && frames.is_evident) {
        put_figures(page, &frames);
        put_bars(page, &frames);
    }
    samp_game_frames_free(&frames);
    return status == SAMP_OK ? samp_output_status(page->out, err) : status;
}
