/* Makes a 32-bit program of 600 functions, runs it in thought, and records it as smprec
 * would:
 *
 *   calls varied|deep SAMPLES
 *
 * It writes code.bin, bench.map, answers.txt and blocks.bin, which hours.py puts into a
 * sample file. The answers are those of scene.c, with each function's total behind them.
 *
 * The functions lie in 24 levels, and each calls six of the next level. Every other one
 * has local variables that it never fills, so old return addresses show through. */
#include "draw.h"
#include "files.h"

#include <samp/smp.h>

#include <string.h>

enum {
    LEVELS = 24,
    PER_LEVEL = 25,
    FUNCTIONS = LEVELS * PER_LEVEL,
    CALLS = 6,
    SAVED_REGISTERS = 2,
    MOST_LOCALS = 6,
    MOST_WORDS = LEVELS * (1 + SAVED_REGISTERS + MOST_LOCALS)
};
/* A function is a prologue, CALLS times some work and a call, and an epilogue. */
enum {
    BASE = 0x08048100,
    START_SIZE = 16,
    PROLOGUE_SIZE = 5,
    WORK_INSTRUCTIONS = 5,
    WORK_SIZE = 2 * WORK_INSTRUCTIONS,
    STEP_SIZE = WORK_SIZE + 5,
    FUNCTION_SIZE = PROLOGUE_SIZE + CALLS * STEP_SIZE + 6
};
enum {
    SELECTOR = 1,
    PER_BLOCK = 256,
    PER_FRAME = 14,
    MOST_ENTRY_SIZE = 8 + 8 * MOST_WORDS
};

/* From one sample to the next, up to `most_returns` calls return. New ones then take the
 * stack to a depth between the other two. */
static struct shape {
    uint32_t least_depth, most_depth, most_returns;
} shape;

static struct function {
    uint32_t locals, callees[CALLS];
    uint32_t self, middle, total;
} functions[FUNCTIONS];

static uint32_t running[LEVELS], depth;
/* The stack by height: a return address, or 0 for any other word. */
static uint32_t words[MOST_WORDS + 1], height;

static uint32_t address_of(uint32_t function)
{
    return BASE + START_SIZE + function * FUNCTION_SIZE;
}

static uint32_t step_of(uint32_t function, uint32_t step)
{
    return address_of(function) + PROLOGUE_SIZE + step * STEP_SIZE;
}

static uint8_t *put(uint8_t *at, uint32_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *at++ = (uint8_t)(value >> 8 * i);
    return at;
}

/* The program */

static void write_call(FILE *code, uint32_t callee)
{
    uint8_t call[5] = {0xE8};

    put(call + 1, address_of(callee) - (BASE + (uint32_t)ftell(code) + 5), 4);
    fwrite(call, 1, sizeof call, code);
}

static void write_function(FILE *code, uint32_t index)
{
    struct function *function = &functions[index];
    const uint32_t next_level = (index / PER_LEVEL + 1) * PER_LEVEL;

    function->locals = index % 2 ? 1 + draw_below(MOST_LOCALS) : 0;
    /* push ebx; push ecx; sub esp, n */
    fprintf(code, "\x53\x51\x83\xEC%c", (int)(4 * function->locals));
    for (uint32_t i = 0; i < CALLS; i++) {
        fputs("\x01\xD8\x89\xC1\x31\xD2\x29\xCB\x21\xC8", code);
        function->callees[i] = next_level + draw_below(PER_LEVEL);
        if (next_level < FUNCTIONS)
            write_call(code, function->callees[i]);
        else
            fputs("\xB8\x01\x01\x01\x01", code);
    }
    /* add esp, n; pop ecx; pop ebx; ret */
    fprintf(code, "\x83\xC4%c\x59\x5B\xC3", (int)(4 * function->locals));
}

static void write_program(void)
{
    FILE *code = create("code.bin"), *map = create("bench.map");

    write_call(code, 0);
    /* The start-up code ends the program through DOS. */
    fputs("\xB4\x4C\xCD\x21\x0F\x0B\x90\x90\x90\x90\x90", code);
    fprintf(map,
            "Open Watcom Linker Version 2.0\n\n_TEXT CODE AUTO %08x %08x\n\n"
            "s = symbol is static\nModule: start.obj(start.c)\n%08x  start_\n",
            BASE, address_of(FUNCTIONS) - BASE, BASE);
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        write_function(code, i);
        if (i % 20 == 0)
            fprintf(map, "Module: part%u.obj(part%u.c)\n", i / 20, i / 20);
        fprintf(map, "%08x  function_%u_\n", address_of(i), i);
    }
    fputs("\n|   Linker Statistics   |\n", map);
    finish(code);
    finish(map);
}

/* The run */

static void enter(uint32_t function, uint32_t return_address)
{
    words[++height] = return_address;
    for (uint32_t i = 0; i < SAVED_REGISTERS; i++)
        words[++height] = 0;
    height += functions[function].locals;
    running[depth++] = function;
}

static void leave(void)
{
    height -= 1 + SAVED_REGISTERS + functions[running[--depth]].locals;
}

/* Runs until the next sample, and returns its address. */
static uint32_t advance(void)
{
    const uint32_t returns = draw_below(shape.most_returns + 1);
    const uint32_t wanted =
        shape.least_depth + draw_below(shape.most_depth - shape.least_depth + 1);

    for (uint32_t i = 0; depth > 1 && (i < returns || depth > wanted); i++)
        leave();
    while (depth < wanted) {
        const uint32_t caller = running[depth - 1], step = draw_below(CALLS);

        enter(functions[caller].callees[step], step_of(caller, step + 1));
    }
    return step_of(running[depth - 1], draw_below(CALLS)) +
           2 * draw_below(WORK_INSTRUCTIONS);
}

static void count_sample(bool is_in_middle)
{
    functions[running[depth - 1]].self++;
    functions[running[depth - 1]].middle += is_in_middle;
    for (uint32_t i = 0; i < depth; i++)
        functions[running[i]].total++;
}

/* The recording */

static uint8_t *put_scan(uint8_t *entry, bool is_first)
{
    static uint32_t former[MOST_WORDS + 1], former_height;
    uint32_t same = 0, kept = 0, count = 0;
    uint8_t *at = entry + 8;

    while (!is_first && same < height && same < former_height &&
           words[same + 1] == former[same + 1])
        kept += words[++same] != 0;
    for (uint32_t i = height; i > same; i--) {
        if (words[i]) {
            at = put(put(put(at, i, 2), words[i], 4), SELECTOR, 2);
            count++;
        }
    }
    put(put(entry, kept << 8 | count << 16, 4), height, 4);
    memcpy(former, words, sizeof former);
    former_height = height;
    return at;
}

static void write_block(FILE *file, uint32_t kind, uint32_t tick, const uint8_t *body,
                        const uint8_t *end)
{
    uint8_t prefix[8];

    put(put(put(prefix, tick, 4), (uint32_t)(8 + end - body), 2), kind, 2);
    fwrite(prefix, 1, sizeof prefix, file);
    fwrite(body, 1, (size_t)(end - body), file);
}

static void record_block(FILE *file, uint32_t first, uint32_t count, uint32_t all)
{
    static const uint8_t mark[] = "\0\0\0\0\0\0\1\0frame";
    static uint8_t samples[2 + 6 * PER_BLOCK], scans[6 + MOST_ENTRY_SIZE * PER_BLOCK];
    uint8_t *sample = put(samples, 1, 2);
    uint8_t *scan = put(put(put(scans, 1, 2), count, 2), 4, 2);

    for (uint32_t tick = first; tick < first + count; tick++) {
        if (tick % PER_FRAME == 0)
            write_block(file, SAMP_MARK, tick, mark, mark + sizeof mark);
        sample = put(put(sample, advance(), 4), SELECTOR, 2);
        scan = put_scan(scan, tick == first);
        count_sample(tick >= all / 100 && tick < all - all / 100);
    }
    write_block(file, SAMP_SAMPLES, first, samples, sample);
    write_block(file, SAMP_CANDIDATES, first, scans, scan);
}

static void record(uint32_t samples)
{
    FILE *blocks = create("blocks.bin"), *answers = create("answers.txt");

    enter(0, BASE + 5);
    for (uint32_t tick = 0; tick < samples; tick += PER_BLOCK)
        record_block(blocks, tick,
                     samples - tick < PER_BLOCK ? samples - tick : PER_BLOCK, samples);
    for (uint32_t i = 0; i < FUNCTIONS; i++)
        fprintf(answers, "function_%u %u %u %u\n", i, functions[i].self,
                functions[i].middle, functions[i].total);
    finish(blocks);
    finish(answers);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: calls varied|deep SAMPLES\n", stderr);
        return 2;
    }
    shape = strcmp(argv[1], "deep") == 0 ? (struct shape){12, LEVELS, 8}
                                         : (struct shape){5, 12, 3};
    draw_seed(1);
    write_program();
    record((uint32_t)strtoul(argv[2], NULL, 0));
    return 0;
}
