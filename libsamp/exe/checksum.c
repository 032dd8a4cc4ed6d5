/* The checksum that smprec notes of a program, as smp(5) defines it. */
#include "exe/loader.h"

void samp_loader_sum(struct samp_loader *l, struct samp_cursor part)
{
    uint32_t low = l->exe->checksum ? (uint32_t)l->exe->checksum : 1;
    uint32_t high = (uint32_t)(l->exe->checksum >> 32);

    while (samp_left(&part)) {
        low += samp_left(&part) >= 4 ? samp_take_u32(&part)
                                     : (uint32_t)samp_take_le(&part, samp_left(&part));
        low = (low << 16 | low >> 16) + high;
        high += low;
    }
    l->exe->checksum = (uint64_t)high << 32 | low;
}
