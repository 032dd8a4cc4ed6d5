/* Finding the folders in a text. */
#include "formats/html/folder_names.h"

#include "base/path.h"

#include <string.h>

/* The length of "C:\", "\\", "~/", "../" or the "/" of "/home/", if one starts here. */
static size_t root_length(const char *text)
{
    bool is_letter = (*text | 0x20) >= 'a' && (*text | 0x20) <= 'z';

    if (is_letter && text[1] == ':' && (text[2] == '/' || text[2] == '\\'))
        return 3;
    if (strncmp(text, "../", 3) == 0 || strncmp(text, "..\\", 3) == 0)
        return 3;
    if (strncmp(text, "\\\\", 2) == 0 || strncmp(text, "~/", 2) == 0)
        return 2;
    /* A lone slash may be C++'s operator. */
    return *text == '/' && text[1] != ' ' && text[1 + strcspn(text + 1, "/(:")] == '/'
               ? 1
               : 0;
}

/* Where the file's name starts. Folders may have blanks in their names, so the path runs
 * on to the punctuation that programs put behind one. */
static const char *pass_folders(const char *after_root)
{
    const char *name = after_root;

    for (struct samp_span rest = {after_root, strcspn(after_root, ":;\"|<>")}; rest.size;
         rest = samp_span_from(rest, 1))
        if (*rest.at == '/' || (*rest.at == '\\' && !samp_starts_with_escape(rest)))
            name = rest.at + 1;
    return name;
}

void samp_add_without_folders(struct samp_buffer *buffer, const char *text)
{
    for (bool starts_word = true; *text;) {
        size_t root = starts_word ? root_length(text) : 0;

        if (root) {
            text = pass_folders(text + root);
            starts_word = false;
        } else {
            starts_word = strchr(" ([{<\"'=,:@", *text) != NULL;
            samp_buffer_char(buffer, *text++);
        }
    }
}
