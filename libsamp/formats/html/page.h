/* An HTML report being written, and the tables of its data, which page/data.js reads. */
#ifndef SAMP_FORMATS_HTML_PAGE_H
#define SAMP_FORMATS_HTML_PAGE_H

#include "analysis/fold.h"
#include "analysis/groups.h"
#include "analysis/timeline.h"
#include "base/options.h"
#include "base/output.h"
#include "formats/html/folder_names.h"
#include "profile/profile.h"

struct samp_page {
    const samp_profile *profile;
    const samp_profile *base; /* to compare it with, or NULL */
    const samp_options *options;
    samp_output *out;
    struct samp_buffer text; /* for samp_page_text() */
    size_t columns, cells;   /* of the table being written */

    /* What later tables have to know of earlier ones: */
    struct samp_groups by_line;  /* empty without lines; the page calls these places */
    samp_indexes line_rows;      /* by place: its row of "lines", or SAMP_NONE */
    samp_indexes node_of;        /* by the profile's node: the flame graph's */
    struct samp_timeline phases; /* may be empty */
    bool selects_stacks;         /* the parts tell stacks apart by their addresses */
};

/* For every member of an object but the first. */
void samp_page_key(samp_output *out, const char *key);
void samp_page_flag(samp_output *out, const char *key, bool value);

/* `columns` is separated by commas. The cells follow, row by row. */
void samp_page_table(struct samp_page *page, const char *key, const char *columns);
void samp_page_end_table(const struct samp_page *page);

/* Makes way for a cell. One that is not known is complete with that. */
bool samp_page_cell(struct samp_page *page, bool is_known);

/* Without the folders of any path in it. */
void samp_page_text(struct samp_page *page, const char *text);
/* A line of source or an instruction, as it is. */
void samp_page_code(struct samp_page *page, const char *text);
void samp_page_count(struct samp_page *page, uint64_t count);
/* From a function's start; one that has wrapped round is negative. */
void samp_page_offset(struct samp_page *page, bool is_known, uint32_t offset);
void samp_page_known(struct samp_page *page, bool is_known, uint64_t count);
/* The share of `self` that waits: 1 for a row that is marked as waiting. */
void samp_page_waiting(struct samp_page *page, double waiting, double self);

/* As a string, because JavaScript's numbers would round it. */
void samp_page_thread_id(struct samp_page *page, bool is_known, uint64_t id);

/* Three cells: function, module and image. */
void samp_page_function(struct samp_page *page, uint32_t index);

/* A tree as the flat list that unpackTree() in page/tree.js reads. It has branches, each
 * of which ends in the next node with weight: the depth of its first node, how many nodes
 * it has, their items, and whatever `put_weights` writes for the last. */
void samp_page_tree(samp_output *out, const char *key, const struct samp_tree *tree,
                    const struct samp_outline *outline,
                    void (*put_weights)(samp_output *out, const void *context,
                                        uint32_t node),
                    const void *context);

/* For an extra that failed with `status`: makes a note of `why` and lets the page go on,
 * unless the whole job has to end. */
samp_status samp_page_do_without(const struct samp_page *page, samp_status status,
                                 const samp_error *why, samp_error *err);

/* Each adds the members that the scripts of its name read. */
samp_status samp_page_flame(struct samp_page *page, samp_error *err);
samp_status samp_page_parts(struct samp_page *page, samp_error *err);
samp_status samp_page_frames(struct samp_page *page, samp_error *err);
samp_status samp_page_detail(struct samp_page *page, samp_error *err);
samp_status samp_page_compare(struct samp_page *page, samp_error *err);

#endif
