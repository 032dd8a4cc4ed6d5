/* Records a made-up program in one of the address spaces, block for block as Watcom's
 * samplers would:
 *
 *   scene NAME SAMPLES
 *
 * It writes bench.smp, the maps and answers.txt in the current folder. The answers are a
 * line for each function: its name, its samples, and those outside the first and the last
 * hundredth of the run. Nothing of libsamp is used, so that they owe nothing to it. */
#include "draw.h"
#include "files.h"

#include <samp/smp.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PER_FUNCTION = 10,
    FUNCTION_SIZE = 251,
    BUFFERED = (SAMP_MAX_BLOCK - 10) / 6,
    MOST_THREADS = 8,
    MOST_PARTS = 101,
    KINDS = 10,
    BANNER_SIZE = 34,
    LOADS = 10000,
    AREAS = 4,  /* the overlay sections that are in memory at once */
    SLACK = 64, /* paragraphs by which the dynamic manager's choice of place varies */
    LOAD_PARAGRAPH = 0x1237,
    CODE_SELECTOR = 0x23,
    DATA_SELECTOR = 0x2B,
    CODE_START = 0x401000
};

enum space {
    WIN32_IMAGES,
    SEGMENTS,
    STATIC_OVERLAYS,
    DYNAMIC_OVERLAYS
};

/* A part is an image, a segment or an overlay section; part 0 is the program or root. */
static struct scene {
    const char *name;
    enum space space;
    uint32_t parts, idle_parts;
    uint32_t functions; /* in each part; 0 for as many as give each address 2 samples */
    uint32_t threads, marks;
} scenes[] =
    {
        {"flat", WIN32_IMAGES, 1, 0, 2000, 1, 20},
        {"segments", SEGMENTS, 40, 0, 50, 1, 0},
        {"dlls", WIN32_IMAGES, 10, 0, 200, 1, 0},
        {"library", WIN32_IMAGES, 2, 1, 2000, 1, 0},
        {"threads", WIN32_IMAGES, 1, 0, 2000, MOST_THREADS, 0},
        {"static", STATIC_OVERLAYS, MOST_PARTS, 0, 20, 1, 0},
        {"dynamic", DYNAMIC_OVERLAYS, 31, 0, 65, 1, 0},
        {"spread", WIN32_IMAGES, 1, 0, 0, 1, 0},
},
  scene;

static struct answer {
    uint32_t all, middle;
} * answers;

static struct buffer {
    uint32_t tick, count;
    samp_address at[BUFFERED];
} buffers[MOST_THREADS];

static FILE *smp;
static samp_tally tallies[KINDS];
static uint32_t in_area[AREAS];     /* the resident section, or 0 */
static uint16_t placed[MOST_PARTS]; /* a resident section's segment, or 0 */

/* Where things are */

static bool has_overlays(void)
{
    return scene.space >= STATIC_OVERLAYS;
}

static uint32_t part_size(void)
{
    return scene.functions * FUNCTION_SIZE;
}

static uint16_t paragraphs(uint32_t parts)
{
    return (uint16_t)(parts * (part_size() / 16 + 1 + (has_overlays() ? SLACK : 0)));
}

static uint16_t link_segment(uint32_t part)
{
    if (scene.space == SEGMENTS || part == 0)
        return paragraphs(part);
    return paragraphs(scene.space == STATIC_OVERLAYS ? 1 + part % AREAS : 1);
}

static samp_address start_of(uint32_t part)
{
    if (scene.space == WIN32_IMAGES)
        return (samp_address){part ? 0x10001000 + part * 0x230000 : CODE_START,
                              CODE_SELECTOR};
    return (samp_address){
        0, placed[part] ? placed[part] : (uint16_t)(LOAD_PARAGRAPH + link_segment(part))};
}

static const char *file_of(uint32_t part, const char *extension)
{
    static char name[32];

    snprintf(name, sizeof name, part ? "part%u.%s" : "bench%.0u.%s", part,
             extension ? extension
             : part    ? "dll"
                       : "exe");
    return name;
}

/* The maps */

static void print_address(FILE *map, uint32_t part, uint32_t offset)
{
    if (scene.space == WIN32_IMAGES)
        fprintf(map, "%08x", CODE_START + offset);
    else
        fprintf(map, "%04x:%04x", link_segment(part), offset);
}

/* The segments and symbols of the parts from `first` up to `end`. */
static void print_parts(FILE *map, uint32_t first, uint32_t end)
{
    fputs("\n|   Segments   |\n\n", map);
    for (uint32_t part = first; part < end; part++) {
        fprintf(map, "part%u_TEXT   CODE   AUTO   ", part);
        print_address(map, part, 0);
        fprintf(map, "   %08x\n", part_size());
    }
    fputs("\n|   Memory Map   |\n\ns = symbol is static\n\n", map);
    for (uint32_t i = first * scene.functions; i < end * scene.functions; i++) {
        if (i % 20 == 0 || i % scene.functions == 0)
            fprintf(map, "Module: unit%u.obj(unit%u.c)\n", i, i);
        print_address(map, i / scene.functions, i % scene.functions * FUNCTION_SIZE);
        fprintf(map, "%c     function_%u_\n", i % 3 ? ' ' : 's', i);
    }
}

static void write_map(uint32_t image)
{
    FILE *map = create(file_of(image, "map"));

    fprintf(map, "Open Watcom Linker Version 2.0\nExecutable Image: %s\n",
            file_of(image, NULL));
    print_parts(map, image, scene.space == SEGMENTS ? scene.parts : image + 1);
    for (uint32_t section = 1; has_overlays() && section < scene.parts; section++) {
        fprintf(map, "\nOverlay section %u address %04x:0000\n", section,
                link_segment(section));
        print_parts(map, section, section + 1);
    }
    fputs("\n|   Linker Statistics   |\n", map);
    finish(map);
}

/* The blocks */

static void put(uint32_t value, int bytes)
{
    for (; bytes > 0; bytes--, value >>= 8)
        putc((int)(value & 0xFF), smp);
}

static void put_address(samp_address address)
{
    put(address.offset, 4);
    put(address.segment, 2);
}

static void begin_block(enum samp_kind kind, uint32_t tick, size_t body_size)
{
    uint32_t size = (uint32_t)body_size + 8;

    put(tick, 4);
    put(size, 2);
    put(kind, 2);
    tallies[kind].blocks += kind != SAMP_INFO;
    tallies[kind].bytes += kind != SAMP_INFO && kind != SAMP_LAST ? size : 0;
}

static void put_info(uint32_t ticks)
{
    begin_block(SAMP_INFO, ticks, 12 + KINDS * 8);
    put(1000, 4);
    fwrite("\0\0\0\0\0\x0C\x01", 1, 8, smp);
    for (size_t kind = 0; kind < KINDS; kind++) {
        put(tallies[kind].blocks, 4);
        put(tallies[kind].bytes, 4);
    }
}

static void put_pair(uint16_t section, samp_address actual)
{
    begin_block(SAMP_ADDR_MAP, 0, 12);
    put_address((samp_address){0, section});
    put_address(actual);
}

static void put_image(uint32_t image)
{
    const samp_address start = start_of(image);
    char path[64];
    size_t size =
        (size_t)snprintf(path, sizeof path, "C:\\BENCH\\%s", file_of(image, NULL)) + 1;

    begin_block(image ? SAMP_CODE_LOAD : SAMP_MAIN_LOAD, 0, 10 + size);
    put(0, 4);
    put_address((samp_address){0, has_overlays() ? start.segment : 0});
    fwrite(path, 1, size, smp);
    put_pair(scene.space == WIN32_IMAGES, start);
    for (uint16_t data = 2; scene.space == WIN32_IMAGES && data <= 4; data++)
        put_pair(data, (samp_address){start.offset + (part_size() / 4096 + data) * 4096,
                                      DATA_SELECTOR});
}

static void put_mark(uint32_t tick, uint32_t number)
{
    char text[32];
    size_t size = (size_t)snprintf(text, sizeof text, "level %u", number) + 1;

    begin_block(SAMP_MARK, tick, 8 + size);
    put_address(start_of(0));
    put(1, 2);
    fwrite(text, 1, size, smp);
}

/* Loads a section that is not resident, in place of its area's. */
static void load_section(uint32_t tick, uint32_t area)
{
    uint8_t state[(MOST_PARTS + 7) / 8] = {0};
    const size_t state_size = (scene.parts + 6) / 8;
    uint32_t section;

    do
        section = 1 + draw_below(scene.parts - 1);
    while (placed[section] ||
           (scene.space == STATIC_OVERLAYS && section % AREAS != area));
    placed[in_area[area]] = 0;
    in_area[area] = section;
    placed[section] =
        (uint16_t)(LOAD_PARAGRAPH + paragraphs(1 + area) +
                   (scene.space == DYNAMIC_OVERLAYS ? draw_below(SLACK) : 0));
    for (uint32_t bit = 0; bit + 1 < scene.parts; bit++)
        state[bit / 8] |= (uint8_t)((placed[bit + 1] != 0) << bit % 8);
    begin_block(SAMP_OVL_LOAD, tick, 8 + state_size);
    put(section, 2);
    put_address(start_of(0));
    fwrite(state, 1, state_size, smp);
    if (scene.space == DYNAMIC_OVERLAYS) {
        begin_block(SAMP_REMAP_SECTION, tick, 4);
        put(section, 2);
        put(placed[section], 2);
    }
}

static void flush_buffers(void)
{
    for (uint32_t thread = 0; thread < scene.threads; thread++) {
        struct buffer *buffer = &buffers[thread];

        if (!buffer->count)
            continue;
        begin_block(SAMP_SAMPLES, buffer->tick, 2 + buffer->count * 6);
        put(scene.threads > 1 ? 0x120 + thread * 4 : 1, 2);
        for (uint32_t i = 0; i < buffer->count; i++)
            put_address(buffer->at[i]);
        buffer->count = 0;
    }
}

/* The run */

/* A fifth of the time goes to the root, and the rest to the resident sections. */
static uint32_t running_part(uint32_t drawn)
{
    if (!has_overlays())
        return drawn + scene.idle_parts;
    return draw_below(5) ? in_area[drawn % AREAS] : 0;
}

static void take_sample(uint32_t tick, uint32_t ticks, uint32_t drawn)
{
    const uint32_t part = running_part(drawn / PER_FUNCTION / scene.functions);
    const uint32_t function = drawn / PER_FUNCTION % scene.functions;
    struct answer *answer = &answers[part * scene.functions + function];
    struct buffer *buffer = &buffers[tick % scene.threads];

    answer->all++;
    answer->middle += tick >= ticks / 100 && tick < ticks - ticks / 100;
    if (!buffer->count)
        buffer->tick = tick;
    buffer->at[buffer->count] = start_of(part);
    buffer->at[buffer->count].offset +=
        function * FUNCTION_SIZE + 5 + drawn % PER_FUNCTION * 25;
    if (++buffer->count == BUFFERED)
        flush_buffers();
}

static void run(uint32_t ticks, bool is_even)
{
    const uint32_t addresses =
        (scene.parts - scene.idle_parts) * scene.functions * PER_FUNCTION;

    draw_ranks(addresses);
    for (uint32_t area = 0; has_overlays() && area < AREAS; area++)
        load_section(0, area);
    for (uint32_t tick = 0, marks = 0; tick < ticks; tick++) {
        if (has_overlays() && draw_below(ticks) < LOADS)
            load_section(tick, draw_below(AREAS));
        if (draw_below(ticks) < scene.marks)
            put_mark(tick, ++marks);
        take_sample(tick, ticks, is_even ? draw_of_rank(tick % addresses) : draw_zipf());
    }
    flush_buffers();
}

static void record(uint32_t ticks, bool is_even)
{
    smp = create("bench.smp");
    fwrite("WATCOM Profiler data file V2.2\r\n\x1A", 1, BANNER_SIZE, smp);
    put_info(0);
    for (uint32_t i = 0; i < (scene.space == WIN32_IMAGES ? scene.parts : 1); i++) {
        put_image(i);
        write_map(i);
    }
    run(ticks, is_even);
    begin_block(SAMP_LAST, ticks, 0);
    fwrite("\xED\xDE\x02\x02", 1, 4, smp);
    put(BANNER_SIZE, 4);
    if (fseek(smp, BANNER_SIZE, SEEK_SET) != 0)
        abort();
    put_info(ticks);
    finish(smp);
}

static void write_answers(void)
{
    FILE *file = create("answers.txt");

    for (uint32_t i = 0; i < scene.parts * scene.functions; i++)
        fprintf(file, "function_%u %u %u\n", i, answers[i].all, answers[i].middle);
    finish(file);
}

int main(int argc, char **argv)
{
    const uint32_t ticks = argc == 3 ? (uint32_t)strtoul(argv[2], NULL, 0) : 0;

    for (size_t i = 0; ticks >= 100 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scene = scenes[i];
    if (!scene.name) {
        fputs("usage: scene NAME SAMPLES\n", stderr);
        return 2;
    }
    const bool is_even = !scene.functions;
    if (is_even)
        scene.functions = ticks / 2 / PER_FUNCTION;
    answers = calloc((size_t)scene.parts * scene.functions, sizeof *answers);
    if (!answers)
        abort();
    record(ticks, is_even);
    write_answers();
    return 0;
}
