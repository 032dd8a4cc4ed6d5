#include "support.h"

#include "base/path.h"

static void assert_span(struct samp_span span, const char *expected)
{
    assert_int_equal(span.size, strlen(expected));
    assert_memory_equal(span.at, expected, span.size);
}

TEST(paths_of_any_machine_come_apart)
{
    const char *const cases[][4] = {
        {"C:\\GAME\\game.exe", "C:\\GAME\\", "game.exe", "game"},
        {"C:game.exe", "C:", "game.exe", "game"},
        {"/opt/v1.2/game", "/opt/v1.2/", "game", "game"},
        {"a.b.smp", "", "a.b.smp", "a.b"}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct samp_span path = samp_span_of(cases[i][0]);

        assert_span(samp_folder(path), cases[i][1]);
        assert_span(samp_base_name(path), cases[i][2]);
        assert_span(samp_stem(path), cases[i][3]);
    }
}

TEST(a_command_line_is_cut_off_but_spaces_in_folders_stay)
{
    assert_span(samp_image_path("C:\\GAME\\game.exe game"), "C:\\GAME\\game.exe");
    assert_span(samp_image_path("C:\\My Games\\a.exe"), "C:\\My Games\\a.exe");
}

TEST(an_escaped_byte_is_no_separator)
{
    assert_string_equal(samp_escaped_base_name("C:\\src\\caf\\x82.c"), "caf\\x82.c");
    assert_string_equal(samp_escaped_base_name("src\\x64.c"), "x64.c");
    assert_string_equal(samp_escaped_base_name("C:game.c"), "game.c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_escaped_byte_is_no_separator),
        cmocka_unit_test(paths_of_any_machine_come_apart),
        cmocka_unit_test(a_command_line_is_cut_off_but_spaces_in_folders_stay),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
