/* Records a tiny profile in example.smp, then replays it.
 *
 *     cc -Ilibsamp/include docs/example.c build/libsamp.a -lz -o example
 */
#include <samp/samp.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    MICROSECONDS_PER_TICK = 1000,
    THREAD = 1,
    SELECTOR = 0x1B,
    CODE_START = 0x401000
};

/* What a sampler would do: say what is loaded where, then add a sample at each tick. */
static samp_status take_samples(samp_recorder *recorder, samp_error *err)
{
    const samp_load_body program = {.path = "game.exe"};
    const samp_address_pair code = {
        .map = {.segment = 1, .offset = 0},
        .actual = {.segment = SELECTOR, .offset = CODE_START}};
    const samp_address in_main = {.segment = SELECTOR, .offset = CODE_START + 0x10};
    const samp_address in_draw = {.segment = SELECTOR, .offset = CODE_START + 0x234};
    const samp_address stack[] = {in_draw, in_main}; /* innermost first */
    samp_status status = samp_recorder_image(recorder, &program, &code, 1, err);

    if (status == SAMP_OK)
        status = samp_recorder_sample(recorder, THREAD, 0, in_main, &in_main, 1, err);
    for (uint32_t tick = 1; tick < 3 && status == SAMP_OK; tick++)
        status = samp_recorder_sample(recorder, THREAD, tick, in_draw, stack, 2, err);
    return status == SAMP_OK ? samp_recorder_finish(recorder, 3, err) : status;
}

static samp_status record(const char *path, samp_error *err)
{
    samp_output *output;
    samp_recorder *recorder = NULL;
    samp_status status = samp_output_open(path, &output, err);

    if (status == SAMP_OK)
        status = samp_recorder_open(output, MICROSECONDS_PER_TICK, NULL, &recorder, err);
    if (status == SAMP_OK)
        status = take_samples(recorder, err);
    if (status == SAMP_OK)
        status = samp_output_commit(output, err); /* only now does the file appear */
    samp_recorder_close(recorder);
    samp_output_close(output);
    return status;
}

static samp_status print_samples(samp_replay *replay, samp_error *err)
{
    const samp_sample *sample;
    samp_status status;

    printf("one tick is %" PRIu32 " microseconds\n", samp_replay_rate(replay));
    while ((status = samp_replay_next(replay, &sample, err)) == SAMP_OK && sample)
        printf("tick %" PRIu32 ": %s %04x:%08" PRIx32 ", stack depth %zu\n", sample->tick,
               sample->image ? sample->image->path : "?", sample->link.segment,
               sample->link.offset, sample->depth);
    return status;
}

static samp_status play(const char *path, samp_error *err)
{
    samp_input *input;
    samp_replay *replay = NULL;
    samp_status status = samp_input_open(path, &input, err);

    if (status == SAMP_OK)
        status = samp_replay_open(input, NULL, &replay, err);
    if (status == SAMP_OK)
        status = print_samples(replay, err);
    samp_replay_close(replay);
    samp_input_close(input);
    return status;
}

int main(void)
{
    samp_error err;

    if (record("example.smp", &err) != SAMP_OK || play("example.smp", &err) != SAMP_OK) {
        fprintf(stderr, "example: %s: %s\n", err.file, err.message);
        return 1;
    }
    return 0;
}
