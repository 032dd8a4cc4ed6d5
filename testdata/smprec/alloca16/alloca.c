/* A 16-bit stack that is mostly a buffer from alloca(), full of random words. Many of
 * those look like return addresses. */
#include "clock.h"

#include <malloc.h>

volatile int sink;

unsigned char noise(void)
{
    static unsigned long seed = 1;
    unsigned i;

    /* Shifts by one need no help from a library. */
    for (i = 0; i < 8; i++)
        seed = seed & 1 ? seed >> 1 ^ 0xA3000000UL : seed >> 1;
    return (unsigned char)seed;
}

void work(unsigned size)
{
    /* alloca() itself would first ask Watcom's library whether there is room. */
    unsigned char *buffer = __doalloca(size);
    unsigned i;
    long turn;

    for (i = 0; i < size; i++)
        buffer[i] = noise();
    for (turn = 0; turn < 2000000L; turn++)
        sink += buffer[(unsigned)turn & 1023];
}

void play(void)
{
    work(2400);
    sink++;
}

int main(void)
{
    clock_start();
    while (clock_now() < 4 * 1193182UL)
        play();
    clock_stop();
    return 0;
}
