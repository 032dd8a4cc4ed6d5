/* Win32: an image's headers in memory, and the checksum of its file. */

#define WIN_READ_BYTES 4096

static const IMAGE_NT_HEADERS *win_headers(const char *base)
{
    return (const IMAGE_NT_HEADERS *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
}

static const IMAGE_SECTION_HEADER *win_first_section(const IMAGE_NT_HEADERS *headers)
{
    return (const IMAGE_SECTION_HEADER *)((const char *)&headers->OptionalHeader +
                                          headers->FileHeader.SizeOfOptionalHeader);
}

/* Watcom's linker may leave the virtual size at 0. */
static DWORD win_section_size(const IMAGE_SECTION_HEADER *section)
{
    return section->Misc.VirtualSize ? section->Misc.VirtualSize : section->SizeOfRawData;
}

static int win_is_system_file(const char *path)
{
    char folder[MAX_PATH];
    UINT length = GetWindowsDirectoryA(folder, sizeof folder);

    return length < sizeof folder && strlen(path) > length && path[length] == '\\' &&
           _strnicmp(path, folder, length) == 0;
}

static int win_add_to_checksum(struct smprec_checksum *sum, HANDLE image,
                               const IMAGE_SECTION_HEADER *section)
{
    smprec_u32 buffer[WIN_READ_BYTES / 4];
    DWORD left = win_section_size(section), got;

    if (left > section->SizeOfRawData)
        left = section->SizeOfRawData;
    SetFilePointer(image, (LONG)section->PointerToRawData, NULL, FILE_BEGIN);
    for (; left > 0; left -= got) {
        DWORD size = left < sizeof buffer ? left : sizeof buffer;

        if (!ReadFile(image, buffer, size, &got, NULL) || got != size)
            return 0;
        smprec_checksum_add(sum, buffer, size);
    }
    return 1;
}

/* Returns 0 if the file cannot be read, or is one of the system's: those are many
 * megabytes, and are not the ones that a programmer rebuilds. */
static int win_checksum(const char *path, const IMAGE_NT_HEADERS *headers,
                        struct smprec_checksum *sum)
{
    const IMAGE_SECTION_HEADER *section = win_first_section(headers);
    unsigned left = headers->FileHeader.NumberOfSections;
    HANDLE image;

    if (win_is_system_file(path))
        return 0;
    image = CreateFileA(path, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING,
                        FILE_ATTRIBUTE_NORMAL, NULL);
    if (image == INVALID_HANDLE_VALUE)
        return 0;
    sum->low = SMPREC_CHECKSUM_START;
    sum->high = 0;
    for (; left > 0; left--, section++)
        if (section->Characteristics & (IMAGE_SCN_MEM_EXECUTE | IMAGE_SCN_MEM_WRITE) &&
            section->PointerToRawData && !win_add_to_checksum(sum, image, section))
            break;
    CloseHandle(image);
    return left == 0;
}
