/* A thread's SAMPLES block, and the CANDIDATES block that goes with it. */

/* What a block's entries have in common; see smp(5). Only 16-bit ones have it all. */
static struct {
    smprec_u8 word_size, has_frame_pointers;
    smprec_u16 segment_shift, code_paragraphs, stack_top;
} SMPREC_NEAR samples_form = {sizeof(unsigned), 1, 0, 0, 0};

#define SAMPLES_FORM_BYTES (sizeof(unsigned) == 2 ? 8u : 2u)

/* Fewer at low rates, so that a crash takes only the last moments with it. */
static unsigned SMPREC_NEAR samples_per_block;

static void smprec_end_block(struct smprec_track SMPREC_NEAR *track)
{
    unsigned address_bytes = track->samples * (unsigned)sizeof track->addresses[0];
    unsigned samples_size = PREFIX_BYTES + 2 + address_bytes;
    unsigned candidates_size = PREFIX_BYTES + 4 + SAMPLES_FORM_BYTES + track->entry_bytes;
    smprec_u32 tick = track->next_tick - track->samples;

    if (track->samples == 0)
        return;
    if (queue_has_room(samples_size + candidates_size + QUEUE_RESERVE)) {
        queue_losses();
        queue_block(KIND_SAMPLES, tick, samples_size);
        queue_number(track->thread, 2);
        queue_bytes(track->addresses, address_bytes);
        queue_block(KIND_CANDIDATES, tick, candidates_size);
        queue_number(track->thread, 2);
        queue_number(track->samples, 2);
        queue_bytes(&samples_form, SAMPLES_FORM_BYTES);
        queue_bytes(track->entries, track->entry_bytes);
    } else {
        smprec_add_lost(tick, track->samples);
    }
    track->samples = track->entry_bytes = 0;
}

static void samples_start_block(struct smprec_track SMPREC_NEAR *track)
{
    smprec_end_block(track);
    track->next_tick = smprec_now;
}

/* These run every period, whatever the program's options, and so are macros. */

/* Whether a block has been started that smprec_sample can join, if its entry fits. */
#define SAMPLES_CAN_JOIN(track)                                                          \
    ((track)->next_tick == smprec_now && (track)->samples != 0 &&                        \
     (track)->samples != samples_per_block)

/* Adds smprec_sample, whose entry of `size` bytes is in place. */
#define SAMPLES_ADD(track, size)                                                         \
    ((track)->addresses[(track)->samples++] = smprec_sample.address,                     \
     (track)->entry_bytes += (size), (track)->next_tick++)
