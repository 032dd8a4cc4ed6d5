#include "support.h"

#include "base/options.h"

TEST(tick_rates_take_units)
{
    const struct {
        const char *text;
        uint64_t hertz;
    } cases[] = {{"1000", 1000},
                 {"18Hz", 18},
                 {"1.5k", 1500},
                 {"33 MHz", 33000000},
                 {"2.5GHz", 2500000000}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        samp_options *options = options_with("tick-rate", cases[i].text);

        assert_int_equal((uint64_t)options->tick_rate, cases[i].hertz);
        samp_options_free(options);
    }
}

TEST(the_last_choice_holds)
{
    samp_options *options = options_with("byte-order", "little");

    assert_ok(samp_options_set(options, "byte-order", "BIG", NULL));
    assert_int_equal(options->byte_order, SAMP_ORDER_BIG);
    samp_options_free(options);
}

TEST(lists_collect_copies)
{
    char path[] = "a.map";
    samp_options *options = options_with("symbols", path);

    path[0] = 'b';
    assert_ok(samp_options_set(options, "symbols", path, NULL));
    assert_int_equal(options->symbols.count, 2);
    assert_string_equal(options->symbols.at[0], "a.map");
    assert_string_equal(options->symbols.at[1], "b.map");
    samp_options_free(options);
}

TEST(a_mistake_names_the_option_and_changes_nothing)
{
    const char *const cases[][2] = {{"nonsense", "1"},  {"strict", "yes"},
                                    {"top", NULL},      {"top", "-1"},
                                    {"top", "3x"},      {"top", "99999999999"},
                                    {"tick-rate", "0"}, {"tick-rate", "1THz"},
                                    {"symbols", ""},    {"byte-order", "bi"}};
    samp_options *options = options_with("top", "7");
    samp_options before;
    samp_error err;

    memcpy(&before, options, sizeof before);
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(samp_options_set(options, cases[i][0], cases[i][1], &err),
                         SAMP_E_USAGE);
        assert_non_null(strstr(err.message, cases[i][0]));
        assert_memory_equal(options, &before, sizeof before);
    }
    samp_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tick_rates_take_units),
        cmocka_unit_test(the_last_choice_holds),
        cmocka_unit_test(lists_collect_copies),
        cmocka_unit_test(a_mistake_names_the_option_and_changes_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
