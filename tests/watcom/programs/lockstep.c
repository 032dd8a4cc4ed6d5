/* A loop of 52 instructions, of which work() has 41. */
#define FOUR(code) code code code code

void eight_nops(void);
void turn(void);

/* clang-format off */
#pragma aux eight_nops = FOUR("nop" "nop") modify exact [];
/* clang-format on */

void work(void)
{
    FOUR(eight_nops();)
    eight_nops();
}

/* clang-format off */
#pragma aux turn = "mov dx,60000" "again: call work" FOUR("nop" "nop") "dec dx" "jnz again" \
    modify [dx];
/* clang-format on */

int main(void)
{
    int i;

    for (i = 0; i < 30; i++)
        turn();
    return 0;
}
