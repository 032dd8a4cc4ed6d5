/* The version that a program runs with, as opposed to the one it was built with. */
#include <samp/base.h>

const char *samp_version(void)
{
    return SAMP_VERSION;
}
