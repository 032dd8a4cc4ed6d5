/* Waits for a second under 1,000 small frames, each with a saved frame pointer. */
#include <time.h>

volatile unsigned sink;

void idle(void)
{
    clock_t end = clock() + CLOCKS_PER_SEC;

    while (clock() < end)
        sink++;
}

void dig(unsigned depth)
{
    volatile unsigned local = depth;

    if (depth)
        dig(depth - 1);
    else
        idle();
    sink += local;
}

int main(void)
{
    dig(1000);
    return 0;
}
