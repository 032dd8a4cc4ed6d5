/* Stacks of up to 16 KiB: a buffer that is refilled, one that comes and goes under two
 * callers, and a recursion. Calls go through pointers, so that none is inlined. */
#include <string.h>

volatile unsigned sink;

void burn(char *buffer)
{
    int i;

    for (i = 0; i < 500; i++)
        sink += buffer[i & 3];
}

void (*volatile burner)(char *) = burn;

void parse(int size)
{
    char line[15000];

    memset(line, sink, size);
    burner(line);
    sink++;
}

void (*volatile parser)(int) = parse;

void refill(void)
{
    parser(6144);
    sink++;
}

void touch(void)
{
    parser(4);
    sink--;
}

void recurse(int levels);
void (*volatile recurser)(int) = recurse;

void recurse(int levels)
{
    if (levels > 0)
        recurser(levels - 1);
    else
        burner("none");
    sink++;
}

void (*volatile turns[])(void) = {refill, touch};

int main(void)
{
    int i;

    for (i = 0; i < 4000; i++)
        turns[i % 2]();
    for (i = 0; i < 1000; i++)
        recurser(900);
    return 0;
}
