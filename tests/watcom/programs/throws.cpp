/* Works before main(), and after catching each of its exceptions. */
#include "smprec.h"

volatile unsigned sink;

void burn(unsigned long turns)
{
    while (turns--)
        sink++;
}

/* Through a pointer, so that it is not inlined. */
void (*volatile work)(unsigned long) = burn;

struct Tables {
    Tables()
    {
        work(2000000);
        smprec_mark("constructed");
    }
} tables;

int main()
{
    for (int i = 0; i < 100; i++) {
        try {
            throw i;
        } catch (int) {
            work(20000);
        }
    }
    return 0;
}
