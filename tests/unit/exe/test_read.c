#include "support.h"

#include "exe/exe.h"
#include "exe/unpack.h"

#include <stdio.h>

#define KEY(segment, offset) ((uint64_t)(segment) << 32 | (offset))
#define IN_OVERLAY(number, address) ((uint64_t)(number) << 48 | (address))

enum {
    ROOM = 1 << 15,
    LE_HEADER = 0x1050
};

struct file {
    uint8_t data[ROOM];
    size_t size;
};

/* Appends a file from testdata/. */
static void append(struct file *file, const char *name)
{
    char path[100];

    snprintf(path, sizeof path, "testdata/%s", name);
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    file->size += fread(file->data + file->size, 1, ROOM - file->size, stream);
    fclose(stream);
}

static struct samp_exe parse(const struct file *file, bool may_be_com)
{
    struct samp_exe exe = {0};

    assert_ok(
        samp_exe_read(&exe, samp_cursor_over(file->data, file->size), may_be_com, NULL));
    return exe;
}

static struct samp_exe load(const char *name)
{
    struct file file = {0};

    append(&file, name);
    return parse(&file, strstr(name, ".com") != NULL);
}

static void assert_bytes(const struct samp_exe *exe, uint64_t link_addr,
                         const void *expected, size_t size)
{
    struct samp_cursor bytes = samp_exe_bytes(exe, link_addr);

    assert_true(samp_left(&bytes) >= size);
    assert_memory_equal(bytes.data, expected, size);
}

static const struct samp_relocation *relocation(const struct samp_exe *exe, uint64_t at)
{
    const struct samp_relocation *found = samp_exe_relocation(exe, at);

    assert_non_null(found);
    return found;
}

TEST(entry_points_are_those_of_the_maps)
{
    static const struct {
        const char *name, *kind;
        uint64_t entry;
        bool is_32_bit;
    } cases[] = {{"code/com/tiles.com", "COM", 0x100, false},
                 {"code/mz/tiles.exe", "MZ", 0, false},
                 {"code/ne/tiles.exe", "NE", KEY(1, 0), false},
                 {"code/le/tiles.exe", "LE", KEY(1, 0), true},
                 {"code/lx/tiles.exe", "LX", KEY(1, 0), true},
                 {"code/pe/tiles.exe", "PE", KEY(1, 0), true},
                 {"code/elf/tiles", "ELF", KEY(1, 0x08048100), true}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct samp_exe exe = load(cases[i].name);
        const struct samp_exe_section *code = samp_exe_section(&exe, cases[i].entry);

        assert_string_equal(exe.kind, cases[i].kind);
        assert_int_equal(exe.entry, cases[i].entry);
        assert_true(code && code->is_code && code->is_32_bit == cases[i].is_32_bit);
        samp_exe_free(&exe);
    }
}

/* The two formats spell relocations quite differently, and number the data differently.
 */
static void assert_relocated_like_pe(struct samp_exe exe)
{
    struct samp_exe pe = load("code/pe/tiles.exe");

    assert_int_equal(exe.relocations.count, 41);
    for (size_t i = 0; pe.relocations.at[i].at < KEY(2, 0); i++)
        assert_int_equal((uint32_t)relocation(&exe, pe.relocations.at[i].at)->target,
                         (uint32_t)pe.relocations.at[i].target);
    assert_bytes(&exe, exe.entry, samp_exe_bytes(&pe, pe.entry).data, 5);
    samp_exe_free(&pe);
    samp_exe_free(&exe);
}

TEST(le_and_pe_agree)
{
    assert_relocated_like_pe(load("code/le/tiles.exe"));
}

TEST(a_program_is_found_behind_a_bound_extender)
{
    struct file file = {.data = "MZ\x40\0\1", .size = 0x80};

    memcpy(file.data + 0x40, "BW", 3);
    file.data[0x40 + 0x1C] = 0x80;
    append(&file, "code/le/tiles.exe");
    assert_relocated_like_pe(parse(&file, false));
}

TEST(an_iterated_page_is_unpacked)
{
    struct file file = {0};

    append(&file, "code/le/tiles.exe");
    struct samp_cursor header = samp_cursor_over(file.data + LE_HEADER, 0x100);
    file.data[LE_HEADER + samp_u32_at(&header, 0x48) + 3] = 1;
    memcpy(file.data + samp_u32_at(&header, 0x80), "\3\0\2\0ab\1\0\1\0c\0", 13);
    struct samp_exe exe = parse(&file, false);
    assert_bytes(&exe, KEY(1, 0), "abababc\0", 9);
    samp_exe_free(&exe);
}

TEST(every_kind_of_compressed_item_is_unpacked)
{
    static const uint8_t packed[] = {
        3 << 2, 'a',  'b',  'c',  /* plain */
        0,      2,    'x',        /* a run */
        0,      0,                /* nothing */
        0x05,   0x03, 'y',        /* one plain, and 3 from 6 back */
        0x26,   0x00,             /* 4 from 2 back */
        0x87,   0xE0, 0x00, 'z'}; /* one plain, and 2 from 14 back */
    uint8_t page[17] = {0};

    assert_true(
        samp_unpack_compressed(samp_cursor_over(packed, sizeof packed), page, 16));
    assert_string_equal((const char *)page, "abcxxyabcbcbczab");
    assert_false(
        samp_unpack_compressed(samp_cursor_over(packed, sizeof packed), page, 15));
    assert_false(samp_unpack_compressed(samp_cursor_over("\x26", 2), page, 16));
}

TEST(imports_are_named_and_exports_are_entries)
{
    static const struct {
        const char *name;
        uint64_t named, numbered;
    } cases[] = {{"code/imports/ne.exe", KEY(1, 11), KEY(1, 6)},
                 {"code/imports/lx.exe", KEY(1, 11), KEY(1, 6)},
                 {"code/imports/pe.exe", KEY(2, 0x38), KEY(2, 0x34)}};

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct samp_exe exe = load(cases[i].name);

        assert_string_equal(relocation(&exe, cases[i].named)->import, "OTHER!named");
        assert_string_equal(relocation(&exe, cases[i].numbered)->import, "OTHER.7");
        assert_int_equal(exe.other_entries.count, 1);
        assert_int_equal(exe.other_entries.at[0], KEY(1, 15));
        samp_exe_free(&exe);
    }
}

TEST(a_shared_library_has_imports_too)
{
    struct samp_exe exe = load("symbols/spin32.elf");

    assert_string_equal(relocation(&exe, KEY(1, 0x1328))->import, "outside");
    assert_int_equal(relocation(&exe, KEY(1, 0x1330))->target, KEY(1, 0x203));
    samp_exe_free(&exe);
}

TEST(vectors_lead_into_their_overlays)
{
    struct samp_exe exe = load("code/overlays/static.exe");

    assert_int_equal(relocation(&exe, 0x5D)->target, IN_OVERLAY(1, 0x72));
    assert_int_equal(relocation(&exe, 0x67)->target, IN_OVERLAY(2, 0x72));
    assert_bytes(&exe, IN_OVERLAY(2, 0x70), "\xCC\xCC\x9A\x0A", 4);
    samp_exe_free(&exe);
}

TEST(an_overlay_may_have_a_file_of_its_own)
{
    struct samp_exe exe = load("code/overlays/dynamic.exe");
    struct file file = {0};

    append(&file, "code/overlays/dynamic.ovl");
    assert_int_equal(relocation(&exe, 0x74)->target, IN_OVERLAY(2, 0x82));
    assert_true(samp_exe_bytes(&exe, IN_OVERLAY(2, 0x82)).overrun);
    assert_int_equal(exe.overlay_files.count, 1);
    assert_string_equal(exe.overlay_files.at[0], "dynamic.ovl");
    assert_ok(samp_exe_read_overlays(&exe, exe.overlay_files.at[0],
                                     samp_cursor_over(file.data, file.size), NULL));
    assert_bytes(&exe, IN_OVERLAY(2, 0x80), "\xCC\xCC\x9A\x0A", 4);
    samp_exe_free(&exe);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entry_points_are_those_of_the_maps),
        cmocka_unit_test(le_and_pe_agree),
        cmocka_unit_test(a_program_is_found_behind_a_bound_extender),
        cmocka_unit_test(an_iterated_page_is_unpacked),
        cmocka_unit_test(every_kind_of_compressed_item_is_unpacked),
        cmocka_unit_test(imports_are_named_and_exports_are_entries),
        cmocka_unit_test(a_shared_library_has_imports_too),
        cmocka_unit_test(vectors_lead_into_their_overlays),
        cmocka_unit_test(an_overlay_may_have_a_file_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
