/* A 32-bit program's access to the first megabyte. The rest of smprec reaches low memory
 * only through the names below, so another kind of access changes only this file. The
 * kind here is for extenders whose flat segment starts at linear address 0. */

/* These are the run-time library's. */
extern char _Extender, _ExtenderSubtype;

#define EXTENDER_DOS4G 1
#define EXTENDER_ZERO_BASED 0

#define DOS_FAR
#define DOS_MEMORY(segment, offset) ((void *)((unsigned)(segment)*16 + (offset)))

/* Why DOS_MEMORY() would not work here, or NULL. Called before its first use. */
static const char *low_obstacle(void)
{
    if (_Extender != EXTENDER_DOS4G || _ExtenderSubtype != EXTENDER_ZERO_BASED)
        return "the extender is not DOS/4GW, DOS/32A, PMODE/W or CauseWay";
    return NULL;
}
