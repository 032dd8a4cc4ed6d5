/* The library's only file that knows which operating system it runs on. */
#include "base/system.h"

#include "base/buffer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32

#include <io.h>
#include <windows.h>

#define OPEN_FLAGS (O_BINARY | O_NOINHERIT)

static int set_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_EXISTS:
        errno = EEXIST;
        break;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        errno = ENOENT;
        break;
    case ERROR_DISK_FULL:
        errno = ENOSPC;
        break;
    default:
        errno = EACCES;
    }
    return -1;
}

static bool identify(HANDLE file, struct samp_file_id *id)
{
    BY_HANDLE_FILE_INFORMATION info;

    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &info))
        return false;
    id->device = info.dwVolumeSerialNumber;
    id->number = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow;
    return true;
}

bool samp_sys_identify(const char *path, struct samp_file_id *id)
{
    HANDLE file =
        CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                    OPEN_EXISTING, 0, NULL);

    if (file == INVALID_HANDLE_VALUE)
        return false;
    bool known = identify(file, id);
    CloseHandle(file);
    return known;
}

bool samp_sys_identify_open(int fd, struct samp_file_id *id)
{
    return identify((HANDLE)_get_osfhandle(fd), id);
}

/* stat() does not know NUL, CON and the like. */
static bool is_device_name(const char *path)
{
    char full[MAX_PATH];
    DWORD size = GetFullPathNameA(path, sizeof full, full, NULL);

    return size && size < sizeof full && strncmp(full, "\\\\.\\", 4) == 0;
}

int samp_sys_standard(int fd)
{
    int copy = dup(fd);

    if (copy >= 0)
        _setmode(copy, O_BINARY);
    return copy;
}

/* Sharing deletion lets an interrupted tool remove the file while it is open. */
static int create(const char *path, DWORD disposition, DWORD flags)
{
    HANDLE file = CreateFileA(path, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_DELETE, NULL,
                              disposition, flags, NULL);

    if (file == INVALID_HANDLE_VALUE)
        return set_errno();
    int fd = _open_osfhandle((intptr_t)file, OPEN_FLAGS);
    if (fd < 0)
        CloseHandle(file);
    return fd;
}

int samp_sys_create(const char *path, const char *model)
{
    (void)model;
    return create(path, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
}

int samp_sys_scratch(void)
{
    char folder[MAX_PATH + 1];
    char path[MAX_PATH + 1];

    if (!GetTempPathA(sizeof folder, folder) || !GetTempFileNameA(folder, "smp", 0, path))
        return set_errno();
    return create(path, CREATE_ALWAYS,
                  FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
}

/* Seeking "works" on pipes, and a handle does not tell whether it appends. */
int64_t samp_sys_write_position(int fd)
{
    return samp_sys_size(fd) == 0 ? 0 : -1;
}

bool samp_sys_replace(const char *from, const char *to)
{
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) || set_errno() == 0;
}

char *samp_sys_resolve(const char *path)
{
    return samp_copy_text(samp_span_of(path));
}

char *samp_sys_real_path(const char *path)
{
    char real[4 * MAX_PATH];
    HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);

    errno = ENOENT;
    if (file == INVALID_HANDLE_VALUE)
        return NULL;

    DWORD length = GetFinalPathNameByHandleA(file, real, sizeof real, 0);

    CloseHandle(file);
    return length && length < sizeof real ? samp_copy_text(samp_span_of(real)) : NULL;
}

#else

#define OPEN_FLAGS (O_CLOEXEC | O_NOCTTY)

enum {
    MOST_LINKS = 40,
    LONGEST_LINK = 4096
};

static bool identify(const struct stat *info, struct samp_file_id *id)
{
    *id = (struct samp_file_id){(uint64_t)info->st_dev, info->st_ino};
    return S_ISREG(info->st_mode);
}

bool samp_sys_identify(const char *path, struct samp_file_id *id)
{
    struct stat info;

    return stat(path, &info) == 0 && identify(&info, id);
}

bool samp_sys_identify_open(int fd, struct samp_file_id *id)
{
    struct stat info;

    return fstat(fd, &info) == 0 && identify(&info, id);
}

static bool is_device_name(const char *path)
{
    return strcmp(path, "/dev/stdout") == 0;
}

int samp_sys_standard(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, 3);
}

int samp_sys_create(const char *path, const char *model)
{
    struct stat old;
    bool replacing = stat(model, &old) == 0;

    /* Renaming over a write-protected file would get round the protection. */
    if (replacing && access(model, W_OK) != 0)
        return -1;
    int fd =
        open(path, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, replacing ? 0600 : 0666);
    if (fd >= 0 && replacing)
        fchmod(fd, old.st_mode & 0777);
    return fd;
}

int samp_sys_scratch(void)
{
    const char *folder = getenv("TMPDIR");
    char path[4096];

    snprintf(path, sizeof path, "%s/sampXXXXXX", folder && *folder ? folder : "/tmp");
    int fd = mkstemp(path);
    if (fd >= 0) {
        unlink(path);
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    return fd;
}

int64_t samp_sys_write_position(int fd)
{
    return fcntl(fd, F_GETFL) & O_APPEND ? -1 : lseek(fd, 0, SEEK_CUR);
}

bool samp_sys_replace(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

/* realpath() gives up on a link to a file that is not there. */
static char *follow_dangling(const char *start)
{
    struct samp_buffer path = {0};
    char link[LONGEST_LINK];
    int links = 0;

    samp_buffer_text(&path, start);
    for (ssize_t size; !path.failed && links < MOST_LINKS &&
                       (size = readlink(path.at, link, sizeof link)) > 0;
         links++) {
        const char *slash = strrchr(path.at, '/');

        samp_buffer_cut(&path, slash && *link != '/' ? (size_t)(slash + 1 - path.at) : 0);
        samp_buffer_add(&path, link, (size_t)size);
    }
    if (!path.failed && links < MOST_LINKS)
        return path.at;
    free(path.at);
    errno = path.failed ? ENOMEM : ELOOP;
    return NULL;
}

char *samp_sys_real_path(const char *path)
{
    return realpath(path, NULL);
}

char *samp_sys_resolve(const char *path)
{
    return samp_sys_kind(path) == SAMP_FILE_NONE ? follow_dangling(path)
                                                 : samp_sys_real_path(path);
}

#endif

bool samp_sys_same_file(const char *a, const char *b)
{
    struct samp_file_id x;
    struct samp_file_id y;

    return samp_sys_identify(a, &x) && samp_sys_identify(b, &y) && samp_same_id(x, y);
}

enum samp_file_kind samp_sys_kind(const char *path)
{
    struct stat info;

    if (is_device_name(path))
        return SAMP_FILE_SPECIAL;
    if (stat(path, &info) != 0)
        return SAMP_FILE_NONE;
    if (S_ISDIR(info.st_mode))
        return SAMP_FILE_FOLDER;
    return S_ISREG(info.st_mode) ? SAMP_FILE_REGULAR : SAMP_FILE_SPECIAL;
}

int samp_sys_open(const char *path)
{
    return open(path, O_RDONLY | OPEN_FLAGS);
}

int samp_sys_open_special(const char *path)
{
    if (strcmp(path, "/dev/stdout") == 0)
        return samp_sys_standard(STDOUT_FILENO);
    return open(path, O_WRONLY | OPEN_FLAGS);
}

bool samp_sys_close(int fd)
{
    return close(fd) == 0;
}

int64_t samp_sys_size(int fd)
{
    struct stat info;

    if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode) || lseek(fd, 0, SEEK_CUR) != 0)
        return -1;
    return info.st_size;
}

bool samp_sys_seek(int fd, uint64_t position)
{
    return lseek(fd, (off_t)position, SEEK_SET) >= 0;
}

long samp_sys_read(int fd, void *data, size_t size)
{
    long got;

    do
        got = (long)read(fd, data, (unsigned)size);
    while (got < 0 && errno == EINTR);
    return got;
}

bool samp_sys_write(int fd, const void *data, size_t size)
{
    const char *next = data;

    while (size) {
        long done = (long)write(fd, next, (unsigned)size);

        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return false;
        next += done;
        size -= (size_t)done;
    }
    return true;
}

void samp_sys_remove(const char *path)
{
    unlink(path);
}

unsigned long samp_sys_process_id(void)
{
    return (unsigned long)getpid();
}

bool samp_sys_list(const char *folder, bool (*visit)(void *context, const char *name),
                   void *context)
{
    DIR *listing = opendir(folder);
    bool good = true;

    if (!listing)
        return errno != ENOMEM;
    for (const struct dirent *entry; good && (entry = readdir(listing));)
        good = visit(context, entry->d_name);
    closedir(listing);
    return good;
}
