/* A Win32 program to record. Its argument names a scene, or a way to end. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "../../../smprec/smprec.h"

static volatile unsigned work;
static volatile sig_atomic_t was_interrupted;

void spin(DWORD milliseconds)
{
    DWORD start = GetTickCount();

    while (GetTickCount() - start < milliseconds)
        while (++work % 50000 != 0)
            continue;
}

/* The work after each call keeps it from being a jump. */
void physics(void)
{
    spin(300);
    work++;
}

void render(void)
{
    spin(100);
    work += 2;
}

void frames(void)
{
    DWORD start = GetTickCount();
    int i;

    for (i = 0; i < 3; i++) {
        smprec_frame();
        physics();
        render();
    }
    smprec_mark("paused");
    smprec_pause();
    spin(300);
    smprec_resume();
    smprec_mark("resumed");
    Sleep(200);
    smprec_mark("end");
    printf("%lu\n", GetTickCount() - start);
}

DWORD WINAPI worker(void *unused)
{
    (void)unused;
    HeapLock(GetProcessHeap());
    spin(200);
    HeapUnlock(GetProcessHeap());
    return 0;
}

void threads_and_dlls(void)
{
    HMODULE plugin;
    DWORD id;
    int i;

    for (i = 0; i < 3; i++)
        WaitForSingleObject(CreateThread(NULL, 0, worker, NULL, 0, &id), INFINITE);
    plugin = LoadLibraryA("plugin.dll");
    FreeLibrary(plugin);
}

DWORD WINAPI brief_worker(void *unused)
{
    (void)unused;
    FreeLibrary(LoadLibraryA("version.dll"));
    smprec_mark("brief");
    return 0;
}

/* Threads and DLLs come and go faster than they are sampled. */
void churn(void)
{
    HANDLE threads[4];
    DWORD id;
    int round, i;

    for (round = 0; round < 50; round++) {
        for (i = 0; i < 4; i++)
            threads[i] = CreateThread(NULL, 0, brief_worker, NULL, 0, &id);
        WaitForMultipleObjects(4, threads, TRUE, INFINITE);
    }
}

void note_interrupt(int number)
{
    was_interrupted = number;
}

/* The test sends the Ctrl-C once it has read the line. */
void await_interrupt(void)
{
    puts("ready");
    fflush(stdout);
    while (!was_interrupted)
        spin(10);
    smprec_mark("survived");
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "";
    int i;

    smprec_mark("start");
    if (strcmp(scene, "frames") == 0)
        frames();
    if (strcmp(scene, "threads") == 0)
        threads_and_dlls();
    if (strcmp(scene, "churn") == 0)
        churn();
    SetCurrentDirectoryA("..");
    for (i = 0; strcmp(scene, "marks") == 0 && i < 100000; i++)
        smprec_frame();
    spin(strcmp(scene, "killed") == 0 ? 1200 : 50);
    if (strcmp(scene, "handled") == 0)
        signal(SIGINT, note_interrupt);
    if (strcmp(scene, "handled") == 0 || strcmp(scene, "interrupted") == 0)
        await_interrupt();
    if (strcmp(scene, "exit") == 0)
        exit(3);
    if (strcmp(scene, "_exit") == 0)
        _exit(3);
    if (strcmp(scene, "abort") == 0)
        abort();
    if (strcmp(scene, "ExitProcess") == 0)
        ExitProcess(3);
    if (strcmp(scene, "plugin_exit") == 0)
        GetProcAddress(LoadLibraryA("plugin.dll"), scene)();
    if (strcmp(scene, "ExitThread") == 0)
        ExitThread(3);
    if (strcmp(scene, "killed") == 0)
        TerminateProcess(GetCurrentProcess(), 3);
    return 0;
}
