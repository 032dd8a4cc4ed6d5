/* Win32: tells the file and the scan of the program and of each DLL as it is loaded. */

#define WIN_DLL_LOADED 1

/* What LdrRegisterDllNotification() passes on. */
struct win_dll_notification {
    DWORD flags;
    const void *path, *name;
    char *base;
    DWORD size;
};

/* Divides a 64-bit number by a 16-bit one. */
static void win_divide(FILETIME *time, DWORD divisor)
{
    DWORD middle = time->dwHighDateTime % divisor << 16 | time->dwLowDateTime >> 16;
    DWORD low = middle % divisor << 16 | (time->dwLowDateTime & 0xFFFF);

    time->dwHighDateTime /= divisor;
    time->dwLowDateTime = middle / divisor << 16 | low / divisor;
}

/* In seconds since 1970, or 0. */
static smprec_u32 win_modification_time(const char *path)
{
    static const DWORD from_1601_to_1970 = 3054539008UL; /* modulo 2 to the 32 */
    WIN32_FIND_DATAA found;
    HANDLE search = FindFirstFileA(path, &found);

    if (search == INVALID_HANDLE_VALUE)
        return 0;
    FindClose(search);
    win_divide(&found.ftLastWriteTime, 10000);
    win_divide(&found.ftLastWriteTime, 1000);
    return found.ftLastWriteTime.dwLowDateTime - from_1601_to_1970;
}

/* Locked. */
static void win_add_sections(const char *base)
{
    const IMAGE_NT_HEADERS *headers = win_headers(base);
    const IMAGE_SECTION_HEADER *section = win_first_section(headers);
    unsigned number;

    for (number = 1; number <= headers->FileHeader.NumberOfSections;
         number++, section++) {
        DWORD start = (DWORD)base + section->VirtualAddress;
        int is_code = (section->Characteristics & IMAGE_SCN_MEM_EXECUTE) != 0;

        smprec_add_mapping(number, is_code ? win_code_selector : win_data_selector,
                           start);
        if (is_code)
            win_set_code(start, win_section_size(section), 1);
    }
}

/* Returns 0 if the loader knows of no image there. */
static int win_add_image(char *base)
{
    char path[SMPREC_MAX_PATH];
    smprec_u32 time_stamp;
    struct smprec_checksum sum;
    int has_sum;

    path[sizeof path - 1] = '\0';
    if (!GetModuleFileNameA((HMODULE)base, path, sizeof path - 1))
        return 0;
    time_stamp = win_modification_time(path);
    has_sum = win_checksum(path, base, &sum);
    smprec_make_room();
    smprec_lock();
    smprec_add_image(path, time_stamp, has_sum ? &sum : NULL);
    win_add_sections(base);
    smprec_unlock(0);
    return 1;
}

/* Runs in the thread that loads or frees a DLL, while the DLL is mapped. */
static void WINAPI win_dll_event(DWORD event, const void *data, void *unused)
{
    const struct win_dll_notification *notification = data;

    (void)unused;
    /* A process that is ending may have killed the sampling thread while that held a
     * lock, which would then never be released. */
    if (WaitForSingleObject(win_sampler, 0) != WAIT_TIMEOUT)
        return;
    if (event == WIN_DLL_LOADED) {
        win_add_image(notification->base);
        return;
    }
    /* A DLL's samples must be queued before another DLL is loaded at its address. */
    smprec_make_room();
    smprec_lock();
    win_set_code((DWORD)notification->base, notification->size, 0);
    win_end_blocks();
    smprec_unlock(0);
}

static void win_watch_images(void)
{
    char *program = (char *)GetModuleHandleA(NULL), *address = NULL;
    MEMORY_BASIC_INFORMATION region;
    void *registration;

    win_add_image(program);
    win_api.watch_dlls(0, win_dll_event, NULL, &registration);
    while (VirtualQuery(address, &region, sizeof region)) {
        if (region.Type == MEM_IMAGE && region.AllocationBase == (void *)address &&
            (address == program || win_add_image(address)))
            win_divert_exit(address, win_headers(address));
        address += region.RegionSize;
        if (!address)
            break;
    }
}
