/* The checksum by which readers know the build that ran. smp(5) defines it. It takes only
 * additions and a swap of halves, which are cheap even in 16-bit code. */

static void smprec_checksum_add(struct smprec_checksum *sum, void SMPREC_FAR *bytes,
                                unsigned size)
{
    const smprec_u32 SMPREC_FAR *word = (const smprec_u32 SMPREC_FAR *)bytes;
    unsigned words_left = (size + 3) / 4;
    smprec_u32 low = sum->low, high = sum->high;

    for (; size % 4 != 0; size++)
        ((smprec_u8 SMPREC_FAR *)bytes)[size] = 0;
    for (; words_left > 0; words_left--, word++) {
        low += *word;
        low = (low << 16 | low >> 16) + high;
        high += low;
    }
    sum->low = low;
    sum->high = high;
}
