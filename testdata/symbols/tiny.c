/* One function for each way of decorating a name, 64 bytes apart. */
#define SPACED __attribute__((aligned(64), noinline))

SPACED static int hidden(int x);

SPACED int first(int x)
{
    return hidden(x) + 1;
}

SPACED static int hidden(int x)
{
    return x * 3;
}

SPACED int __stdcall standard(int x, int y)
{
    return x - y;
}

SPACED int __fastcall fast(int x)
{
    return x + 2;
}
