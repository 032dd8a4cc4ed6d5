"""A pprof writer that shares nothing with ours, and leaves repeated numbers unpacked."""


def varint(value):
    value &= 2 ** 64 - 1
    result = bytearray()
    while value >= 0x80:
        result.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(result) + bytes([value])


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def build(samples, types=(("samples", "count"),), first_location=1, drop="", keep=""):
    """`samples` are (stack, values). A stack is leaf first; a tuple in it is one
    location with inlined functions."""
    strings, functions, locations = {"": 0}, {}, {}

    def number(table, key, first):
        return table.setdefault(key, len(table) + first)

    result = b"".join(
        field(1, field(1, number(strings, name, 0)) + field(2, number(strings, unit, 0)))
        for name, unit in types)
    for stack, values in samples:
        ids = [number(locations, frame, first_location) for frame in stack]
        result += field(2, b"".join([*(field(1, i) for i in ids),
                                     *(field(2, value) for value in values)]))
    for frame, location in locations.items():
        names = frame if isinstance(frame, tuple) else [frame]
        result += field(4, field(1, location) + b"".join(
            field(4, field(1, number(functions, name, 1))) for name in names))
    for name, function in functions.items():
        result += field(5, field(1, function) + field(2, number(strings, name, 0)))
    for place, pattern in (7, drop), (8, keep):
        result += field(place, number(strings, pattern, 0)) if pattern else b""
    return result + b"".join(field(6, text.encode()) for text in strings)


def with_one_line(file):
    """One sample, on the first line of a source file."""
    return (field(1, field(1, 1) + field(2, 2)) + field(2, field(1, 1) + field(2, 1))
            + field(4, field(1, 1) + field(4, field(1, 1) + field(2, 1)))
            + field(5, field(1, 1) + field(2, 3) + field(4, 4))
            + b"".join(field(6, text.encode())
                       for text in ("", "samples", "count", "work", file)))
