/* No symbol format holds a checksum of its image, and files' own dates change when they
 * are copied. So symbols are checked against each other and the executable, and that
 * against the recording (see image_code.h). The date inside a map counts only where
 * contents cannot tell, since a program that is copied often loses its own. */
#include "symbols/build_check.h"

#include "base/path.h"
#include "base/system.h"
#include "symbols/exe_check.h"

enum {
    ZONE_STEP = 30 * 60,
    /* DOS takes local time for US Eastern time, which adds to the true offset. */
    WIDEST_ZONE_GAP = 20 * 3600,
    /* Bounds, in seconds, on how a program's time stamp may differ from its map's. DOS
     * rounds to 2 seconds, and the linker closes the program shortly after the map. */
    EARLIEST = -3,
    SLACK = 3,
    USUAL_LINK_SECONDS = 120,
    /* Fewer sampled addresses than this might fit another build by chance. */
    FEWEST_TO_OUTWEIGH_DATES = 3
};

#define AMBIGUOUS (SAMP_NONE - 1)

static bool dates_agree(const struct samp_symtab *table, uint32_t time_stamp)
{
    int64_t gap = (int64_t)time_stamp - table->linked_at - EARLIEST;
    int64_t linking = table->link_seconds ? table->link_seconds : USUAL_LINK_SECONDS;

    if (!time_stamp || !table->linked_at)
        return true;
    return gap > -WIDEST_ZONE_GAP && gap < WIDEST_ZONE_GAP + linking &&
           (gap + WIDEST_ZONE_GAP) % ZONE_STEP <= linking + SLACK - EARLIEST;
}

static enum samp_dating dating_of(const struct samp_symtab *table, uint32_t time_stamp)
{
    if (!time_stamp || !table->linked_at)
        return SAMP_UNDATED;
    return dates_agree(table, time_stamp) ? SAMP_DATES_AGREE : SAMP_DATES_DIFFER;
}

static uint64_t identity(const struct samp_symtab *table,
                         const struct samp_symbol *symbol)
{
    uint32_t module = symbol->module == SAMP_NONE
                          ? SAMP_NONE
                          : samp_string_id(table->modules.at[symbol->module].name);

    return samp_pair_key(module, samp_string_id(symbol->name.signature));
}

/* Maps each module and name that the table has just once to its symbol. */
static bool index_symbols(const struct samp_symtab *table, struct samp_hash *index)
{
    for (uint32_t i = 0; i < table->symbols.count; i++) {
        uint64_t key = identity(table, &table->symbols.at[i]);

        if (!samp_hash_put(index, key,
                           samp_hash_get(index, key) == SAMP_NONE ? i : AMBIGUOUS))
            return false;
    }
    return true;
}

/* Finds a function that the two tables put at different addresses. */
static samp_status find_dispute(const struct samp_symtab *a, const struct samp_symtab *b,
                                const char **name, samp_error *err)
{
    struct samp_hash in_a = {0};
    struct samp_hash in_b = {0};
    bool indexed = index_symbols(a, &in_a) && index_symbols(b, &in_b);

    *name = NULL;
    for (uint32_t i = 0; indexed && !*name && i < b->symbols.count; i++) {
        const struct samp_symbol *own = &b->symbols.at[i];
        uint32_t match = samp_hash_get(&in_a, identity(b, own));

        if (match >= AMBIGUOUS || samp_hash_get(&in_b, identity(b, own)) != i)
            continue;
        const struct samp_symbol *other = &a->symbols.at[match];
        /* DWARF is unreliable about overlays, and not every table keeps data apart. */
        if (!samp_overlay_of(own->start | other->start) && own->start != other->start &&
            samp_symtab_find_range(a, other->start, NULL) &&
            samp_symtab_find_range(b, own->start, NULL))
            *name = own->name.brief;
    }
    samp_hash_free(&in_a);
    samp_hash_free(&in_b);
    return samp_allocated(indexed, err);
}

static void warn_of_dispute(const samp_options *options, const struct samp_symtab *loser,
                            const struct samp_symtab *winner, const char *name)
{
    samp_note(options, loser->path,
              "seems to come from another build than %s, which has %s elsewhere; not "
              "using its symbols",
              winner->path, name);
}

static void sort_by_richness(struct samp_symbols *symbols)
{
    struct samp_symtab *tables = symbols->tables.at;

    /* An insertion sort is stable: equally rich tables stay in the order in which they
     * were found. */
    for (size_t i = 1; i < symbols->tables.count; i++) {
        for (size_t k = i; k > 0 && tables[k].richness > tables[k - 1].richness; k--) {
            struct samp_symtab poorer = tables[k - 1];

            tables[k - 1] = tables[k];
            tables[k] = poorer;
        }
    }
}

static void drop(struct samp_symbols *symbols, size_t index)
{
    struct samp_symtab *table = &symbols->tables.at[index];

    samp_symtab_free(table);
    memmove(table, table + 1, (--symbols->tables.count - index) * sizeof *table);
}

/* A map whose date fits the recording outranks a richer file without a date. */
static samp_status drop_stale_leader(struct samp_symbols *symbols,
                                     const struct samp_target *target,
                                     const samp_options *options, samp_error *err)
{
    for (size_t i = 1; target->time_stamp && i < symbols->tables.count; i++) {
        const struct samp_symtab *leader = &symbols->tables.at[0];
        const struct samp_symtab *dated = &symbols->tables.at[i];
        const char *disputed = NULL;

        if (!leader->linked_at &&
            dating_of(dated, target->time_stamp) == SAMP_DATES_AGREE)
            SAMP_TRY(find_dispute(leader, dated, &disputed, err));
        if (disputed) {
            warn_of_dispute(options, leader, dated, disputed);
            drop(symbols, 0);
            i = 0;
        }
    }
    return SAMP_OK;
}

static const char *misfit_of(const struct samp_symtab *table,
                             const struct samp_image_code *code)
{
    return strcmp(table->path, code->exe.path) != 0 ? samp_find_misfit(table, code)
                                                    : NULL;
}

/* Handles an executable whose checksum is not the recorded one. It is dropped, with its
 * symbols, if a map has the recording's date and describes another executable. It is also
 * dropped if no symbols have that date, since addresses are better than wrong names,
 * unless the user has chosen the symbols. */
static void drop_stale_exe(struct samp_symbols *symbols, const struct samp_target *target,
                           const samp_options *options)
{
    bool has_right_map = false;
    bool is_vouched_for = options->symbols.count;

    for (size_t i = 0; i < symbols->tables.count; i++) {
        const struct samp_symtab *table = &symbols->tables.at[i];
        bool has_date = dating_of(table, target->time_stamp) == SAMP_DATES_AGREE;

        has_right_map |= has_date && misfit_of(table, symbols->code);
        is_vouched_for |= has_date;
    }
    if (!has_right_map && is_vouched_for)
        return;
    symbols->is_other_build |= !has_right_map;
    for (size_t i = symbols->tables.count; i-- > 0;)
        if (!misfit_of(&symbols->tables.at[i], symbols->code))
            drop(symbols, i);
    samp_note(options, symbols->code->exe.path, SAMP_OTHER_CHECKSUM "; not using it%s",
              has_right_map ? "" : " or its symbols, unless --symbols names them");
    samp_image_code_free(symbols->code);
    symbols->code = NULL;
}

/* Warns of symbol tables that do not describe the executable, and drops them if another
 * table does. */
static samp_status check_against_exe(struct samp_symbols *symbols,
                                     const samp_options *options, samp_error *err)
{
    const char **misfits = samp_zeroed(symbols->tables.count, sizeof(const char *));
    const char *exe_path = symbols->code->exe.path;
    bool one_fits = false;

    if (!misfits)
        return samp_no_memory(err);
    for (size_t i = 0; i < symbols->tables.count; i++) {
        const struct samp_symtab *table = &symbols->tables.at[i];

        misfits[i] = misfit_of(table, symbols->code);
        one_fits |= !misfits[i] && !table->only_exports;
    }
    for (size_t i = symbols->tables.count; i-- > 0;) {
        if (misfits[i])
            samp_note(options, symbols->tables.at[i].path,
                      "seems to come from another build than %s: %s; %s", exe_path,
                      misfits[i],
                      one_fits ? "not using its symbols" : "names may be wrong");
        if (misfits[i] && one_fits)
            drop(symbols, i);
        symbols->is_other_build |= misfits[i] && !one_fits;
    }
    free(misfits);
    return SAMP_OK;
}

static void warn_of_date(struct samp_symbols *symbols, const struct samp_symtab *map,
                         const char *image_path, const samp_options *options)
{
    struct samp_span image = samp_base_name(samp_image_path(image_path));

    samp_note(
        options, map->path,
        "was not linked at the date of the sampled %.*s: either that was copied "
        "without its date, or this comes from another build and names may be wrong%s",
        SAMP_SPAN_ARGS(image),
        symbols->code ? "" : "; the program itself, beside this file, could tell");
    symbols->is_other_build = true;
}

/* Compares a map's date with the recording's. If the executable is at hand, a mismatch is
 * not warned of here, but goes into the verdict on its build. */
static void check_date(struct samp_symbols *symbols, const struct samp_symtab *table,
                       const struct samp_target *target, const samp_options *options)
{
    struct samp_image_code *code = symbols->code;
    enum samp_dating dating = dating_of(table, target->time_stamp);

    if (dating == SAMP_UNDATED || target->is_idle || symbols->is_other_build ||
        (code && code->is_sure))
        return;
    if (code)
        code->dating = dating;
    else if (dating == SAMP_DATES_DIFFER)
        warn_of_date(symbols, table, target->path, options);
}

samp_status samp_build_check(struct samp_symbols *symbols,
                             const struct samp_target *target,
                             const samp_options *options, samp_error *err)
{
    sort_by_richness(symbols);
    if (symbols->code && symbols->code->verdict == SAMP_OTHER_BUILD)
        drop_stale_exe(symbols, target, options);
    if (symbols->code)
        SAMP_TRY(check_against_exe(symbols, options, err));
    SAMP_TRY(drop_stale_leader(symbols, target, options, err));
    for (size_t i = symbols->tables.count; i-- > 0;) {
        const struct samp_symtab *table = &symbols->tables.at[i];
        const char *disputed = NULL;

        if (i > 0)
            SAMP_TRY(find_dispute(&symbols->tables.at[0], table, &disputed, err));
        if (disputed)
            warn_of_dispute(options, table, &symbols->tables.at[0], disputed);
        else
            check_date(symbols, table, target, options);
        if (!disputed && table->seems_cut)
            samp_note(options, table->path,
                      "the map seems to be cut short; names may be wrong");
        if (disputed || (i > 0 && table->only_exports))
            drop(symbols, i);
    }
    return SAMP_OK;
}

void samp_build_report(struct samp_symbols *symbols, const char *image_path,
                       const samp_options *options)
{
    const struct samp_image_code *code = symbols->code;

    if (!code)
        return;
    if (code->verdict == SAMP_OTHER_BUILD) {
        if (code->is_sure)
            samp_note(options, code->exe.path,
                      SAMP_OTHER_CHECKSUM "; names and code may be wrong");
        else
            samp_note(options, code->exe.path,
                      "seems to be another build than was sampled: %zu of %zu addresses "
                      "fall inside instructions; names and code may be wrong",
                      code->fit.inside, code->fit.judged);
        symbols->is_other_build = true;
    } else if (code->dating == SAMP_DATES_DIFFER &&
               code->fit.judged < FEWEST_TO_OUTWEIGH_DATES) {
        for (size_t i = 0; i < symbols->tables.count; i++)
            if (symbols->tables.at[i].linked_at)
                warn_of_date(symbols, &symbols->tables.at[i], image_path, options);
    }
}

bool samp_stamps_can_agree(uint32_t a, uint32_t b)
{
    uint32_t gap = a > b ? a - b : b - a;

    return !a || !b || (gap < WIDEST_ZONE_GAP && gap % ZONE_STEP == 0);
}

/* Whether two tables come from the same run of the linker. Two runs in one second that
 * put all symbols at the same addresses cannot be told apart, which does no harm. */
static bool are_copies(const struct samp_symtab *a, const struct samp_symtab *b)
{
    if (!a->linked_at || a->linked_at != b->linked_at ||
        a->symbols.count != b->symbols.count)
        return false;
    for (size_t i = 0; i < a->symbols.count; i++)
        if (a->symbols.at[i].start != b->symbols.at[i].start)
            return false;
    return true;
}

const char *samp_shared_symbol_file(const struct samp_symbols *a,
                                    const struct samp_symbols *b)
{
    bool are_checked = a->code && a->code->is_sure && b->code && b->code->is_sure;

    for (size_t i = 0; i < a->tables.count; i++) {
        const struct samp_symtab *own = &a->tables.at[i];

        for (size_t k = 0; k < b->tables.count; k++)
            if (samp_sys_same_file(own->path, b->tables.at[k].path) ||
                (!are_checked && are_copies(own, &b->tables.at[k])))
                return own->path;
    }
    return NULL;
}
