/* Advice on getting line numbers. It names both compiler and assembler where the language
 * is unknown, as it is for a module that is named after its object file. */
#include "analysis/missing_lines.h"

#include "analysis/library.h"
#include "symbols/code_symbols.h"

#define COMPILE "compile with -d1"
#define ASSEMBLE "assemble with wasm -d1, tasm /zd or nasm -g -f obj (not -f coff)"
#define LINK " and link with 'debug all'"

enum {
    HOT_PART = 20 /* a function with one sample in this many is worth a note */
};

const char *samp_advice_on_lines(const struct samp_function *function)
{
    switch (samp_language_of_file(function ? function->file : NULL)) {
    case SAMP_COMPILED:
        return COMPILE LINK;
    case SAMP_ASSEMBLY:
        return ASSEMBLE LINK;
    default:
        return COMPILE " or " ASSEMBLE "," LINK;
    }
}

void samp_note_missing_lines(const samp_profile *p, const struct samp_ranking *ranking,
                             const samp_options *options)
{
    for (size_t i = 0; p->facts.has_lines && i < ranking->rows.count; i++) {
        const struct samp_group *group = &ranking->rows.at[i].group;
        const struct samp_function *function = samp_function_at(p, group->location);

        if (group->self > p->total / HOT_PART &&
            !p->shared.locations.at[group->location].line && function->is_symbol &&
            p->shared.images.at[function->image].symbols.tables.count &&
            samp_language_of_file(function->file) != SAMP_COMPILED &&
            !samp_is_library_function(p, function)) {
            samp_note(options, p->source,
                      "there are no line numbers for %s, so it has one row; %s",
                      function->name, samp_advice_on_lines(function));
            return;
        }
    }
}
