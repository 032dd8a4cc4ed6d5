/* Reading a recording into the model. Without symbols, each address is a function. */
#include "support.h"

#include "profile/calls.h"

static const samp_address a = {0x10, 0x2000}, b = {0x20, 0x2000};

static struct recording start_program(void)
{
    struct recording r = start_recording(NULL);

    record_image(r, "C:\\A.EXE", at(0, 0), at(0x2000, 0));
    return r;
}

/* A thread with a sample at `a` or `b` for each letter. */
static void record_letters(struct recording r, uint16_t thread, const char *letters)
{
    for (uint32_t tick = 0; letters[tick]; tick++)
        record_sample(r, thread, tick, letters[tick] == 'a' ? a : b);
}

TEST(facts_describe_the_recording)
{
    struct recording r = start_program();

    record_letters(r, 1, "aab");
    samp_profile *profile = profile_of_recording(r, "keep-order");
    const samp_profile_facts *facts = samp_profile_get_facts(profile);
    assert_string_equal(facts->program, "C:\\A.EXE");
    assert_string_equal(facts->format, "smp");
    assert_string_equal(facts->unit, "samples");
    assert_int_equal(facts->total, 3);
    assert_float_equal((float)facts->seconds_per_unit, 0.001F, 1e-9F);
    assert_true(facts->has_order);
    assert_false(facts->has_stacks);
    samp_profile_free(profile);
}

TEST(the_model_grows_with_distinct_stacks_only)
{
    struct recording r = start_program();

    record_letters(r, 1, "abababababab");
    samp_profile *profile = profile_of_recording(r, "keep-order");
    assert_int_equal(profile->shared.locations.count, 2);
    assert_int_equal(profile->stacks.nodes.count, 3); /* with the thread's root */
    samp_profile_free(profile);
}

TEST(runs_are_calls_and_do_not_span_threads)
{
    const samp_kprf_times expected = {1, 3, 6};
    struct recording r = start_program();

    record_letters(r, 1, "aaaba");
    record_letters(r, 2, "aa");
    samp_profile *profile = profile_of_recording(r, "keep-order");
    assert_ok(samp_calls_estimate(profile, NULL));
    assert_int_equal(profile->measured.calls.at[0].calls, 3);
    assert_memory_equal(&profile->measured.calls.at[0].self, &expected, sizeof expected);
    assert_int_equal(profile->measured.calls.at[1].calls, 1);
    samp_profile_free(profile);
}

TEST(top_lists_the_hottest_first)
{
    struct recording r = start_program();
    samp_report *report;

    record_letters(r, 1, "abbb");
    samp_profile *profile = profile_of_recording(r, "keep-order");
    assert_ok(samp_report_make(profile, SAMP_REPORT_TOP, NULL, &report, NULL));
    const samp_table *table = samp_report_table(report, NULL);
    assert_int_equal(table->row_count, 2);
    assert_int_equal(samp_table_cell(table, 0, "self")->as.count, 3);
    assert_int_equal(samp_table_cell(table, 1, "self")->as.count, 1);
    assert_int_equal(samp_table_cell(table, 2, "self")->type, SAMP_CELL_EMPTY);
    assert_int_equal(samp_table_cell(table, 0, "nonsense")->type, SAMP_CELL_EMPTY);
    samp_report_free(report);
    samp_profile_free(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(facts_describe_the_recording),
        cmocka_unit_test(the_model_grows_with_distinct_stacks_only),
        cmocka_unit_test(runs_are_calls_and_do_not_span_threads),
        cmocka_unit_test(top_lists_the_hottest_first),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
