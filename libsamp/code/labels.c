/* Pieces that fall into each other make a run. A run that is called, or whose address
 * leaves its module, is a function. Each function then claims the runs that it jumps to.
 * A run that two of them jump to is a function after all, unless it is entered through a
 * table, as an unrolled loop is: that stays with the routine before it.
 *
 * A compiler's tail call looks like a jump to a label, so where the language is not known
 * a claim needs more: see may_claim(). */
#include "code/labels.h"

#include "code/find_clues.h"
#include "code/pieces.h"

enum {
    FEWEST_STEPS = 3, /* of an unrolled loop */
    MOST_ROUNDS = 16,
    LONGEST_SCAN = 64 /* of a run's references */
};

/* There is one for each piece, and all but `head` count only in the first of a run. */
struct run {
    uint32_t head, end; /* its first piece, and the one after its last */
    uint32_t owner;     /* the head of its function, or SAMP_NONE */
    uint32_t table_entries;
    bool is_function, jumps_indirectly;
    bool is_jumped_to; /* by its owner, which may otherwise call it through a table */
    bool is_awaited;   /* a run without an owner refers to it */
};

struct joiner {
    const struct samp_code *code;
    const struct samp_code_symbols *symbols;
    samp_found_functions *functions;
    struct samp_piece *pieces;
    const struct samp_reference *references;
    struct run *runs;
    uint32_t *waiting; /* runs whose references are yet to be followed */
    uint32_t count;
};

static bool is_assembly(const struct samp_piece *piece)
{
    return piece->symbol && piece->symbol->language == SAMP_ASSEMBLY;
}

static bool has_prologue(const struct joiner *j, uint32_t piece)
{
    return samp_has_prologue(j->code, j->functions->at[piece].start);
}

static bool is_entered(const struct samp_piece *piece)
{
    return piece->is_jumped_to || piece->is_branched_to || piece->table_entries;
}

/* Whether the piece's bytes are a string or a zeroed variable, rather than code. */
static bool holds_text(const struct joiner *j, uint32_t piece)
{
    const struct samp_found_function *found = &j->functions->at[piece];
    struct samp_cursor bytes = samp_exe_bytes(j->code->exe, found->start);
    uint8_t byte = 0;

    for (uint64_t link_addr = found->start; link_addr < found->end; link_addr++) {
        byte = samp_take_u8(&bytes);
        if (byte > '~' || (byte < ' ' && byte && byte != '\r' && byte != '\n'))
            return false;
    }
    return byte < ' ' || byte == '$';
}

/* Whether the piece is a variable among the code. Variables decode as instructions too,
 * and would otherwise seem to fall through into what follows them. */
static bool is_data(const struct joiner *j, uint32_t index)
{
    const struct samp_piece *piece = &j->pieces[index];

    return j->runs[index].head == index && !j->functions->at[index].is_called &&
           !is_entered(piece) &&
           ((piece->is_read_or_written && !piece->is_function) || holds_text(j, index));
}

static bool continues_run(const struct joiner *j, uint32_t index)
{
    const struct samp_piece *piece = &j->pieces[index];
    const struct samp_piece *before = piece - 1;
    const struct samp_piece *head = &j->pieces[j->runs[index - 1].head];

    if (piece->is_function || !before->falls_through || is_data(j, index - 1) ||
        (head->is_function && !head->symbol) ||
        (piece->symbol && head->symbol && piece->symbol->module != head->symbol->module))
        return false;
    /* A piece that follows a call need not be its continuation: the call may never
     * return, and the piece be a function that is reached through a pointer. */
    if (before->ends_in_call && !is_assembly(piece) && !piece->is_branched_to)
        return false;
    return is_assembly(piece) || piece->is_branched_to || !has_prologue(j, index);
}

/* Whether a pointer leads to the piece that its own module does not account for. */
static bool is_exported(const struct joiner *j, uint32_t index)
{
    const struct samp_piece *piece = &j->pieces[index];

    return j->functions->at[index].is_pointed_at && !piece->is_pointed_at &&
           !piece->is_read_or_written && !piece->table_entries;
}

static void add_to_run(struct joiner *j, uint32_t index, uint32_t head)
{
    struct run *run = &j->runs[head];

    j->runs[index].head = head;
    run->end = index + 1;
    run->table_entries += j->pieces[index].table_entries;
    run->jumps_indirectly |= j->pieces[index].jumps_indirectly;
}

static void form_runs(struct joiner *j)
{
    for (uint32_t i = 0; i < j->count; i++) {
        j->pieces[i].is_function |= is_exported(j, i);
        j->runs[i].is_function = j->pieces[i].is_function;
        add_to_run(j, i, i && continues_run(j, i) ? j->runs[i - 1].head : i);
    }
}

static const struct samp_reference *references_from(const struct joiner *j,
                                                    uint32_t piece)
{
    return j->references + j->pieces[piece].first_reference;
}

static bool is_direct(const struct samp_reference *reference)
{
    return reference->kind == SAMP_BY_JUMP || reference->kind == SAMP_BY_BRANCH;
}

/* Whether the run at `head` falls or jumps back into the function `owner`. A function
 * that `owner` had called would not, so the run is a part of `owner`. */
static bool leads_back(const struct joiner *j, uint32_t head, uint32_t owner)
{
    uint32_t end = j->runs[head].end;
    const struct samp_reference *first = references_from(j, head);

    if (j->pieces[end - 1].falls_through && end < j->count && j->runs[end].owner == owner)
        return true;
    for (const struct samp_reference *r = first;
         r < references_from(j, end) && r - first < LONGEST_SCAN; r++)
        if (is_direct(r) && j->runs[j->runs[r->to].head].owner == owner)
            return true;
    return false;
}

static bool may_claim(const struct joiner *j, const struct run *from,
                      const struct samp_reference *reference)
{
    uint32_t head = j->runs[reference->to].head;
    const struct samp_piece *piece = &j->pieces[head];

    if (reference->kind == SAMP_BY_TABLE && j->runs[head].table_entries >= FEWEST_STEPS)
        return true;
    if (!is_direct(reference) && !from->jumps_indirectly)
        return false;
    if (is_assembly(piece) || (!piece->symbol && is_assembly(&j->pieces[from->owner])))
        return true;
    if (has_prologue(j, head) && !(j->symbols->has_statics && !piece->symbol))
        return false;
    if (piece->symbol ? reference->kind == SAMP_BY_BRANCH : j->symbols->has_statics)
        return true;
    return leads_back(j, head, from->owner);
}

static bool is_unreached(const struct joiner *j, uint32_t head)
{
    return head < j->count && j->runs[head].owner == SAMP_NONE &&
           is_assembly(&j->pieces[head]) && !is_entered(&j->pieces[head]) &&
           !j->functions->at[head].is_pointed_at && !j->pieces[head].is_pointed_at;
}

/* Gives `owner` the runs from `lowest` on that it reaches. */
static void claim(struct joiner *j, uint32_t owner, uint32_t lowest, uint32_t *visited)
{
    uint32_t count = 0;

    j->waiting[count++] = owner;
    while (count) {
        const struct run *from = &j->runs[j->waiting[--count]];

        for (const struct samp_reference *r = references_from(j, from->head);
             r < references_from(j, from->end); r++) {
            uint32_t head = j->runs[r->to].head;
            struct run *run = &j->runs[head];

            /* The owner may have claimed this run already, through an instruction that
             * patches it. A jump to the run must be noted all the same. */
            run->is_jumped_to |= run->owner == owner && is_direct(r);
            if (head < lowest || run->is_function || visited[head] == owner + 1 ||
                (run->owner != owner &&
                 (run->owner != SAMP_NONE || !may_claim(j, from, r))))
                continue;
            /* A computed jump may go to any of the slots that follow its base. */
            do {
                run = &j->runs[head];
                run->owner = owner;
                run->is_jumped_to = is_direct(r) || from->jumps_indirectly;
                visited[head] = owner + 1;
                j->waiting[count++] = head;
                head = run->end;
            } while (r->kind == SAMP_BY_POINTER && is_unreached(j, head));
        }
    }
}

static bool is_named_function(const struct joiner *j, uint32_t index)
{
    return j->runs[index].is_function && j->pieces[index].symbol;
}

/* Gives each run that functions reach an owner. Of several functions that reach it, the
 * nearest one before it wins, or else the first one after it. */
static void claim_all(struct joiner *j, uint32_t *visited)
{
    for (uint32_t i = 0; i < j->count; i++)
        j->runs[i].owner = j->runs[i].is_function ? i : SAMP_NONE;
    memset(visited, 0, j->count * sizeof *visited);
    for (uint32_t i = j->count; i-- > 0;)
        if (is_named_function(j, i))
            claim(j, i, i, visited);
    memset(visited, 0, j->count * sizeof *visited);
    for (uint32_t i = 0; i < j->count; i++)
        if (is_named_function(j, i))
            claim(j, i, 0, visited);
}

/* Makes a function of a run, from its first name on. False if it has none. */
static bool promote(struct joiner *j, uint32_t head)
{
    uint32_t end = j->runs[head].end;
    uint32_t named = head;

    while (named < end && !j->pieces[named].symbol)
        named++;
    if (named == end || j->runs[head].is_function)
        return false;
    j->runs[head].end = named;
    for (uint32_t i = named; i < end; i++)
        add_to_run(j, i, named);
    j->runs[named].is_function = true;
    return true;
}

static bool promote_shared(struct joiner *j)
{
    bool any = false;

    for (uint32_t i = 0; i < j->count; i++) {
        uint32_t owner = j->runs[j->runs[i].head].owner;

        for (const struct samp_reference *r = references_from(j, i);
             owner != SAMP_NONE && r < references_from(j, i + 1); r++) {
            const struct run *run = &j->runs[j->runs[r->to].head];

            if (is_direct(r) && run->owner != owner && run->owner != SAMP_NONE &&
                !run->table_entries && j->pieces[run->head].symbol)
                any |= promote(j, run->head);
        }
    }
    return any;
}

/* Turns the runs that no function reaches into functions, since they are entered in some
 * way that was not seen. A run that another unclaimed run refers to is spared for the
 * next round, unless all are like that. Returns whether any was promoted. */
static bool promote_unclaimed(struct joiner *j)
{
    bool any = false;

    for (uint32_t i = 0; i < j->count; i++)
        j->runs[i].is_awaited = false;
    for (uint32_t i = 0; i < j->count; i++)
        for (const struct samp_reference *r = references_from(j, i);
             r < references_from(j, i + 1); r++)
            if (j->runs[j->runs[i].head].owner == SAMP_NONE &&
                j->runs[r->to].head != j->runs[i].head)
                j->runs[j->runs[r->to].head].is_awaited = true;
    for (int pass = 0; pass < 2 && !any; pass++)
        for (uint32_t i = 0; i < j->count; i = j->runs[i].end)
            if (j->runs[i].owner == SAMP_NONE && (pass || !j->runs[i].is_awaited))
                any |= promote(j, i);
    return any;
}

/* The piece whose name a piece goes by. */
static uint32_t owner_of(const struct joiner *j, uint32_t index)
{
    uint32_t head = j->runs[index].head;
    uint32_t owner = j->runs[head].owner;

    if (owner == SAMP_NONE ||
        j->functions->at[owner].start >> 32 != j->functions->at[index].start >> 32)
        return index;
    return owner;
}

/* The piece that a call enters in order to run this one. Usually that is its owner, but
 * an unrolled loop may be called through a table, and still go by its caller's name. */
static uint32_t entry_of(const struct joiner *j, uint32_t index)
{
    const struct run *run = &j->runs[j->runs[index].head];
    uint32_t owner = owner_of(j, index);

    return owner == index || run->is_jumped_to || run->is_function ? owner : run->head;
}

static bool list_labels(const struct joiner *j, samp_labels *labels)
{
    for (uint32_t i = 0; i < j->count; i++) {
        struct samp_found_function *piece = &j->functions->at[i];
        struct samp_label label = {piece->start, piece->end,
                                   j->functions->at[owner_of(j, i)].start};

        if (label.function != label.start && !SAMP_PUSH(labels, label))
            return false;
        piece->entry = j->functions->at[entry_of(j, i)].start;
        /* Pointers to a label come from jump tables and self-patching code, not from
         * callers. So a label counts as pointed at only if it is an entry point. */
        if (label.function != label.start)
            piece->is_pointed_at = piece->entry == piece->start;
    }
    return true;
}

static void merge_pieces(samp_found_functions *functions)
{
    size_t count = 0;

    for (size_t i = 0; i < functions->count; i++) {
        struct samp_found_function piece = functions->at[i];
        struct samp_found_function *last = count ? &functions->at[count - 1] : NULL;

        if (last && piece.entry != piece.start && piece.entry == last->entry &&
            piece.start == last->end)
            last->end = piece.end;
        else
            functions->at[count++] = piece;
    }
    functions->count = count;
}

static bool join(struct joiner *j, samp_labels *labels)
{
    j->runs = samp_zeroed(j->count, sizeof *j->runs);
    j->waiting = samp_zeroed(2 * (size_t)j->count, sizeof *j->waiting);
    if (!j->runs || !j->waiting)
        return false;
    form_runs(j);
    for (int round = 1;; round++) {
        claim_all(j, j->waiting + j->count);
        if (round == MOST_ROUNDS || (!promote_shared(j) && !promote_unclaimed(j)))
            break;
    }
    if (!list_labels(j, labels))
        return false;
    merge_pieces(j->functions);
    return true;
}

samp_status samp_join_labels(struct samp_code *code,
                             const struct samp_code_symbols *symbols,
                             samp_found_functions *functions, samp_labels *labels,
                             samp_error *err)
{
    struct samp_pieces pieces = {0};
    samp_status status = samp_pieces_survey(&pieces, code, symbols, functions, err);
    struct joiner j = {.code = code,
                       .symbols = symbols,
                       .functions = functions,
                       .pieces = pieces.list.at,
                       .references = pieces.references.at,
                       .count = (uint32_t)functions->count};

    if (status == SAMP_OK)
        status = samp_allocated(join(&j, labels), err);
    free(j.runs);
    free(j.waiting);
    free(pieces.list.at);
    free(pieces.references.at);
    return status;
}
