/* Building data sets, and reading them back. */
#include "support.h"

static samp_kprf *new_set(unsigned bits)
{
    samp_kprf *set;

    assert_ok(samp_kprf_new(bits, &set, NULL));
    return set;
}

static uint32_t add_segment(samp_kprf *set, const char *path, uint32_t number,
                            uint64_t last_byte)
{
    const samp_kprf_segment segment = {0x1000, last_byte, number, 0, 1, path};
    uint32_t index;

    assert_ok(samp_kprf_add_segment(set, &segment, &index, NULL));
    return index;
}

static samp_kprf_function one_call(uint64_t address, uint64_t ticks)
{
    const samp_kprf_times times = {ticks, ticks, ticks};

    return (samp_kprf_function){address, SAMP_KPRF_NO_SEGMENT, 1, 0, times, times};
}

static void add_function(samp_kprf *set, samp_kprf_function function)
{
    assert_ok(samp_kprf_add_function(set, &function, NULL));
}

/* Frees the set, and returns what its file holds. */
static samp_kprf *write_and_read(samp_kprf *set)
{
    samp_output *output = memory_output();

    assert_ok(samp_kprf_write(set, output, NULL));
    samp_kprf_free(set);
    struct bytes file = take_bytes(output);
    samp_input *input = memory_input(file);
    assert_ok(samp_kprf_read(input, NULL, &set, NULL));
    samp_input_close(input);
    free(file.data);
    return set;
}

TEST(default_capacities_give_the_producers_sizes)
{
    const unsigned cases[][2] = {{64, 852064}, {32, 784480}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        samp_kprf *set = new_set(cases[i][0]);

        assert_ok(samp_kprf_set_capacities(set, 8192, 131072, 256, NULL));
        assert_int_equal(samp_kprf_get_header(set)->size, cases[i][1]);
        set = write_and_read(set);
        assert_int_equal(samp_kprf_get_header(set)->file_size, cases[i][1]);
        assert_string_equal(samp_kprf_get_header(set)->layout, i ? "32/8" : "64");
        samp_kprf_free(set);
    }
}

TEST(tables_outgrow_their_capacities)
{
    samp_kprf *set = new_set(32);

    assert_ok(samp_kprf_set_capacities(set, 1, 1, 1, NULL));
    add_function(set, one_call(1, 1));
    add_function(set, one_call(2, 1));
    assert_int_equal(samp_kprf_get_header(set)->functions.capacity, 2);
    samp_kprf_free(set);
}

TEST(segments_are_not_repeated)
{
    samp_kprf *set = new_set(32);
    size_t count;

    assert_int_equal(add_segment(set, "a.exe", 1, 0xFF), 0);
    assert_int_equal(add_segment(set, "a.exe", 2, 0xFF), 1);
    assert_int_equal(add_segment(set, "b.dll", 1, 0xFF), 2);
    assert_int_equal(add_segment(set, "a.exe", 1, 0xFFF), 0);
    assert_int_equal(add_segment(set, "a.exe", 1, 0xF), 0);
    assert_int_equal(samp_kprf_segments(set, &count)[0].last_byte, 0xFFF);
    assert_int_equal(count, 3);
    assert_int_equal(samp_kprf_get_header(set)->segments.used, 3 * 24);
    samp_kprf_free(set);
}

TEST(the_lookup_table_is_in_unsigned_order)
{
    const uint32_t expected[] = {2, 0, 1};
    samp_kprf *set = new_set(64);
    size_t count;

    add_function(set, one_call(0x2000, 1));
    add_function(set, one_call(UINT64_MAX - 1, 1));
    add_function(set, one_call(0x1000, 1));
    assert_memory_equal(samp_kprf_lookup_table(set, &count), expected, sizeof expected);
    assert_int_equal(count, 3);
    samp_kprf_free(set);
}

TEST(figures_for_one_address_are_combined)
{
    const samp_kprf_times expected = {3, 9, 17};
    samp_kprf *set = new_set(32);
    size_t count;

    add_function(set, one_call(0x1000, 5));
    add_function(set, one_call(0x1000, 3));
    add_function(set, one_call(0x1000, 9));
    const samp_kprf_function *function = samp_kprf_functions(set, &count);
    assert_int_equal(count, 1);
    assert_int_equal(function->calls, 3);
    assert_memory_equal(&function->total, &expected, sizeof expected);
    assert_memory_equal(&function->self, &expected, sizeof expected);
    samp_kprf_free(set);
}

TEST(threads_and_the_command_line_come_back)
{
    const samp_kprf_thread thread = {.id = 1ULL << 40,
                                     .name = "exactly thirty-two bytes of name",
                                     .state = 1,
                                     .stack_base = 0x7000,
                                     .calls = 2,
                                     .unwinds = 3,
                                     .profiled_ticks = 4,
                                     .sleep_ticks = 5};
    samp_kprf *set = new_set(32);
    size_t count;

    assert_ok(samp_kprf_add_thread(set, &thread, NULL));
    assert_ok(samp_kprf_set_command_line(set, "'game' '-x'", NULL));
    set = write_and_read(set);
    const samp_kprf_thread *found = samp_kprf_threads(set, &count);
    assert_int_equal(count, 1);
    assert_int_equal(found->id, thread.id);
    assert_string_equal(found->name, "exactly thirty-two bytes of nam");
    assert_int_equal(found->state, 4);
    assert_int_equal(found->stack_base, 0x7000);
    assert_int_equal(found->unwinds, 3);
    assert_int_equal(found->profiled_ticks, 4);
    assert_int_equal(found->sleep_ticks, 5);
    assert_string_equal(samp_kprf_get_header(set)->command_line, "'game' '-x'");
    samp_kprf_free(set);
}

TEST(kprf2read_gets_no_zero_to_divide_by)
{
    samp_kprf *set = new_set(64);
    size_t count;

    add_function(set, (samp_kprf_function){.segment = SAMP_KPRF_NO_SEGMENT});
    set = write_and_read(set);
    assert_int_equal(samp_kprf_functions(set, &count)->calls, 1);
    const samp_kprf_thread *thread = samp_kprf_threads(set, &count);
    assert_int_equal(count, 1);
    assert_int_equal(thread->calls, 1);
    assert_int_equal(thread->profiled_ticks, 1);
    samp_kprf_free(set);
}

TEST(only_32_and_64_bits_can_be_built)
{
    samp_kprf *set;

    assert_int_equal(samp_kprf_new(16, &set, NULL), SAMP_E_USAGE);
    assert_null(set);
}

TEST(a_function_needs_a_segment_that_exists)
{
    samp_kprf_function function = one_call(0x1000, 1);
    samp_kprf *set = new_set(32);

    function.segment = 0;
    assert_int_equal(samp_kprf_add_function(set, &function, NULL), SAMP_E_USAGE);
    samp_kprf_free(set);
}

TEST(an_address_must_fit)
{
    const samp_kprf_function function = one_call(1ULL << 32, 1);
    samp_kprf *set = new_set(32);

    assert_int_equal(samp_kprf_add_function(set, &function, NULL), SAMP_E_UNSUPPORTED);
    samp_kprf_free(set);
}

TEST(the_file_size_has_a_limit)
{
    samp_kprf *set = new_set(64);

    assert_int_equal(samp_kprf_set_capacities(set, UINT32_MAX, 0, 0, NULL), SAMP_E_LIMIT);
    samp_kprf_free(set);
}

static samp_kprf_function random_function(uint64_t *seed, uint32_t index)
{
    uint64_t address = random_below(seed, 1U << 24) << 8 | index;
    uint64_t ticks = (uint64_t)random_below(seed, UINT32_MAX) << 8;
    samp_kprf_function function = {address,
                                   0,
                                   2,
                                   0,
                                   {ticks + 1, ticks + 2, 2 * ticks + 3},
                                   {ticks / 2, ticks, ticks / 2 + ticks}};

    function.segment = random_below(seed, 2);
    function.calls_made = random_below(seed, 1000);
    return function;
}

static void assert_function(const samp_kprf_function *found, samp_kprf_function expected)
{
    assert_int_equal(found->address, expected.address);
    assert_int_equal(found->segment, expected.segment);
    assert_int_equal(found->calls, expected.calls);
    assert_int_equal(found->calls_made, expected.calls_made);
    assert_memory_equal(&found->total, &expected.total, sizeof expected.total);
    assert_memory_equal(&found->self, &expected.self, sizeof expected.self);
}

TEST(random_sets_come_back)
{
    for (uint32_t size = 1; size < 256; size += 9) {
        samp_kprf *set = new_set(size % 2 ? 32 : 64);
        uint64_t seed = size, same_seed = size;
        size_t count;

        add_segment(set, "a.exe", 1, 0xFFFF);
        add_segment(set, "longer.dll", 1, 0xFFFF);
        for (uint32_t i = 0; i < size; i++)
            add_function(set, random_function(&seed, i));
        set = write_and_read(set);
        const samp_kprf_function *found = samp_kprf_functions(set, &count);
        const uint32_t *order = samp_kprf_lookup_table(set, &count);
        assert_int_equal(count, size);
        for (uint32_t i = 0; i < size; i++)
            assert_function(&found[i], random_function(&same_seed, i));
        for (uint32_t i = 1; i < size; i++)
            assert_true(found[order[i - 1]].address < found[order[i]].address);
        samp_kprf_free(set);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_capacities_give_the_producers_sizes),
        cmocka_unit_test(tables_outgrow_their_capacities),
        cmocka_unit_test(segments_are_not_repeated),
        cmocka_unit_test(the_lookup_table_is_in_unsigned_order),
        cmocka_unit_test(figures_for_one_address_are_combined),
        cmocka_unit_test(threads_and_the_command_line_come_back),
        cmocka_unit_test(kprf2read_gets_no_zero_to_divide_by),
        cmocka_unit_test(only_32_and_64_bits_can_be_built),
        cmocka_unit_test(a_function_needs_a_segment_that_exists),
        cmocka_unit_test(an_address_must_fit),
        cmocka_unit_test(the_file_size_has_a_limit),
        cmocka_unit_test(random_sets_come_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
