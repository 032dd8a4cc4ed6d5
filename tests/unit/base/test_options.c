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

static void count_note(void *context, const samp_error *note)
{
    (void)note;
    ++*(int *)context;
}

TEST(a_copy_has_a_life_of_its_own)
{
    samp_options *original = options_with("focus", "a");
    samp_options *copy;
    int notes = 0;

    assert_ok(samp_options_set(original, "from", "2s", NULL));
    samp_options_on_note(original, count_note, &notes);
    assert_ok(samp_options_copy(original, &copy, NULL));
    assert_ok(samp_options_set(copy, "focus", "b", NULL));
    assert_int_equal(original->focus.count, 1);
    samp_options_free(original);
    assert_int_equal(copy->focus.count, 2);
    assert_string_equal(copy->focus.at[0], "a");
    assert_string_equal(copy->from, "2s");
    samp_note(copy, NULL, "heard");
    assert_int_equal(notes, 1);
    samp_options_free(copy);
}

TEST(unsetting_restores_the_default_of_that_option_alone)
{
    const char *const cases[][2] = {
        {"salvage", NULL}, {"from", "2s"},      {"focus", "a"},      {"by", "line"},
        {"top", "3"},      {"tick-rate", "1k"}, {"fail-above", "5%"}};
    samp_options *options = options_with("no-symbols", NULL);
    samp_options before;

    assert_ok(samp_options_set(options, "slices", "9", NULL));
    memcpy(&before, options, sizeof before);
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_ok(samp_options_set(options, cases[i][0], cases[i][1], NULL));
        assert_ok(samp_options_set(options, cases[i][0], cases[i][1], NULL));
        assert_ok(samp_options_unset(options, cases[i][0], NULL));
        assert_ok(samp_options_unset(options, cases[i][0], NULL));
        before.strings = options->strings;
        assert_memory_equal(options, &before, sizeof before);
    }
    assert_int_equal(samp_options_unset(options, "nonsense", NULL), SAMP_E_USAGE);
    samp_options_free(options);
}

static void a_read_is_noted_in_the_original_but_not_in_a_copy(void **state)
{
    samp_options *options = options_with("salvage", NULL);
    const samp_options assigned = *options;
    samp_options *copy;

    (void)state;
    assert_false(samp_options_was_read(options, "salvage"));
    assert_true(SAMP_OPTION(&assigned, salvage));
    assert_true(samp_options_was_read(options, "salvage"));
    assert_false(samp_options_was_read(options, "no-symbols"));
    assert_false(samp_options_was_read(options, "nonsense"));
    assert_ok(samp_options_copy(options, &copy, NULL));
    samp_options_free(options);
    assert_false(samp_options_was_read(copy, "salvage"));
    samp_options_free(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tick_rates_take_units),
        cmocka_unit_test(the_last_choice_holds),
        cmocka_unit_test(lists_collect_copies),
        cmocka_unit_test(a_mistake_names_the_option_and_changes_nothing),
        cmocka_unit_test(a_read_is_noted_in_the_original_but_not_in_a_copy),
        cmocka_unit_test(a_copy_has_a_life_of_its_own),
        cmocka_unit_test(unsetting_restores_the_default_of_that_option_alone),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
