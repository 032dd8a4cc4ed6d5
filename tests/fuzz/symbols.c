/* Targets for the symbol sources and the demangler. */
#include "targets.h"

#include "symbols/build_check.h"
#include "symbols/load_address_guess.h"
#include "symbols/readers/readers.h"

static const struct {
    const char *name;
    samp_symbol_reader_fn *read;
} sources[] = {{"dwarf", samp_read_dwarf},        {"native", samp_read_watcom_debug},
               {"codeview", samp_read_codeview},  {"exports", samp_read_pe_exports},
               {"map", samp_read_wlink_map},      {"sidecar", samp_read_sidecar_map},
               {"msvc", samp_read_msvc_map},      {"nm", samp_read_nm},
               {"symtab", samp_read_elf_symbols}, {"coff", samp_read_coff_symbols}};

static void require_fit_to_show(const char *text)
{
    REQUIRE(!text || samp_escape(NULL, 0, text) == strlen(text));
}

static void look_around(const struct samp_symbols *symbols)
{
    const struct samp_symtab *table = &symbols->tables.at[0];
    const uint64_t addresses[] = {0x401130, 0x55AA00001240};
    uint64_t bias;
    bool found;

    for (size_t i = 0; i < table->symbols.count; i += table->symbols.count / 64 + 1) {
        uint64_t link_addr = table->symbols.at[i].start + i % 5;
        struct samp_answer answer = samp_symbols_look_up(symbols, link_addr);

        REQUIRE(!answer.name || answer.start <= link_addr);
        require_fit_to_show(answer.name);
        require_fit_to_show(answer.module);
        require_fit_to_show(answer.file);
    }
    REQUIRE(samp_load_address_guess(table, addresses, SAMP_COUNT(addresses), &bias,
                                    &found, NULL) == SAMP_OK);
}

static void run_source(const char *name, const uint8_t *data, size_t size)
{
    static const struct samp_base bases[] = {{0x401000, 1, 0x1000}, {0x406000, 2, 0}};
    struct samp_target target = {.path = "demo",
                                 .time_stamp = 1,
                                 .is_main = true,
                                 .addressing = (enum samp_addressing)(size % 3),
                                 .bases = bases,
                                 .base_count = SAMP_COUNT(bases)};
    struct samp_pool strings = {0};
    struct samp_symbols symbols = {0};
    size_t i = 0;

    while (strcmp(sources[i].name, name) != 0)
        i++;
    REQUIRE(SAMP_PUSH(&symbols.tables, (struct samp_symtab){.path = name}));
    struct samp_symtab *table = symbols.tables.at;
    samp_symtab_start(table, &strings, &target);
    if (sources[i].read(table, samp_cursor_over(data, size), NULL) == SAMP_OK &&
        samp_symtab_finish(table, NULL) == SAMP_OK) {
        REQUIRE(samp_build_check(&symbols, &target, samp_options_or_default(NULL),
                                 NULL) == SAMP_OK);
        look_around(&symbols);
    }
    samp_symbols_free(&symbols);
    samp_pool_free(&strings);
}

static void run_demangler(const char *name, const uint8_t *data, size_t size)
{
    /* gcc's names are left out: libiberty is not ours to fuzz. */
    static const enum samp_spelling spellings[] = {SAMP_SPELT_BY_WATCOM,
                                                   SAMP_SPELT_BY_MSVC};
    struct samp_cursor text = samp_cursor_over(data, size);
    struct samp_pool strings = {0};

    (void)name;
    for (size_t i = 0; size && i < SAMP_COUNT(spellings); i++) {
        struct samp_spellings spelt =
            samp_spell(&strings, samp_rest(&text), spellings[i]);

        require_fit_to_show(spelt.full);
        require_fit_to_show(spelt.signature);
        require_fit_to_show(spelt.brief);
    }
    samp_pool_free(&strings);
}

const struct fuzz_target symbol_targets[] = {
    {"dwarf", run_source},   {"native", run_source},      {"codeview", run_source},
    {"exports", run_source}, {"map", run_source},         {"sidecar", run_source},
    {"msvc", run_source},    {"nm", run_source},          {"symtab", run_source},
    {"coff", run_source},    {"demangle", run_demangler}, {0}};
