/* The libFuzzer entry point. FUZZ_TARGET says which target to run. */
#include "targets.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("FUZZ_TARGET");
    const struct fuzz_target *target = name ? find_target(name) : NULL;

    REQUIRE(target);
    target->run(name, data, size);
    return 0;
}
