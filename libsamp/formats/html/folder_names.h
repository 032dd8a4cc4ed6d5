/* A page is made to be sent to others, so it must not tell the folders of the machines
 * that recorded and converted it: they hold the names of people and projects.
 * All texts here are fit to show, and so may hold escaped bytes such as \xe9. */
#ifndef SAMP_FORMATS_HTML_FOLDER_NAMES_H
#define SAMP_FORMATS_HTML_FOLDER_NAMES_H

#include "base/buffer.h"

/* Adds any other text, such as a mark or a function's name from a foreign profile,
 * without the folders of whatever looks like an absolute path in it. */
void samp_add_without_folders(struct samp_buffer *buffer, const char *text);

#endif
