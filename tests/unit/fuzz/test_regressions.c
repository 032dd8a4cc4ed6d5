/* Replays the inputs that once broke a fuzz target. A target aborts on a broken promise,
 * and the sanitizers add their own checks. */
#include "support.h"

#include "../../fuzz/targets.h"

#include <dirent.h>
#include <stdio.h>

#define FOLDER "tests/fuzz/regressions/"

static void replay(const char *file_name)
{
    static uint8_t whole[1 << 16];
    char text[512];

    snprintf(text, sizeof text, FOLDER "%s", file_name);
    FILE *file = fopen(text, "rb");
    assert_non_null(file);
    size_t size = fread(whole, 1, sizeof whole, file);
    fclose(file);
    assert_in_range(size, 1, sizeof whole - 1);
    snprintf(text, sizeof text, "%.*s", (int)strcspn(file_name, "-"), file_name);
    const struct fuzz_target *target = find_target(text);
    assert_non_null(target);
    /* At the buffer's very end, so that reading too far is seen. */
    target->run(target->name, memmove(whole + sizeof whole - size, whole, size), size);
}

TEST(every_regression_input_passes_its_target)
{
    DIR *folder = opendir(FOLDER);
    int count = 0;

    assert_non_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] != '.') {
            replay(entry->d_name);
            count++;
        }
    }
    closedir(folder);
    assert_true(count > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_regression_input_passes_its_target)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
