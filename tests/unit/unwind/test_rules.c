/* The frame rules of small 32-bit functions, given as bytes in hexadecimal. */
#include "support.h"

#include "unwind/rules.h"
#include "unwind/tail_calls.h"

#include <stdio.h>

#define FLAT (1ULL << 32)

static uint8_t bytes[256];
static struct samp_exe exe;
static struct samp_code code;
static struct samp_routines routines;

static int tidy_up(void **state)
{
    (void)state;
    samp_routines_free(&routines);
    samp_code_free(&code);
    samp_exe_free(&exe);
    return 0;
}

/* A "|" separates functions. */
static void load(const char *hex)
{
    samp_found_functions found = {0};
    uint32_t size = 0;

    if (!samp_has_decoder())
        skip();
    tidy_up(NULL);
    for (char *end; *hex; hex = end) {
        if (!size || hex[1] == '|')
            assert_true(
                SAMP_PUSH(&found, ((struct samp_found_function){.start = FLAT + size,
                                                                .entry = FLAT + size})));
        bytes[size++] = (uint8_t)strtoul(hex + (hex[1] == '|' ? 2 : 0), &end, 16);
        found.at[found.count - 1].end = FLAT + size;
    }
    exe = (struct samp_exe){
        .addressing = SAMP_ABSOLUTE, .entry = SAMP_NO_ADDR, .is_flat = true};
    assert_true(SAMP_PUSH(
        &exe.sections, ((struct samp_exe_section){
                           FLAT, size, samp_cursor_over(bytes, size), 0, true, true})));
    assert_ok(samp_code_open(&code, &exe, NULL));
    assert_ok(samp_routines_make(&routines, &code, &found, NULL));
    free(found.at);
}

static int put_depth(char *text, size_t size, const struct samp_frame_rule *rule)
{
    if (rule->least_depth == SAMP_NO_DEPTH)
        return snprintf(text, size, " x");
    if (rule->least_depth == rule->most_depth)
        return snprintf(text, size, " %d", rule->least_depth);
    return rule->most_depth > SAMP_ANY_DEPTH / 2
               ? snprintf(text, size, " %d..", rule->least_depth)
               : snprintf(text, size, " %d..%d", rule->least_depth, rule->most_depth);
}

/* How far the return address is above BP, and the saved BP below that. */
static int put_bp(char *text, size_t size, const struct samp_frame_rule *rule)
{
    return rule->above_bp == SAMP_NO_FRAME_POINTER
               ? snprintf(text, size, " -/%d", rule->saved_bp)
               : snprintf(text, size, " %d/%d", rule->above_bp, rule->saved_bp);
}

/* Of each instruction of the first function. */
static const char *list(const char *hex,
                        int (*put)(char *, size_t, const struct samp_frame_rule *))
{
    static char text[512];
    size_t used = 0;

    load(hex);
    assert_ok(samp_make_rules(&routines, 0, NULL));
    for (uint32_t i = 0; i < routines.all.at[0].rule_count; i++)
        used += (size_t)put(text + used, sizeof text - used,
                            &routines.rules.at[routines.all.at[0].first_rule + i].rule);
    return text + 1;
}

static void pushes_and_a_callee_that_pops(void **state)
{
    (void)state;
    /* push ebx; sub esp,8; push eax; call f; add esp,8; pop ebx; ret | f: ret 4 */
    assert_string_equal(
        list("53 83 ec 08 50 e8 05 00 00 00 83 c4 08 5b c3 | c2 04 00", put_depth),
        "0 4 12 16 12 4 0");
}

static void the_return_shows_what_a_pointers_callee_popped(void **state)
{
    (void)state;
    /* push ebx; push eax; call eax; pop ebx; ret */
    assert_string_equal(list("53 50 ff d0 5b c3", put_depth), "0 4 8 4 0");
}

static void a_virtual_call_among_stack_arguments(void **state)
{
    (void)state;
    /* push ebp; mov ebp,esp; sub esp,64; push eax; call eax; push eax; call f; call ebx;
     * leave; ret | f: ret 8 */
    assert_string_equal(
        list("55 89 e5 83 ec 40 50 ff d0 50 e8 04 00 00 00 ff d3 c9 c3 | c2 08 00",
             put_depth),
        "0 4 4 68 72 72 76 68 68 0");
}

static void an_unknown_callee_leaves_a_range(void **state)
{
    (void)state;
    /* push ebp; mov ebp,esp; sub esp,64; push eax; push eax; call eax; nop; leave; ret */
    assert_string_equal(list("55 89 e5 83 ec 40 50 50 ff d0 90 c9 c3", put_depth),
                        "0 4 4 68 72 76 68..76 68..76 0");
}

static void alloca_on_one_path(void **state)
{
    /* push ebp; mov ebp,esp; sub esp,32; jz over; sub esp,eax; over: nop; mov esp,ebp;
     * pop ebp; ret */
    const char *hex = "55 89 e5 83 ec 20 74 02 29 c4 90 89 ec 5d c3";

    (void)state;
    assert_string_equal(list(hex, put_depth), "0 4 4 36 36 36.. 36.. 4 0");
    assert_string_equal(list(hex, put_bp), "-/0 -/4 4/4 4/4 4/4 4/4 4/4 4/4 -/0");
}

static void alloca_with_another_functions_epilogue(void **state)
{
    (void)state;
    /* push ebp; mov ebp,esp; jz over; sub esp,eax; over: nop; jmp out |
     * push ebp; mov ebp,esp; out: leave; ret */
    assert_string_equal(list("55 89 e5 74 02 29 c4 90 eb 03 | 55 89 e5 c9 c3", put_depth),
                        "0 4 4 4 0.. 0..");
}

static void a_shared_epilogue_serves_frames_of_any_size(void **state)
{
    (void)state;
    /* enter 120,0; jmp out | enter 20,0; out: leave; ret */
    assert_string_equal(list("c8 78 00 00 eb 04 | c8 14 00 00 c9 c3", put_depth),
                        "0 124");
}

static void a_probed_frame_is_taken_back_by_a_known_amount(void **state)
{
    (void)state;
    /* push ebx; sub esp,eax; nop; add esp,100; pop ebx; ret */
    assert_string_equal(list("53 29 c4 90 83 c4 64 5b c3", put_depth), "0 4 104 104 4 0");
}

static void counting_with_the_stack_pointer(void **state)
{
    (void)state;
    /* push ebx; mov ebx,esp; sub esp,eax; again: inc esp; cmp esp,ebx; jb again; pop ebx;
     * ret */
    assert_string_equal(list("53 89 e3 29 c4 44 39 dc 72 fb 5b c3", put_depth),
                        "0 4 4 x x x x x");
    /* push ebx; mov ebx,esp; mov esp,esi; pop eax; mov esp,ebx; pop ebx; ret */
    assert_string_equal(list("53 89 e3 89 f4 58 89 dc 5b c3", put_depth),
                        "0 4 4 x x 4 0");
}

static void a_jump_to_longjmp_is_from_any_depth(void **state)
{
    (void)state;
    /* push ebx; jz f; pop ebx; ret | f: ret */
    assert_string_equal(list("53 74 02 5b c3 | c3", put_depth), "0 4 4 0");
}

static void bp_as_a_general_register_and_with_a_bias(void **state)
{
    (void)state;
    /* push ebx; push ebp; mov ebp,eax; pop ebp; pop ebx; ret */
    assert_string_equal(list("53 55 89 c5 5d 5b c3", put_bp), "-/0 -/0 -/8 -/8 -/0 -/0");
    /* pushad; xor ebp,ebp; popad; ret */
    assert_string_equal(list("60 31 ed 61 c3", put_bp), "-/0 -/24 -/24 -/0");
    /* enter 8,0; sub ebp,126; add ebp,126; leave; ret */
    assert_string_equal(list("c8 08 00 00 83 ed 7e 83 c5 7e c9 c3", put_bp),
                        "-/0 4/4 130/4 4/4 -/0");
    /* mov ebp,eax; ret */
    assert_string_equal(list("89 c5 c3", put_bp), "-/0 -/-1");
}

static void only_the_tail_calls_on_every_way_are_sure(void **state)
{
    static struct samp_tail_call_cache cache;

    (void)state;
    /* a: jz b; jmp c | b: jmp d | c: jmp d | d: ret */
    load("74 02 eb 02 | eb 02 | eb 00 | c3");
    assert_int_equal(samp_find_tail_calls(&routines, &cache, 0, 3)->count, 1);
    assert_true(samp_find_tail_calls(&routines, &cache, 0, 3)->jumps[0] < FLAT + 4);
    assert_int_equal(samp_find_tail_calls(&routines, &cache, 1, 3)->jumps[0], FLAT + 4);
    assert_false(samp_find_tail_calls(&routines, &cache, 1, 2)->exist);
}

static void a_call_returns_into_the_next_function(void **state)
{
    static struct samp_tail_call_cache cache;

    (void)state;
    /* a: call c | b: ret | c: ret */
    load("e8 01 00 00 00 | c3 | c3");
    assert_true(samp_find_tail_calls(&routines, &cache, 0, 1)->exist);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pushes_and_a_callee_that_pops),
        cmocka_unit_test(the_return_shows_what_a_pointers_callee_popped),
        cmocka_unit_test(a_virtual_call_among_stack_arguments),
        cmocka_unit_test(an_unknown_callee_leaves_a_range),
        cmocka_unit_test(alloca_on_one_path),
        cmocka_unit_test(alloca_with_another_functions_epilogue),
        cmocka_unit_test(a_shared_epilogue_serves_frames_of_any_size),
        cmocka_unit_test(a_call_returns_into_the_next_function),
        cmocka_unit_test(a_probed_frame_is_taken_back_by_a_known_amount),
        cmocka_unit_test(counting_with_the_stack_pointer),
        cmocka_unit_test(a_jump_to_longjmp_is_from_any_depth),
        cmocka_unit_test(bp_as_a_general_register_and_with_a_bias),
        cmocka_unit_test(only_the_tail_calls_on_every_way_are_sure)};

    return cmocka_run_group_tests(tests, NULL, tidy_up);
}
