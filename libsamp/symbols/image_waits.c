/* Giving the search for waits what only symbols know: names, and where functions lie. */
#include "symbols/image_waits.h"

#include "base/limits.h"
#include "code/progress.h"

enum {
    EFFORT = 1 << 22,
    LONGEST_HANDLER = 2048, /* bytes */
    MOST_HANDLERS = 256
};

struct symbol_context {
    struct samp_image_waits *waits;
    const struct samp_symbols *symbols;
    bool failed;
};

bool samp_shows_waits(const struct samp_symbols *symbols)
{
    return samp_image_code_is_decodable(symbols->code) &&
           symbols->code->verdict != SAMP_OTHER_BUILD && !symbols->is_other_build &&
           symbols->tables.count && !symbols->tables.at[0].is_foreign;
}

/* The name of the library function that starts at `link_addr`, or NULL. A function with
 * line numbers, or one that the map shows in an object file, is the program's own. */
static const char *name_at(void *context, uint64_t link_addr)
{
    const struct symbol_context *ctx = context;
    struct samp_answer answer = samp_symbols_look_up(ctx->symbols, link_addr);
    const char *library = samp_symbols_library(ctx->symbols, link_addr);

    return answer.start == link_addr && !answer.line && (!library || *library)
               ? answer.name
               : NULL;
}

/* A handler saves the general registers and then DS and ES, or ends in a pop and IRET. */
static bool is_sign_of_handler(uint32_t last_bytes)
{
    uint32_t pair = last_bytes & 0xFFFF;
    uint32_t three = last_bytes & 0xFFFFFF;

    return three == 0x601E06 || three == 0x571E06 || pair == 0x58CF || pair == 0x61CF ||
           pair == 0x1FCF;
}

static void note_variables(struct symbol_context *ctx, uint64_t start)
{
    struct samp_image_waits *w = ctx->waits;
    uint64_t limit = samp_symbols_limit(ctx->symbols, start);
    struct samp_instruction is;

    for (uint64_t link_addr = start;
         limit - start <= LONGEST_HANDLER && link_addr < limit &&
         samp_decode(&w->code, link_addr, &is);
         link_addr += is.size)
        if (is.memory != SAMP_NO_ADDR && samp_writes_memory(&w->code, link_addr))
            ctx->failed |= !samp_hash_put(&w->set_by_handlers, is.memory, 0);
}

static void find_handlers(struct symbol_context *ctx)
{
    const struct samp_exe *exe = ctx->waits->code.exe;
    size_t found = 0;

    for (size_t i = 0; i < exe->sections.count; i++) {
        const struct samp_exe_section *section = &exe->sections.at[i];
        struct samp_cursor bytes = section->bytes;
        uint32_t last_bytes = 0;

        for (uint64_t link_addr = section->start;
             section->is_code && samp_left(&bytes) && found < MOST_HANDLERS;
             link_addr++) {
            last_bytes = last_bytes << 8 | samp_take_u8(&bytes);
            if (!is_sign_of_handler(last_bytes))
                continue;

            struct samp_answer answer = samp_symbols_look_up(ctx->symbols, link_addr);

            found++;
            if (answer.name)
                note_variables(ctx, answer.start);
        }
    }
}

static bool is_set_by_handler(void *context, uint64_t link_addr)
{
    struct symbol_context *ctx = context;

    if (!ctx->waits->knows_handlers)
        find_handlers(ctx);
    ctx->waits->knows_handlers = true;
    return link_addr != SAMP_NO_ADDR &&
           samp_hash_get(&ctx->waits->set_by_handlers, link_addr) != SAMP_NONE;
}

samp_status samp_image_waits_find(struct samp_image_waits *w,
                                  const struct samp_symbols *symbols, uint64_t start,
                                  samp_wait_spans *spans, samp_error *err)
{
    struct symbol_context ctx = {w, symbols, false};
    struct samp_flow_bounds bounds = {.start = start,
                                      .limit = samp_symbols_limit(symbols, start),
                                      .labels = &symbols->labels};

    if (!w->code.exe) {
        SAMP_TRY(samp_symbols_copy_code(symbols, &w->code, err));
        w->effort = EFFORT;
    }
    if (!w->effort)
        return SAMP_OK;

    samp_status status = samp_flow_make(&w->flow, &w->code, &bounds, NULL);

    /* A function that is too big to follow is no reason to refuse the samples. */
    if (status != SAMP_OK) {
        w->effort -= SAMP_MIN(w->effort, (uint64_t)SAMP_MAX_FLOW);
        return samp_allocated(status != SAMP_E_MEMORY, err);
    }
    SAMP_TRY(samp_loops_find(&w->loops, &w->flow, err));

    struct samp_wait_finder finder = {&w->code, &ctx, name_at, is_set_by_handler,
                                      w->effort};
    bool good = samp_find_waits(&finder, &w->flow, &w->loops, spans);

    w->effort = finder.effort - SAMP_MIN(finder.effort, w->flow.instructions.count);
    return samp_allocated(good && !ctx.failed, err);
}

void samp_image_waits_free(struct samp_image_waits *w)
{
    samp_code_free(&w->code);
    samp_flow_free(&w->flow);
    samp_loops_free(&w->loops);
    samp_hash_free(&w->set_by_handlers);
}
