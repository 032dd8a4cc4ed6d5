/* Naming what instructions refer to. */
#include "analysis/instruction_text.h"

#include "code/format.h"

#include <inttypes.h>

enum {
    LONGEST_TEXT = 1000
};

struct naming {
    const struct samp_function_code *code;
    const char *const *labels;
    struct samp_pool *strings;
};

const char *samp_offset_text(struct samp_pool *strings, const char *name, uint32_t offset)
{
    if ((int32_t)offset < 0)
        return samp_intern_printf(strings, "%s-0x%" PRIx32, name, 0 - offset);
    return samp_intern_printf(strings, "%s+0x%" PRIx32, name, offset);
}

/* Names an address in code. A label of assembly that covers it, such as that of an
 * instruction to be patched, is preferred to the function's name. */
static struct samp_answer look_up_code(const struct samp_symbols *symbols,
                                       uint64_t link_addr)
{
    const struct samp_label *label = samp_label_at(&symbols->labels, link_addr);
    const char *name = label ? samp_symbols_label(symbols, label->start) : NULL;

    return name ? (struct samp_answer){.name = name, .start = label->start}
                : samp_symbols_look_up(symbols, link_addr);
}

static const char *name_link_addr(void *context, uint64_t link_addr, enum samp_use use)
{
    const struct naming *n = context;
    uint32_t block = samp_flow_block_at(&n->code->flow, link_addr);
    struct samp_answer answer = {0};

    if (n->labels && block != SAMP_NONE && n->labels[block] &&
        n->code->flow.blocks.at[block].link_addr == link_addr)
        return n->labels[block];
    if (use != SAMP_AS_TARGET)
        answer = samp_symbols_look_up_data(n->code->symbols, link_addr);
    if (!answer.name) {
        answer = look_up_code(n->code->symbols, link_addr);
        /* Data in the code, such as a jump table, is no part of the function before it.
         */
        if (use != SAMP_AS_TARGET && block == SAMP_NONE && answer.start != link_addr &&
            !samp_label_at(&n->code->symbols->labels, link_addr))
            return NULL;
    }
    return answer.name && answer.start != link_addr
               ? samp_offset_text(n->strings, answer.name,
                                  (uint32_t)(link_addr - answer.start))
               : answer.name;
}

const char *samp_instruction_text(const struct samp_function_code *c, uint32_t index,
                                  const char *const *labels, struct samp_pool *strings)
{
    const struct samp_instruction *instruction = &c->flow.instructions.at[index];
    /* A recursive call goes by name, even if the start has a label too. */
    bool is_recursive =
        instruction->step == SAMP_CALLS && instruction->target == c->start;
    struct naming naming = {c, is_recursive ? NULL : labels, strings};
    char text[LONGEST_TEXT];

    samp_format_instruction(c->code, instruction,
                            &(struct samp_namer){name_link_addr, &naming}, text,
                            sizeof text);
    /* The text is escaped again, since a long name may have been cut in the middle of a
     * UTF-8 character. */
    return samp_intern_escaped(strings, samp_span_of(text));
}

struct decoder {
    struct samp_ranking *ranking;
    struct samp_pool *strings;
    uint32_t *row_of; /* by location, plus one */
};

static samp_status decode_rows(void *context, const struct samp_function_code *c,
                               samp_error *err)
{
    const struct decoder *d = context;

    for (size_t i = 0; i < c->location_count; i++) {
        uint32_t row = d->row_of[c->locations[i].location];
        uint32_t index = samp_flow_instruction_at(&c->flow, c->locations[i].link_addr);

        if (row && index != SAMP_NONE)
            d->ranking->rows.at[row - 1].instruction =
                samp_instruction_text(c, index, NULL, d->strings);
    }
    return samp_allocated(!d->strings->failed, err);
}

samp_status samp_ranking_decode(const samp_profile *p, struct samp_ranking *ranking,
                                struct samp_pool *strings, samp_error *err)
{
    struct decoder d = {ranking, strings,
                        samp_zeroed(p->shared.locations.count, sizeof *d.row_of)};
    bool *chosen = samp_zeroed(p->shared.functions.count, sizeof *chosen);
    samp_status status = samp_allocated(d.row_of && chosen, err);

    for (uint32_t i = 0; status == SAMP_OK && i < ranking->rows.count; i++) {
        uint32_t location = ranking->rows.at[i].group.location;

        d.row_of[location] = i + 1;
        chosen[p->shared.function_of.at[location]] = true;
    }
    if (status == SAMP_OK)
        status = samp_visit_code(p, chosen, decode_rows, &d, err);
    free(d.row_of);
    free(chosen);
    return status;
}
