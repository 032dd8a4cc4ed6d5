/* Calls the routines of draw.asm, and has variables of each kind. */
void span(void), low(void), column(void), row(void), setup(void), before(void);
void duff(void), slots(void), fade(void), wipe(void), chain(void);

void (*volatile drawers[])(void) = {span, low, column, row, duff, slots, fade, wipe};
int total = 1;
int scores[4] = {1};

void count(void)
{
    static int unlisted = 5;

    total += ++unlisted + scores[2];
}

void play(void)
{
    setup();
    before();
    chain();
    drawers[total]();
    count();
}
