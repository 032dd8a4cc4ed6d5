/* A candidate is a frame's return address if it follows a call that can lead to the
 * frame's function, and lies in the very slot where the code says that it must. Where the
 * slot is not known, it is the nearest such candidate from which the stack gets furthest.
 */
#include "unwind/chain.h"

enum {
    /* Real stacks take a step or two for each candidate. */
    STEPS_PER_CANDIDATE = 8,
    PREFIX_PARAGRAPHS = 0x10, /* by which a .COM program's segment starts before it */
    LONGEST_DETOUR = 2 * SAMP_LONGEST_ROUTE
};

enum reach {
    NOWHERE,
    TO_A_CUT,    /* after at least one frame that is beyond doubt */
    TO_A_THREAD, /* a function that the system calls, or a handler */
    TO_MAIN
};

/* What a frame is taken to have been called by. */
enum caller {
    ITS_CALLER,
    A_LIBRARY,   /* without code at hand, which the next frame called */
    AN_INTERRUPT /* which may have come anywhere in what the next frame called */
};

struct search {
    struct samp_chain *chain;
    const samp_scan *scan;
    size_t steps;   /* that are left */
    unsigned links; /* that are being tried, one beyond the other */
    samp_error *err;
};

/* Where a frame's return address is looked for. Positions are bytes above the stack
 * pointer. */
struct quest {
    struct samp_chain_link *link;
    size_t outer; /* how many candidates there are beyond it */
    uint32_t position;
    bool is_exact; /* or else `position` is the lowest possible */
    enum caller caller;
};

/* The functions between a call and the frame that it led to, innermost first. */
struct detour {
    samp_address frames[LONGEST_DETOUR];
    unsigned count;
    bool shares_code; /* the first of them was running the frame's code as its own */
};

static const struct samp_routine *routine_of(const struct samp_site *site)
{
    return &site->image->routines.all.at[site->point.routine];
}

static bool is_in_routine(const struct samp_site *site)
{
    return site->point.routine != SAMP_NONE;
}

/* The frame for the instruction at `key`, in the image of a link. Like a return address,
 * it lies beyond what it stands for. */
static samp_address frame_at(const struct samp_chain_link *link, uint64_t key)
{
    samp_address address = link->address;
    int64_t distance = (int64_t)(key - link->site.key) + 1;

    if (link->site.image->code->exe.addressing != SAMP_REAL_MODE)
        return (samp_address){address.offset + (uint32_t)distance, address.segment};

    uint64_t linear = samp_linear(address) + (uint64_t)distance - 1;

    return (samp_address){linear % 16 + 1, (uint16_t)(linear / 16)};
}

/* Adds the way from one routine to another in the image of a link, if there is one. */
static bool add_route(const struct samp_chain_link *link, uint32_t from, uint32_t to,
                      struct detour *detour)
{
    const struct samp_routines *routines = &link->site.image->routines;
    struct samp_route route;

    if (from == SAMP_NONE || from == to)
        return from != SAMP_NONE;
    if (!samp_find_route(routines, from, to, &route))
        return false;
    for (unsigned i = 0; i < route.count; i++) {
        const struct samp_tail *tail = &route.tails[i];
        bool is_shared = tail->routine != SAMP_NONE &&
                         tail->to != routines->all.at[tail->routine].start;

        /* Elsewhere than in one section, a key does not give an address. */
        if (tail->from >> 32 != link->site.key >> 32)
            continue;
        detour->shares_code |= is_shared && !detour->count;
        detour->count -= is_shared && detour->count;
        detour->frames[detour->count++] = frame_at(link, tail->from);
    }
    return true;
}

/* Whether a pointer can lead to the frame's function. Near pointers of 16-bit code are
 * easily missed, so there the right slot is proof enough. */
static bool add_pointer(const struct quest *q, struct detour *detour)
{
    const struct samp_site *site = &q->link->site;

    return add_route(q->link, routine_of(site)->pointee, site->point.routine, detour) ||
           (q->is_exact && !site->image->code->exe.is_flat);
}

static bool leads_to_frame(const struct quest *q, const struct samp_chain_link *by,
                           struct detour *detour)
{
    const struct samp_site *site = &q->link->site;
    const struct samp_point *call = &by->site.point;
    bool is_same_image = by->site.image == site->image;

    if (is_same_image && add_route(by, call->callee, site->point.routine, detour))
        return true;
    if (call->call == SAMP_DIRECT_CALL)
        return add_pointer(q, detour) && add_route(by, call->callee, SAMP_NONE, detour);
    return (call->call == SAMP_POINTER_CALL ||
            (call->call == SAMP_IMPORT_CALL && !is_same_image)) &&
           add_pointer(q, detour);
}

/* Whether what is at `by` can be the next frame outwards. */
static bool explains(const struct quest *q, const struct samp_chain_link *by,
                     struct detour *detour)
{
    const struct samp_point *call = &by->site.point;

    detour->count = 0;
    detour->shares_code = false;
    if (!is_in_routine(&by->site))
        return false;
    if (q->caller == ITS_CALLER)
        return leads_to_frame(q, by, detour);
    if (call->call != SAMP_DIRECT_CALL)
        return q->caller == AN_INTERRUPT || call->call != SAMP_INTERRUPT_CALL;
    if (q->caller == A_LIBRARY)
        return add_route(by, call->callee, SAMP_NONE, detour);
    if (call->callee == SAMP_NONE)
        return false;
    detour->frames[detour->count++] =
        frame_at(by, by->site.image->routines.all.at[call->callee].start);
    return true;
}

/* Whether the position holds where an interrupt came, which is no return address. */
static bool is_interrupted(const struct quest *q)
{
    return q->caller == AN_INTERRUPT && q->is_exact;
}

static const samp_candidate *candidate(const struct search *s, size_t number)
{
    return &s->scan->candidates[s->scan->count - 1 - number];
}

static uint32_t position_of(const struct search *s, size_t number)
{
    size_t height = s->scan->words ? number + 1 : candidate(s, number)->height;

    return (uint16_t)(s->scan->depth - height) * (uint32_t)s->scan->word_size;
}

/* How many candidates are worth a look. Words need no search for their position. */
static size_t count_beyond(const struct search *s, const struct quest *q)
{
    size_t below = SAMP_MIN((q->position + 1) / 2, s->scan->count);

    return s->scan->words ? SAMP_MIN(q->outer, s->scan->count - below) : q->outer;
}

/* Stores what a candidate may stand for, and returns how many that are. A word may be the
 * offset of a far address, or a near one, which is in its callee's segment. What calls
 * the system is taken to be in the entry point's, as the run-time library is. */
static size_t read_candidate(const struct search *s, const struct quest *q, size_t number,
                             samp_address readings[2])
{
    size_t count = 0;

    if (!s->scan->words) {
        readings[0] = candidate(s, number)->address;
        return 1;
    }

    const uint16_t *word = &s->scan->words[s->scan->count - 1 - number];
    uint16_t start = samp_program_start(s->chain->sites.locator->space).segment;
    uint16_t far = number ? (uint16_t)(word[1] + s->scan->segment_shift) : 0;

    /* With an offset, any small number would reach the program. */
    if (far + PREFIX_PARAGRAPHS >= start)
        readings[count++] = (samp_address){*word, far};
    if (q->caller == ITS_CALLER)
        readings[count++] = (samp_address){*word, q->link->address.segment};
    else if (!is_interrupted(q))
        readings[count++] = (samp_address){
            *word, (uint16_t)(start + s->chain->program->code->exe.entry_cs)};
    return count;
}

static enum caller caller_of(const struct search *s, const struct samp_chain_link *link)
{
    if (link->is_called_back)
        return A_LIBRARY;
    if (is_in_routine(&link->site))
        return routine_of(&link->site)->is_handler ? AN_INTERRUPT : ITS_CALLER;
    return s->chain->program->code->exe.has_libraries ? A_LIBRARY : AN_INTERRUPT;
}

static struct quest quest_for(const struct search *s, struct samp_chain_link *link,
                              size_t outer, uint32_t position)
{
    int32_t depth = link->site.point.depth;

    if (depth == SAMP_NO_DEPTH)
        return (struct quest){link, outer, position + (link->role != SAMP_AS_SAMPLE),
                              false, caller_of(s, link)};
    return (struct quest){link, outer, position + (uint32_t)depth, true,
                          caller_of(s, link)};
}

static samp_status extend(struct search *s, struct quest q);

// NOLINTBEGIN(misc-no-recursion): each level has fewer candidates left

/* Makes a candidate's link say how far the stack gets from it, if it explains the frame.
 */
static samp_status try_address(struct search *s, const struct quest *q, size_t number,
                               samp_address address, bool *fits)
{
    struct samp_chain_link *known = &s->chain->links[number];
    struct samp_chain_link link = {.address = address,
                                   .role = is_interrupted(q) ? SAMP_AS_INTERRUPTED
                                                             : SAMP_AS_RETURN};
    uint32_t position = position_of(s, number);
    struct detour detour;

    if (known->role == link.role && known->address.segment == link.address.segment) {
        *fits = explains(q, known, &detour);
        return SAMP_OK;
    }
    SAMP_TRY(
        samp_find_site(&s->chain->sites, link.address, link.role, &link.site, s->err));
    *fits = explains(q, &link, &detour);
    if (!*fits)
        return SAMP_OK;
    if (link.role == SAMP_AS_INTERRUPTED)
        position += 3U * s->scan->word_size;
    for (size_t i = number + 1; known->role && i < q->outer; i++)
        s->chain->links[i].role = 0;
    *known = link;
    s->links++;

    samp_status status = extend(s, quest_for(s, known, number, position));

    s->links--;
    return status;
}

static samp_status try_candidate(struct search *s, const struct quest *q, size_t number,
                                 bool *fits)
{
    samp_address readings[2];
    size_t count = read_candidate(s, q, number, readings);

    for (size_t i = 0; i < count && !*fits && s->links < SAMP_MOST_LINKS; i++)
        SAMP_TRY(try_address(s, q, number, readings[i], fits));
    return SAMP_OK;
}

static samp_status choose_caller(struct search *s, const struct quest *q)
{
    struct samp_chain_link *link = q->link;

    for (size_t i = count_beyond(s, q); i-- > 0 && link->reach != TO_MAIN && s->steps;
         s->steps--) {
        uint32_t position = position_of(s, i);
        bool fits = false;

        if (q->is_exact && position > q->position)
            break;
        if (position >= q->position)
            SAMP_TRY(try_candidate(s, q, i, &fits));

        uint8_t reach = SAMP_MAX(s->chain->links[i].reach, (uint8_t)q->is_exact);

        if (fits && reach > link->reach) {
            link->reach = reach;
            link->next = (uint16_t)i;
            link->has_next = true;
        }
        if (!s->steps)
            break;
    }
    return SAMP_OK;
}

/* For a function that no call in the code at hand has led to. Its slot must then hold an
 * address outside that code, if anything. */
static samp_status look_for_library(struct search *s, const struct quest *q)
{
    struct samp_chain_link *link = q->link;
    struct samp_site site;

    link->library = (samp_address){2, 0};
    for (size_t i = q->outer; q->is_exact && s->scan->candidates && i-- > 0;) {
        if (position_of(s, i) != q->position)
            continue;
        link->library = candidate(s, i)->address;
        SAMP_TRY(samp_find_site(&s->chain->sites, link->library, SAMP_AS_RETURN, &site,
                                s->err));
        if (site.image)
            return SAMP_OK;
    }
    link->is_called_back = true;
    return choose_caller(s,
                         &(struct quest){link, q->outer, q->position, false, A_LIBRARY});
}

static samp_status extend(struct search *s, struct quest q)
{
    struct samp_chain_link *link = q.link;
    const struct samp_site *site = &link->site;

    if (site->is_root) {
        link->reach = TO_MAIN;
        return SAMP_OK;
    }
    SAMP_TRY(choose_caller(s, &q));
    if (!is_in_routine(site) || link->has_next)
        return SAMP_OK;
    if (is_interrupted(&q)) {
        q.is_exact = false;
        SAMP_TRY(choose_caller(s, &q));
    } else if (site->image->code->exe.has_libraries &&
               routine_of(site)->pointee != SAMP_NONE) {
        SAMP_TRY(look_for_library(s, &q));
    }
    if (!link->has_next && s->steps &&
        (link->is_called_back ? !(s->scan->flags & SAMP_SCAN_CAPPED)
                              : q.caller == AN_INTERRUPT))
        link->reach = TO_A_THREAD;
    return SAMP_OK;
}
// NOLINTEND(misc-no-recursion)

static void add_detour(struct samp_chain *c, const struct detour *detour)
{
    /* The sample stays where it was taken. */
    c->count -= detour->shares_code && c->count > 1;
    for (unsigned i = 0; i < detour->count; i++)
        c->frames[c->count++] = detour->frames[i];
}

/* Adds the frames beyond a link's own, up to and including the next link's. */
static void add_callers(const struct search *s, struct samp_chain_link *link)
{
    struct samp_chain *c = s->chain;
    const struct samp_chain_link *next = &c->links[link->next];
    struct quest q = quest_for(s, link, 0, 0);
    struct detour detour = {.count = 0};

    if (link->is_called_back && link->reach != NOWHERE && add_pointer(&q, &detour))
        add_detour(c, &detour);
    if (!link->has_next)
        return;
    if (link->is_called_back)
        c->frames[c->count++] = link->library;
    if (explains(&q, next, &detour))
        add_detour(c, &detour);
    if (!next->site.point.calls_main)
        c->frames[c->count++] = next->role == SAMP_AS_INTERRUPTED
                                    ? frame_at(next, next->site.key)
                                    : next->address;
}

/* Links that earlier samples left can add up to more than one search would follow. */
static void add_frames(const struct search *s, struct samp_chain_link *link)
{
    struct samp_chain *c = s->chain;

    for (unsigned links = 0; link->has_next && links < SAMP_MOST_LINKS; links++) {
        add_callers(s, link);
        link = &c->links[link->next];
    }
    if (!link->has_next)
        add_callers(s, link);
    if (link->has_next || link->reach < TO_A_THREAD)
        c->frames[c->count++] = samp_cut_frame();
}

samp_status samp_chain_find(struct samp_chain *c, samp_address sample,
                            const samp_scan *scan, bool continues, samp_error *err)
{
    struct search s = {c, scan,
                       STEPS_PER_CANDIDATE * SAMP_MAX(scan->count, SAMP_MAX_CANDIDATES),
                       0, err};
    struct samp_chain_link first = {.address = sample, .role = SAMP_AS_SAMPLE};
    size_t count = scan->flags & SAMP_SCAN_NO_STACK ? 0 : scan->count;

    SAMP_TRY(samp_find_site(&c->sites, sample, SAMP_AS_SAMPLE, &first.site, err));
    continues &= scan->flags == c->flags && c->sites.era == c->era;
    for (size_t i = continues ? scan->kept : 0; i < count; i++)
        c->links[i].role = 0;
    c->flags = scan->flags;
    c->era = c->sites.era;
    SAMP_TRY(extend(&s, quest_for(&s, &first, count, 0)));
    if (!s.steps) {
        first = (struct samp_chain_link){.site = first.site, .address = sample};
        c->era--;
    }
    c->frames[0] = sample;
    c->count = 1;
    add_frames(&s, &first);
    return SAMP_OK;
}
