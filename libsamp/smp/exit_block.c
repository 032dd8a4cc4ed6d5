/* Encoding EXIT blocks. */
#include "smp/exit_block.h"

#include "base/buffer.h"

samp_block samp_exit_block(samp_exit_body ending, uint32_t tick, bool big_endian,
                           uint8_t body[SAMP_EXIT_SIZE])
{
    samp_store_uint(body, ending.status, 4, big_endian);
    samp_store_uint(body + 4, ending.flags, 4, big_endian);
    return (samp_block){
        .tick = tick, .kind = SAMP_EXIT, .extra = body, .extra_size = SAMP_EXIT_SIZE};
}
