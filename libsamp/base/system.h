/* Everything that differs between POSIX and Windows. Failures leave errno set. */
#ifndef SAMP_BASE_SYSTEM_H
#define SAMP_BASE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum samp_file_kind {
    SAMP_FILE_NONE,
    SAMP_FILE_REGULAR,
    SAMP_FILE_FOLDER,
    SAMP_FILE_SPECIAL
};

/* What tells a regular file from all others, under whatever name. */
struct samp_file_id {
    uint64_t device, number;
};

/* False for anything but a regular file. */
bool samp_sys_identify(const char *path, struct samp_file_id *id);
bool samp_sys_identify_open(int fd, struct samp_file_id *id);

static inline bool samp_same_id(struct samp_file_id a, struct samp_file_id b)
{
    return a.device == b.device && a.number == b.number;
}

enum samp_file_kind samp_sys_kind(const char *path);
bool samp_sys_same_file(const char *a, const char *b);

/* Each returns a binary file descriptor of the caller's own, or -1. */
int samp_sys_open(const char *path);
int samp_sys_open_special(const char *path); /* an existing device or pipe, to write */
int samp_sys_standard(int fd);
/* A new file, with the permissions of the file `model` if there is one. */
int samp_sys_create(const char *path, const char *model);
/* A file without a name, gone when it is closed. */
int samp_sys_scratch(void);

bool samp_sys_close(int fd);

/* The size of a regular file that is about to be read from its start, else -1. */
int64_t samp_sys_size(int fd);
/* Where the next write goes, or -1 if written bytes cannot be changed later. */
int64_t samp_sys_write_position(int fd);
bool samp_sys_seek(int fd, uint64_t position);
/* The number of bytes read, or -1. */
long samp_sys_read(int fd, void *data, size_t size);
bool samp_sys_write(int fd, const void *data, size_t size);

bool samp_sys_replace(const char *from, const char *to);
/* Safe in a signal handler. */
void samp_sys_remove(const char *path);
unsigned long samp_sys_process_id(void);

/* The file that writing to `path` means, links followed even if it is not there yet.
 * For free(); NULL on failure. */
char *samp_sys_resolve(const char *path);

#ifdef _WIN32
#define SAMP_SYS_SEPARATOR '\\'
#else
#define SAMP_SYS_SEPARATOR '/'
#endif

/* The absolute path of a file or folder that exists, without links. For free(); NULL on
 * failure. */
char *samp_sys_real_path(const char *path);

/* Calls `visit` with each name in a folder; an unreadable folder is an empty one.
 * False if `visit` said so, or if memory ran out. */
bool samp_sys_list(const char *folder, bool (*visit)(void *context, const char *name),
                   void *context);

#endif
