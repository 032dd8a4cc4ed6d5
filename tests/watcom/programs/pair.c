/* on_stack() and on_heap() do the same work, on a buffer of 4 KiB that is a local in one
 * and a global in the other. The argument says how many turns each takes. */
#include "clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 4096

volatile unsigned sink;
static char global[SIZE];
static int turns;

void sum(char *buffer, int value)
{
    int i;

    memset(buffer, value, SIZE);
    for (i = 0; i < SIZE; i += 8)
        sink += buffer[i];
}

void (*volatile call_sum)(char *, int) = sum;

void on_stack(void)
{
    char local[SIZE];
    int i;

    for (i = 0; i < turns; i++)
        call_sum(local, i);
}

void on_heap(void)
{
    int i;

    for (i = 0; i < turns; i++)
        call_sum(global, i);
}

void (*volatile first)(void) = on_stack, (*volatile second)(void) = on_heap;

int main(int argc, char **argv)
{
    unsigned long start;

    turns = atoi(argv[argc - 1]);
    clock_start();
    start = clock_now();
    first();
    second();
    start = clock_now() - start;
    clock_stop();
    printf("whole %lu\n", start);
    return 0;
}
