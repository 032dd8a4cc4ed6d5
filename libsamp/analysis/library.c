/* Telling a program's own functions from those of libraries and the system. */
#include "analysis/library.h"

/* Lists of names, each name between blanks. The string functions count as library code
 * even if the program has its own, since they do the same job. */
static const char string_functions[] =
    " fmemcpy fmemmove fmemset memchr memcmp memcpy memmove memset strcat strchr strcmp "
    "strcpy strdup stricmp strlen strncmp strncpy strstr ";

/* The other functions of the C library that take notable time. */
static const char standard_functions[] =
    " acos asin atan atan2 atof atoi atol bsearch calloc ceil clock close cos delay "
    "div exp fabs fclose fflush fgetc fgets floor fmalloc "
    "fmod fopen fprintf fputc fputs fread free fscanf fseek ftell fwrite getc getch "
    "hypot inp int386 int386x int86 int86x kbhit ldiv lldiv log log10 lseek malloc "
    "modf movedata nfree nmalloc open outp pow "
    "printf putc puts qread qsort qwrite rand read realloc sin snprintf sprintf sqrt "
    "sscanf strtod strtol tan time vfprintf vsnprintf vsprintf write ";

/* Without the decoration, which the raw style of names keeps. */
static struct samp_span plain_name(const struct samp_function *function)
{
    struct samp_span name = samp_span_of(function->name);

    samp_span_skip(&name, "_");
    if (samp_span_ends_nocase(name, "_"))
        name.size--;
    return name;
}

static bool is_listed(const char *list, struct samp_span name)
{
    char word[16];

    if (name.size + 2 >= sizeof word)
        return false;
    snprintf(word, sizeof word, " %.*s ", SAMP_SPAN_ARGS(name));
    return strstr(list, word) != NULL;
}

/* The compilers' libraries have a stem, and then letters for the processor, memory model
 * and calling convention, as in clib3r and math87l. A program's own mathlib is not one.
 */
static bool is_run_time_library(const char *library)
{
    static const char *const stems[] = {"clib",  "plib",  "plbx", "math",  "emu",
                                        "noemu", "graph", "libc", "msvcrt"};
    const struct samp_span name = samp_span_of(library);

    for (size_t i = 0; i < SAMP_COUNT(stems); i++) {
        const struct samp_span stem = samp_span_of(stems[i]);

        if (samp_span_equal_nocase(samp_span_head(name, stem.size), stem) &&
            strspn(library + stem.size, "3789cdhlmrstCDHLMRST") == name.size - stem.size)
            return true;
    }
    return false;
}

/* C reserves two leading underscores for the library, and Watcom's inline maths has IF@.
 */
static bool is_reserved(const struct samp_function *function)
{
    struct samp_span name = samp_span_of(function->name);

    return samp_span_starts(name, "__") || samp_span_starts(name, "IF@") ||
           samp_span_starts(name, "operator new") ||
           samp_span_starts(name, "operator delete");
}

/* Guesses whether a function is the C library's, where no map tells. That library has no
 * line numbers. Its standard functions each have a module of a like name, such as nmalloc
 * for malloc, and its internal ones start with an underscore. */
static bool seems_standard(const struct samp_function *function, bool has_lines)
{
    const struct samp_span name = plain_name(function);
    const struct samp_span module = samp_span_of(function->module);
    char text[16];

    if (has_lines)
        return false;
    if (function->name[0] == '_' && function->name != function->raw_name)
        return true;
    snprintf(text, sizeof text, "%.*s", SAMP_SPAN_ARGS(name));
    return is_listed(standard_functions, name) && samp_span_has_nocase(module, text);
}

bool samp_is_library_function(const samp_profile *p, const struct samp_function *function)
{
    const struct samp_profile_image *image = &p->shared.images.at[function->image];

    /* Another image without module names is taken for the system's: a program's own DLLs
     * come with modules, and the system's have at most exports. */
    if (image->zone || (function->image && !*function->module))
        return true;
    if (is_reserved(function) || is_listed(string_functions, plain_name(function)))
        return true;
    if (!function->is_symbol)
        return false;

    const uint64_t link_addr = samp_function_link_addr(
        p, (uint32_t)(function - p->shared.functions.at), function->entry);
    const char *library = samp_symbols_library(&image->symbols, link_addr);

    return library ? is_run_time_library(library)
                   : seems_standard(
                         function,
                         samp_symbols_look_up(&image->symbols, link_addr).line != 0);
}
