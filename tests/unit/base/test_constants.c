/* Programs have these compiled in, where the check of the ABI cannot see them. */
#include "support.h"

TEST(kinds_of_block_keep_their_numbers)
{
    const unsigned kinds[] = {
        SAMP_INFO,     SAMP_SAMPLES,   SAMP_MARK, SAMP_OVL_LOAD,      SAMP_CODE_LOAD,
        SAMP_ADDR_MAP, SAMP_MAIN_LOAD, SAMP_LAST, SAMP_REMAP_SECTION, SAMP_CALLGRAPH};

    for (unsigned i = 0; i < COUNT(kinds); i++)
        assert_int_equal(kinds[i], i);
}

TEST(macros_keep_their_values)
{
    assert_int_equal(SAMP_MAX_BLOCK, 0xFE00);
    assert_int_equal(SAMP_STACK_UNKNOWN, 0xFFFF);
    assert_int_equal(SAMP_KPRF_NO_SEGMENT, 0xFFFFFFFFU);
    assert_int_equal(SAMP_NO_OFFSET, 0xFFFFFFFFFFFFFFFFU);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds_of_block_keep_their_numbers),
        cmocka_unit_test(macros_keep_their_values),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
