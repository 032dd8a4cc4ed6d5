/* Asking the system about a terminal. */
#include "cli/cli.h"

enum {
    DEFAULT_WIDTH = 80
};

#ifdef _WIN32

#include <io.h>
#include <windows.h>

unsigned cli_terminal_width(FILE *stream)
{
    CONSOLE_SCREEN_BUFFER_INFO info;

    if (!GetConsoleScreenBufferInfo((HANDLE)_get_osfhandle(fileno(stream)), &info))
        return 0;
    /* A line that fills the last column wraps. */
    return info.dwSize.X > 1 ? (unsigned)info.dwSize.X - 1 : DEFAULT_WIDTH;
}

#else

#include <sys/ioctl.h>
#include <unistd.h>

unsigned cli_terminal_width(FILE *stream)
{
    int fd = fileno(stream);
    struct winsize size;

    if (!isatty(fd))
        return 0;
    return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

#endif
