#include "support.h"

static void assert_escaped(const char *text, const char *expected)
{
    char buffer[64];

    assert_int_equal(samp_escape(buffer, sizeof buffer, text), strlen(expected));
    assert_string_equal(buffer, expected);
}

TEST(printable_text_is_unchanged)
{
    const char *const texts[] = {"", "C:\\GAME\\a \"b\" <c>", "caf\xC3\xA9",
                                 "\xE2\x82\xAC", "\xF0\x9F\x8E\xAE"};

    for (size_t i = 0; i < COUNT(texts); i++)
        assert_escaped(texts[i], texts[i]);
}

TEST(controls_are_spelled_out)
{
    assert_escaped("a\n\x1B[0m\x7F", "a\\x0a\\x1b[0m\\x7f");
    assert_escaped("\xC2\x9B", "\\xc2\\x9b");
    assert_escaped("\xE2\x80\xA8", "\\xe2\\x80\\xa8"); /* line separator */
}

TEST(invalid_utf8_is_spelled_out)
{
    assert_escaped("caf\x82", "caf\\x82");                      /* code page 437 */
    assert_escaped("\xE2\x82", "\\xe2\\x82");                   /* cut */
    assert_escaped("\xC0\xAF", "\\xc0\\xaf");                   /* overlong */
    assert_escaped("\xED\xA0\x80", "\\xed\\xa0\\x80");          /* surrogate */
    assert_escaped("\xF4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"); /* past Unicode */
}

TEST(a_short_buffer_gets_whole_characters)
{
    char buffer[4];

    assert_int_equal(samp_escape(buffer, sizeof buffer, "ab\xC3\xA9z"), 5);
    assert_string_equal(buffer, "ab");
    assert_int_equal(samp_escape(NULL, 0, "\n"), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(printable_text_is_unchanged),
        cmocka_unit_test(controls_are_spelled_out),
        cmocka_unit_test(invalid_utf8_is_spelled_out),
        cmocka_unit_test(a_short_buffer_gets_whole_characters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
