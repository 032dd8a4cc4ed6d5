/* Win32: finds the words in a copy of a stack that point just behind a call. Locked. */

#define WIN_PAGE_SHIFT 12

/* A bit for each page that holds an image's code. */
static smprec_u8 win_code_pages[1UL << (32 - WIN_PAGE_SHIFT - 3)];

static int win_is_code(DWORD address)
{
    DWORD page = address >> WIN_PAGE_SHIFT;

    return win_code_pages[page / 8] >> page % 8 & 1;
}

static void win_set_code(DWORD start, DWORD size, int is_code)
{
    DWORD page = start >> WIN_PAGE_SHIFT;

    for (; size > 0 && page <= (start + size - 1) >> WIN_PAGE_SHIFT; page++) {
        unsigned bit = 1U << page % 8, others = win_code_pages[page / 8] & ~bit;

        win_code_pages[page / 8] = (smprec_u8)(is_code ? others | bit : others);
    }
}

static int win_may_be_return_address(DWORD address)
{
    const smprec_u8 *code = (const smprec_u8 *)address;

    if (!win_is_code(address))
        return 0;
    /* Where the bytes before the address cannot be read, the file's reader decides. */
    return !win_is_code(address - SMPREC_LONGEST_CALL) || SMPREC_FOLLOWS_CALL(code);
}

static void win_list_candidates(unsigned count)
{
    const unsigned *word = smprec_listing.words + count;

    smprec_start_listing();
    while (word != smprec_listing.words)
        if (win_may_be_return_address(*--word))
            smprec_list_return(word);
    smprec_list_frame_pointers(word);
    if (count < smprec_sample.depth)
        smprec_sample.flags |= SMPREC_CAPPED;
}

/* `words` are the innermost `count` of smprec_sample.depth, which end at `top`. The
 * sample must then be added to `track`. */
static void win_scan(const struct smprec_track *track, const unsigned *words,
                     unsigned count, unsigned top)
{
    smprec_listing.words = words;
    smprec_listing.top = top;
    smprec_listing.selector = win_code_selector;
    win_list_candidates(count);
    if (smprec_listing.is_full)
        win_list_candidates(SMPREC_LISTABLE_WORDS);
    smprec_count_listed(track);
}
