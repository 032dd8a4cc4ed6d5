/*
 * Changes a made-up stack at random, and holds what the 32-bit scan makes of it against a
 * look at every word. Run it with SMPREC=off. It prints what it has seen.
 */
#include "smprec.c"

#include <stdio.h>

#define WORDS 70000
#define SELECTOR 0x170

/* A return address, and after it an address that follows no call, every 8 bytes. */
static unsigned char code[256];
static unsigned stack[WORDS];
static struct smprec_track track;

#define AT(height) (stack[WORDS - (height)])
#define TOP ((unsigned)(stack + WORDS))

static unsigned chance(unsigned limit)
{
    static unsigned seed = 1;

    seed = seed * 1103515245 + 12345;
    return (seed >> 8) % limit;
}

static unsigned some_word(unsigned kind, unsigned height)
{
    switch (kind) {
    case 0:
        return (unsigned)code + 8 + 8 * chance(3);
    case 1:
        return TOP - 1 - chance(height * 5);
    case 2:
        return (unsigned)code + 9;
    case 3:
        return chance(100);
    default:
        return 0x61000000 + chance(100);
    }
}

static void change(unsigned depth)
{
    unsigned height = depth - chance(depth < 5200 ? depth : 1100);
    unsigned count = chance(4) ? 1 : chance(300), kind = chance(8);

    for (; count > 0 && height > 0; count--, height--)
        AT(height) = some_word(kind < 5 ? kind : chance(12), height);
}

static int is_return(unsigned word)
{
    return word - (unsigned)code < sizeof code && (word - (unsigned)code) % 8 == 0;
}

/* Whether the track lists every return address and every frame pointer in reach of one,
 * and nothing that is not on the stack. */
static int is_right(unsigned depth)
{
    const struct smprec_candidate *next = track.known + SMPREC_MAX_CANDIDATES;
    const struct smprec_candidate *last = next - track.known_count;
    unsigned height, reach = 0;

    for (height = scan.skipped + 1; height <= depth; height++) {
        unsigned word = AT(height), bytes = TOP - word;
        int points_up = bytes > 0 && bytes < height * 4;

        if (next > last && next[-1].height == (smprec_u16)height) {
            next--;
            if (is_return(word) ? next->segment != SELECTOR || next->offset != word
                                : !points_up || next->segment || next->offset != bytes)
                return 0;
        } else if (is_return(word) || (points_up && height <= reach)) {
            return 0;
        }
        if (is_return(word))
            reach = height + 7;
    }
    return next == last;
}

static void run(const char *name, unsigned least, unsigned most, unsigned samples)
{
    unsigned depth = most, wrong = 0, capped = 0, longest = 0;

    for (; samples > 0; samples--) {
        unsigned changes = chance(6);

        if (chance(3) == 0)
            depth = least + chance(most - least + 1);
        while (changes-- > 0)
            change(depth);
        smprec_sample.flags = 0;
        scan_stack(&track, &AT(depth), 0);
        smprec_add_sample(&track);
        wrong += !is_right(depth);
        capped += smprec_sample.flags == SMPREC_CAPPED;
        longest = track.known_count > longest ? track.known_count : longest;
        if (chance(20) == 0) {
            scan_no_stack();
            smprec_add_sample(&track);
        }
    }
    printf("%s %u %u %u\n", name, wrong, capped, longest);
}

int main(void)
{
    unsigned i;

    for (i = 8; i < sizeof code; i += 8)
        code[i - 5] = 0xE8;
    scan_prepare(SELECTOR, (unsigned)code, (unsigned)code + sizeof code);
    scan.bottom = stack;
    scan.top = stack + WORDS;
    smprec_listing.top = TOP;
    scan_pointer_start = (unsigned)code < TOP ? (unsigned)code : (unsigned)stack;
    scan_pointer_size = 2 * sizeof stack + 0x100000;
    run("shallow", 1, 200, 2000);
    run("deep", 3000, 4200, 300);
    run("deeper", 65000, 66500, 300);
    for (i = 1; i <= 5000; i++)
        AT(i) = some_word(0, i);
    run("crowded", 5000, 5000, 10);
    return 0;
}
