/* Holds one made-up password after another in a local buffer while it works, and prints
 * each. Their characters are low, so that most pairs of them are offsets in the code. */
#include <stdio.h>
#include <stdlib.h>

#define LENGTH 15

volatile unsigned sink;

void work(const char *password)
{
    unsigned i;

    for (i = 0; i < 20000; i++)
        sink += password[i & 7];
}

void log_in(void)
{
    char password[LENGTH + 1];
    int i;

    for (i = 0; i < LENGTH; i++)
        password[i] = (char)(i % 2 ? '!' + rand() % 40 : '!' + rand() % 94);
    password[LENGTH] = 0;
    work(password);
    puts(password);
}

int main(void)
{
    int i;

    for (i = 0; i < 200; i++)
        log_in();
    return 0;
}
