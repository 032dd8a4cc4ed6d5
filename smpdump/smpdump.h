/* The parts of smpdump. All of them only print; the library does the work. */
#ifndef SMPDUMP_SMPDUMP_H
#define SMPDUMP_SMPDUMP_H

#include "cli/cli.h"

enum style {
    STYLE_TEXT,
    STYLE_CSV,
    STYLE_JSON
};

/* What the command line asks for, beyond cli_options(). */
struct request {
    const char *path;
    const char *mode;     /* "dump", or the option that chose another */
    const char *argument; /* of that option */
    const char *table;
    enum style style;
    bool has_row_limit;
    char title[16]; /* the mode in a message: "the dump", "--top" */
};

/* Exits on wrong usage. */
void read_request(struct request *request, int argc, char **argv);
/* Likewise, once the report that was asked for, if any, has taken its own options. */
void refuse_options_of_other_reports(const struct request *request);

/* The block dump. `brief` leaves out the samples, and `symbolize` names addresses. */
samp_status dump_blocks(samp_input *input, bool brief, bool symbolize, samp_error *err);
samp_status dump_blocks_json(samp_input *input, samp_error *err);
/* Two digits for each byte. */
void print_hex(const uint8_t *bytes, size_t size);

/* samp_kind_name(), with smprec's kinds too. */
const char *kind_name_or(size_t kind, const char *unknown);

/* The words for a RECORDER block's target, and for the kind of its machine. */
const char *target_name(unsigned target);
const char *machine_kind(const samp_recorder_body *recorder);

void dump_kprf(samp_kprf *set, bool json);

/* A JSON string, with its quotes. */
void json_string(const char *text);

void print_table_csv(const samp_table *table);
/* All of a report's tables from `first` on, or only that one. */
void print_report_json(const char *name, const samp_profile_facts *facts,
                       const samp_table *first, bool only_first);

/* How one column of a table appears in text. */
struct column_view {
    const char *column; /* NULL ends a list */
    const char *heading;
    /* When the table is too wide, columns with the highest number go first; 0 stays. */
    int expendable;
    enum {
        AS_VALUE,
        AS_NONZERO,
        AS_BAR,
        AS_CHANGE,
        AS_TREE,
        AS_PLACE,   /* a name that is cut keeps its offset */
        AS_WAITING, /* "waiting", with the share unless the row is marked as all that */
        AS_WORD     /* a flag, as the column's name or nothing */
    } as;
};

/* The columns that say what a row is. Where there is a place, such as draw+0x10, it
 * stands for the function, and the others give way to it. */
#define IDENTITY_VIEWS(has_place)                                                        \
    {"waiting_percent", "", 0, AS_WAITING},                                              \
        {"address", "address", (has_place) ? 2 : 0, AS_VALUE},                           \
        {"thread", "thread", 0, AS_VALUE}, {"name", "name", 0, AS_VALUE},                \
        {"depth", "depth", 0, AS_VALUE},                                                 \
        {(has_place) ? "place" : "function", "function", 0,                              \
         (has_place) ? AS_PLACE : AS_VALUE},                                             \
        {"instruction", "instruction", 0, AS_VALUE},                                     \
        {"module", "module", (has_place) ? 2 : 1, AS_VALUE},                             \
        {"file", "file", (has_place) ? 3 : 0, AS_VALUE},                                 \
        {"line", "line", (has_place) ? 1 : 0, AS_VALUE},                                 \
    {                                                                                    \
        "image", "image", (has_place) ? 4 : 2, AS_VALUE                                  \
    }

/* Aligned columns that fit the terminal. Columns without content are left out. */
void print_table_text(const samp_table *table, size_t first_row, size_t end_row,
                      const struct column_view *views);

/* The same, but with a line in place of each stretch that end_of_fold() gives. */
void print_table_folded(const samp_table *table, size_t first_row, size_t end_row,
                        const struct column_view *views);

/* Of the rows from `first` to `end`: if a long stretch without samples is to be left out
 * from `row` on, the row after it, and otherwise `row`. */
size_t end_of_fold(const samp_table *table, size_t first, size_t row, size_t end);
/* The rest of a line of which `used` characters are printed, cut to fit the terminal. */
void print_to_fit(size_t used, const char *text);
void print_fold(size_t used, size_t count, const char *what);

/* Every column, under its own name. */
void print_table_plainly(const samp_table *table);

/* Cells. A text is empty if the cell has none. */
bool has_column(const samp_table *table, const char *column);
const char *text_of(const samp_cell *cell);
const char *text_at(const samp_table *table, size_t row, const char *column);
uint64_t count_at(const samp_table *table, size_t row, const char *column);
double real_at(const samp_table *table, size_t row, const char *column);

/* Text for a cell of any type, in `buffer` unless the cell holds it. */
enum {
    CELL_SIZE = 400
};
const char *cell_text(const samp_cell *cell, char buffer[CELL_SIZE]);
bool has_fraction(double value);
const char *seconds_text(double seconds, char buffer[CELL_SIZE]);

/* The width to keep to, or 0. No text is cut or broken to less than NARROWEST. */
enum {
    NARROWEST = 8
};
size_t screen_width(void);
/* The bytes in the first `most` characters; *width gets how many characters that is. */
size_t measure(const char *text, size_t most, size_t *width);

/* Prints a sentence or two, broken at blanks to fit the terminal. */
void print_paragraph(const char *lead, const char *text);

/* A paragraph that is being put together. What does not fit is dropped. */
struct line {
    char text[2048];
};
void add_text(struct line *line, const char *format, ...) CLI_PRINTF(2, 3);
/* Adds nothing for an empty cell. */
void add_cell(struct line *line, const char *before, const samp_table *table, size_t row,
              const char *column, const char *after);
/* Prints it unless it is empty, and empties it. */
void print_line(const char *label, struct line *line);

/* The first line of most reports, and a blank one. */
void print_title(const samp_profile_facts *facts, const char *remark);

/* Parts that several reports have. A table without rows prints nothing. */
void print_frame_figures(const samp_table *figures);
void print_advice(const samp_table *advice);

typedef void text_report_fn(const samp_report *report, const samp_profile_facts *facts);
text_report_fn print_top, print_summary, print_frames, print_tree, print_callers,
    print_timeline, print_diff;

/* These leave out long stretches without samples, if they are to `fold`. */
typedef void text_listing_fn(const samp_report *report, const samp_profile_facts *facts,
                             bool fold);
text_listing_fn print_annotation, print_disassembly;

/* Names what broke --fail-above on standard error; false if nothing did. */
bool report_regressions(const samp_report *report);

#endif
