/* A data set in full. One walk over its fields prints either JSON or an indented list,
 * so the two cannot differ in what they show. */
#include "smpdump/smpdump.h"

#include <inttypes.h>
#include <string.h>

struct printer {
    bool json;
    int depth;
    bool is_first; /* nothing has been printed in the innermost object or list */
};

static void print_key(struct printer *p, const char *key)
{
    if (p->json)
        printf("%s\n%*s", p->is_first ? "" : ",", p->depth, "");
    else
        printf("%*s", 2 * (p->depth - 1), "");
    if (key)
        printf(p->json ? "\"%s\": " : "%-20s ", key);
    p->is_first = false;
}

static void number(struct printer *p, const char *key, uint64_t value)
{
    print_key(p, key);
    printf(p->json ? "%" PRIu64 : "%" PRIu64 "\n", value);
}

static void address(struct printer *p, const char *key, uint64_t value)
{
    print_key(p, key);
    printf(p->json ? "%" PRIu64 : "0x%" PRIx64 "\n", value);
}

static void text(struct printer *p, const char *key, const char *value)
{
    print_key(p, key);
    if (p->json && value)
        json_string(value);
    else if (p->json)
        fputs("null", stdout);
    else if (!value)
        puts("(none)");
    if (p->json || !value)
        return;
    putchar('"');
    cli_print_safely(stdout, value);
    puts("\"");
}

static void open_list(struct printer *p, const char *key)
{
    if (!p->json)
        return;
    print_key(p, key);
    putchar('[');
    p->depth++;
    p->is_first = true;
}

/* `index` is negative for an object that is not in a list. */
static void open_object(struct printer *p, const char *name, long index)
{
    print_key(p, p->json && index < 0 ? name : NULL);
    if (p->json)
        putchar('{');
    else if (index < 0)
        printf("%s:\n", name);
    else
        printf("%s %ld:\n", name, index);
    p->depth++;
    p->is_first = true;
}

static void close_with(struct printer *p, char bracket)
{
    p->depth -= p->json || bracket == '}';
    if (p->json)
        printf("\n%*s%c", p->depth, "", bracket);
    p->is_first = false;
}

static void print_extent(struct printer *p, const samp_kprf_extent *extent,
                         const char *const keys[4])
{
    number(p, keys[0], extent->capacity);
    number(p, keys[1], extent->used);
    address(p, keys[2], extent->offset);
    if (keys[3])
        number(p, keys[3], extent->record_size);
}

static void print_header(struct printer *p, const samp_kprf_header *h)
{
    static const char *const keys[][4] = {
        {"cMaxFunctions", "cFunctions", "offFunctions", "cbFunction"},
        {"cbMaxModSegs", "cbModSegs", "offModSegs", NULL},
        {"cMaxThreads", "cThreads", "offThreads", "cbThread"},
        {"cMaxStacks", "cStacks", "offStacks", "cbStack"}};

    text(p, "format", "kprf");
    text(p, "layout", h->layout);
    number(p, "fileSize", h->file_size);
    text(p, "commandLine", h->command_line);
    open_object(p, "header", -1);
    address(p, "u32Magic", h->magic);
    number(p, "cFormatBits", h->bits);
    address(p, "uBasePtr", h->base);
    number(p, "cb", h->size);
    number(p, "cbAllocated", h->allocated);
    print_extent(p, &h->functions, keys[0]);
    print_extent(p, &h->segments, keys[1]);
    print_extent(p, &h->threads, keys[2]);
    print_extent(p, &h->stacks, keys[3]);
    number(p, "cMaxStackFrames", h->max_frames);
    address(p, "offCommandLine", h->command_line_offset);
    number(p, "cchCommandLine", h->command_line_length);
    close_with(p, '}');
}

static void print_lookup_table(struct printer *p, samp_kprf *set)
{
    size_t count;
    const uint32_t *indexes = samp_kprf_lookup_table(set, &count);

    print_key(p, "aiFunctions");
    putchar('[');
    for (size_t i = 0; i < count; i++)
        printf("%s%" PRIu32, i ? ", " : "", indexes[i]);
    fputs(p->json ? "]" : "]\n", stdout);
}

static void print_segment(struct printer *p, const samp_kprf_segment *segment)
{
    address(p, "offset", segment->offset);
    address(p, "uBasePtr", segment->base);
    address(p, "cbSegmentMinusOne", segment->last_byte);
    number(p, "iSegment", segment->number);
    number(p, "fLoaded", segment->loaded);
    number(p, "cchPath", strlen(segment->path));
    text(p, "szPath", segment->path);
}

static void print_times(struct printer *p, const char *key, const char *meaning,
                        const samp_kprf_times *t)
{
    print_key(p, key);
    if (p->json)
        printf("{\"MinTicks\": %" PRIu64 ", \"MaxTicks\": %" PRIu64
               ", \"SumTicks\": %" PRIu64 "}",
               t->min, t->max, t->sum);
    else if (t->min == UINT64_MAX && !t->max && !t->sum)
        puts("no finished call");
    else
        printf("%" PRIu64 " %s ticks; per call %" PRIu64 " to %" PRIu64 "\n", t->sum,
               meaning, t->min, t->max);
}

static void print_function(struct printer *p, const samp_kprf_function *f,
                           const samp_kprf_segment *segments)
{
    address(p, "uEntryPtr", f->address);
    address(p, "offModSeg",
            f->segment == SAMP_KPRF_NO_SEGMENT ? 0 : segments[f->segment].offset);
    number(p, "cOnStack", f->calls);
    number(p, "cCalls", f->calls_made);
    print_times(p, "OnStack", "inclusive", &f->total);
    print_times(p, "OnTopOfStack", "self", &f->self);
}

static void print_thread(struct printer *p, const samp_kprf_thread *t)
{
    text(p, "szName", t->name);
    number(p, "ThreadId", t->id);
    number(p, "enmState", t->state);
    number(p, "Reserved0", t->reserved);
    address(p, "uStackBasePtr", t->stack_base);
    number(p, "cbMaxStack", t->max_stack);
    number(p, "cCalls", t->calls);
    number(p, "cOverflows", t->overflows);
    number(p, "cStackSwitchRejects", t->stack_switch_rejects);
    number(p, "cUnwinds", t->unwinds);
    number(p, "ProfiledTicks", t->profiled_ticks);
    number(p, "OverheadTicks", t->overhead_ticks);
    number(p, "SleepTicks", t->sleep_ticks);
    address(p, "offStack", t->stack_offset);
}

static void print_stack(struct printer *p, const samp_kprf_stack *stack)
{
    address(p, "offset", stack->offset);
    address(p, "offThread", stack->thread_offset);
    number(p, "cFrames", stack->depth);
    open_list(p, "frames");
    for (uint32_t i = 0; i < stack->depth; i++) {
        const samp_kprf_frame *frame = &stack->frames[i];

        open_object(p, "frame", (long)i);
        number(p, "OverheadTicks", frame->overhead_ticks);
        number(p, "CurOverheadTicks", frame->current_overhead_ticks);
        number(p, "SleepTicks", frame->sleep_ticks);
        number(p, "OnStackStart", frame->start);
        number(p, "OnTopOfStackTicks", frame->self_ticks);
        number(p, "OnTopOfStackStart", frame->self_start);
        number(p, "cCalls", frame->calls_made);
        address(p, "uFramePtr", frame->frame_pointer);
        address(p, "offFunction", frame->function_offset);
        close_with(p, '}');
    }
    close_with(p, ']');
}

static void print_tables(struct printer *p, const samp_kprf *set)
{
    static const char *const names[][2] = {{"modsegs", "module segment"},
                                           {"functions", "function"},
                                           {"threads", "thread"},
                                           {"stacks", "stack"}};
    size_t counts[CLI_COUNT(names)];
    const samp_kprf_segment *segments = samp_kprf_segments(set, &counts[0]);
    const samp_kprf_function *functions = samp_kprf_functions(set, &counts[1]);
    const samp_kprf_thread *threads = samp_kprf_threads(set, &counts[2]);
    const samp_kprf_stack *stacks = samp_kprf_stacks(set, &counts[3]);

    for (size_t table = 0; table < CLI_COUNT(names); table++) {
        open_list(p, names[table][0]);
        for (size_t i = 0; i < counts[table]; i++) {
            open_object(p, names[table][1], (long)i);
            if (table == 0)
                print_segment(p, &segments[i]);
            else if (table == 1)
                print_function(p, &functions[i], segments);
            else if (table == 2)
                print_thread(p, &threads[i]);
            else
                print_stack(p, &stacks[i]);
            close_with(p, '}');
        }
        close_with(p, ']');
    }
}

void dump_kprf(samp_kprf *set, bool json)
{
    struct printer p = {json, 1, true};

    fputs(json ? "{" : "kProfiler data set\n", stdout);
    print_header(&p, samp_kprf_get_header(set));
    print_lookup_table(&p, set);
    print_tables(&p, set);
    fputs(json ? "\n}\n" : "", stdout);
}
