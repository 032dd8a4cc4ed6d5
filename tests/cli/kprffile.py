"""Reads and writes kProfiler data sets from kprf(5) alone, to check the library against.

Records are dictionaries with the field names of testdata/kprf/*.expected.json.
The layouts 64, 32/8 and 32/4 are read; 64 and 32/8 are written.
"""
import struct
from collections import namedtuple

MAGIC = 0x19700101
HEADER_FORMAT = "<IIQ20I"
HEADER = """u32Magic cFormatBits uBasePtr cb cbAllocated cMaxFunctions cFunctions
    offFunctions cbFunction cbMaxModSegs cbModSegs offModSegs cMaxThreads cThreads
    offThreads cbThread cMaxStacks cStacks offStacks cbStack cMaxStackFrames
    offCommandLine cchCommandLine""".split()
SEGMENT = "uBasePtr cbSegmentMinusOne iSegment fLoaded cchPath".split()
FUNCTION = "uEntryPtr offModSeg cOnStack cCalls".split()
TIMES = "MinTicks MaxTicks SumTicks".split()
THREAD = """ThreadId szName enmState Reserved0 uStackBasePtr cbMaxStack cCalls cOverflows
    cStackSwitchRejects cUnwinds ProfiledTicks OverheadTicks SleepTicks
    offStack""".split()

Layout = namedtuple("Layout", "segment function thread function_size thread_size frame")
LAYOUTS = {64: Layout("<QQIHH", "<QI4x8Q", "<Q32sIIQQ7QI", 80, 128, 72),
           32: Layout("<IIIHH", "<II8Q", "<Q32sIIII7QI", 72, 120, 64)}


def up(number, unit):
    return -(-number // unit) * unit


def text_at(data, at):
    return data[at:data.index(0, at)].decode("latin-1")


def parse_segments(data, header, layout):
    at = header["offModSegs"]
    while at < header["offModSegs"] + header["cbModSegs"]:
        segment = dict(zip(SEGMENT, struct.unpack_from(layout.segment, data, at)))
        path_at = at + struct.calcsize(layout.segment)
        yield dict(segment, offset=at, szPath=text_at(data, path_at))
        at += segment_size(segment["cchPath"], header["cFormatBits"])


def segment_size(path_length, bits):
    return up(struct.calcsize(LAYOUTS[bits].segment) + path_length + 1, bits // 8)


def parse_functions(data, header, layout):
    for i in range(header["cFunctions"]):
        at = header["offFunctions"] + i * header["cbFunction"]
        values = struct.unpack_from(layout.function, data, at)
        yield dict(zip(FUNCTION, values), OnStack=dict(zip(TIMES, values[4:7])),
                   OnTopOfStack=dict(zip(TIMES, values[7:])))


def parse_threads(data, header, layout):
    for i in range(header["cThreads"]):
        at = header["offThreads"] + i * header["cbThread"]
        values = struct.unpack_from(layout.thread, data, at)
        yield dict(zip(THREAD, values), szName=text_at(data, at + 8))


def parse(data):
    header = dict(zip(HEADER, struct.unpack_from(HEADER_FORMAT, data)))
    layout = LAYOUTS[header["cFormatBits"]]
    line_at = header["offCommandLine"]
    return {
        "fileSize": len(data),
        "header": header,
        "aiFunctions": list(struct.unpack_from(f"<{header['cFunctions']}I", data, 96)),
        "modsegs": list(parse_segments(data, header, layout)),
        "functions": list(parse_functions(data, header, layout)),
        "threads": list(parse_threads(data, header, layout)),
        "commandLine": text_at(data, line_at) if line_at else None}


def read(path):
    return parse(path.read_bytes())


def by_place(data_set):
    """Maps (module path, segment number, offset) to the function records there."""
    segments = {segment["offset"]: segment for segment in data_set["modsegs"]}
    nowhere = {"szPath": "", "iSegment": 0, "uBasePtr": -data_set["header"]["uBasePtr"]}
    places = {}
    for function in data_set["functions"]:
        segment = segments.get(function["offModSeg"], nowhere)
        offset = function["uEntryPtr"] - segment["uBasePtr"]
        offset %= 1 << data_set["header"]["cFormatBits"]
        place = segment["szPath"], segment["iSegment"], offset
        places.setdefault(place, []).append(function)
    return places


# Times are (min, max, sum), and `module` is an index.
Function = namedtuple("Function", "module offset calls calls_made total self")


def build(modules, functions, bits=64):
    """A data set with one thread. A module is (path, base), with a 64 KiB segment."""
    layout = LAYOUTS[bits]
    functions_at = up(96 + 4 * len(functions), 32)
    segments_at = functions_at + layout.function_size * len(functions)
    segments, offsets = b"", []
    for path, base in modules:
        offsets.append(segments_at + len(segments))
        record = struct.pack(layout.segment, base, 0xFFFF, 1, 1,
                             len(path)) + path.encode()
        segments += record.ljust(segment_size(len(path), bits), b"\0")
    addresses = [modules[f.module][1] + f.offset for f in functions]
    records = b"".join(struct.pack(layout.function, address, offsets[f.module], f.calls,
                                   f.calls_made, *f.total, *f.self)
                       for address, f in zip(addresses, functions))
    thread = struct.pack(layout.thread, 1, b"", 4, 4, 0, 0,
                         sum(f.calls for f in functions), 0, 0, 0,
                         sum(f.self[2] for f in functions), 0, 0, 0)
    threads_at = segments_at + len(segments)
    size, count = threads_at + layout.thread_size, len(functions)
    header = struct.pack(HEADER_FORMAT, MAGIC, bits, 0, size, size,
                         count, count, functions_at, layout.function_size,
                         len(segments), len(segments), segments_at,
                         1, 1, threads_at, layout.thread_size, *[0] * 7)
    header += struct.pack(f"<{count}I", *sorted(range(count), key=addresses.__getitem__))
    return (header.ljust(functions_at, b"\0") + records + segments
            + thread.ljust(layout.thread_size, b"\0"))


def header_rules(h, size):
    layout = LAYOUTS[h["cFormatBits"]]
    yield "magic and length", h["u32Magic"] == MAGIC and h["cb"] <= size
    yield "record sizes", ((h["cbFunction"], h["cbThread"])
                           == (layout.function_size, layout.thread_size))
    yield "stack size", h["cbStack"] <= 8 + layout.frame * h["cMaxStackFrames"]
    for used in "cFunctions", "cbModSegs", "cThreads", "cStacks":
        capacity = used.replace("cb", "cbMax") if "cb" in used else "cMax" + used[1:]
        yield "capacity", h[used] <= h[capacity]
    yield "lookup table fits", 96 + 4 * h["cFunctions"] < size
    yield "command line absent", h["offCommandLine"] or not h["cchCommandLine"]


def section_rules(h, size):
    # The last two must be followed by at least one byte.
    sections = [("offFunctions", h["cMaxFunctions"] * h["cbFunction"], 0),
                ("offModSegs", h["cbMaxModSegs"], 1),
                ("offThreads", h["cMaxThreads"] * h["cbThread"], 0),
                ("offStacks", h["cMaxStacks"] * h["cbStack"], 0),
                ("offCommandLine", h["cchCommandLine"], 1)]
    earliest = 96 + 4 * h["cFunctions"]
    for name, length, spare in sections:
        if h[name]:
            yield "section order", h[name] >= earliest
            yield "section fits", h[name] < size and h[name] + length + spare <= size
            earliest += length


def record_rules(data_set):
    h = data_set["header"]
    bits = h["cFormatBits"]
    starts = {segment["offset"] for segment in data_set["modsegs"]}
    for segment in data_set["modsegs"]:
        end = segment["offset"] + segment_size(segment["cchPath"], bits)
        yield "path length", len(segment["szPath"]) == segment["cchPath"]
        yield "segment fits", end <= h["offModSegs"] + h["cbModSegs"]
    for function in data_set["functions"]:
        yield "offModSeg", function["offModSeg"] in starts | {0}
        yield "offModSeg alignment", function["offModSeg"] % (bits // 8) == 0
    for thread in data_set["threads"]:
        yield "thread state", 1 <= thread["enmState"] <= 4
        yield "thread name", len(thread["szName"]) < 32
    yield "command line", len(data_set["commandLine"] or "") == h["cchCommandLine"]


def address_rules(data_set):
    h, lookup = data_set["header"], data_set["aiFunctions"]
    entries = [function["uEntryPtr"] for function in data_set["functions"]]
    yield "lookup table", (sorted(lookup) == list(range(len(entries)))
                           and [entries[i] for i in lookup] == sorted(entries))
    stored = entries + [segment["uBasePtr"] for segment in data_set["modsegs"]]
    stored += [thread["uStackBasePtr"] for thread in data_set["threads"]]
    highest = max(stored, default=0) + h["uBasePtr"]
    yield "wrapped address", highest < 1 << h["cFormatBits"]


def report_rules(data_set):
    functions, threads = data_set["functions"], data_set["threads"]
    yield "uncalled function", all(function["cOnStack"] for function in functions)
    yield "no calls", sum(thread["cCalls"] for thread in threads) % 2**64
    yield "no ticks", sum(t["ProfiledTicks"] for t in threads) % 2**64 or not functions
    figures = [thread[name] for thread in threads for name in THREAD[6:13]]
    for f in functions:
        figures += [f["cOnStack"], f["cCalls"], *f["OnStack"].values(),
                    *f["OnTopOfStack"].values()]
    yield "huge figure", max(figures, default=0) < 2**64 // 1000


def checklist_faults(data_set):
    """The names of the rules of the writer checklist that a data set breaks."""
    header, size = data_set["header"], data_set["fileSize"]
    rules = [*header_rules(header, size), *section_rules(header, size),
             *record_rules(data_set), *address_rules(data_set), *report_rules(data_set)]
    return sorted({name for name, holds in rules if not holds})


def markup_in(data_set):
    """The texts that kPrf2Read, which escapes nothing, would turn into HTML."""
    texts = [data_set["commandLine"] or ""]
    texts += [segment["szPath"] for segment in data_set["modsegs"]]
    texts += [thread["szName"] for thread in data_set["threads"]]
    return [text for text in texts if "<" in text or "&" in text]
