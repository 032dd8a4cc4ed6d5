/* A DLL for windows.c to load. */
#include <windows.h>

__declspec(dllexport) void __cdecl plugin_spin(DWORD milliseconds);
__declspec(dllexport) void __cdecl plugin_exit(void);

static volatile unsigned work;

void __cdecl plugin_spin(DWORD milliseconds)
{
    DWORD start = GetTickCount();

    while (GetTickCount() - start < milliseconds)
        while (++work % 50000 != 0)
            continue;
}

void __cdecl plugin_exit(void)
{
    ExitProcess(3);
}

/* This holds the loader's lock for a while. */
BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved)
{
    (void)module;
    (void)reserved;
    if (reason == DLL_PROCESS_ATTACH)
        plugin_spin(100);
    return TRUE;
}
