"""Usage: unwind_seeds.py PREFIX

Writes inputs for the target `unwind`, in the notation of tests/cli/test_unwind.py.
"""
import sys
from pathlib import Path

from test_unwind import assemble

# Short enough for a byte to address it.
SOURCE = """
start:   e8 @main .main: b4 4c cd 21 0f 0b
main:    53 e8 @roomy .roomy: e8 @descend .descend: b8 &grow ff d0 .pointer:
         e8 @grow .grow: e8 @ask .ask: e8 @sharer .sharer: e8 @method .method:
         e8 @quit .quit: b8 &pointee 5b c3
roomy:   53 83 ec 8W e8 @leaf .leaf: 83 c4 8W 5b c3
leaf:    55 .busy: 31 ed .shared: e8 @finish .finish: 5d c3
descend: 51 51 48 0f 84 @.bottom e8 @descend .deeper: .bottom: 59 59 c3
finish:  40 c3
pointee: 40 c3
grow:    55 89 e5 29 c4 e8 @leaf .grown: ff d0 89 ec 5d c3
ask:     53 cd 21 .asked: 5b c3
sharer:  55 e9 @.shared
method:  55 89 e5 83 ec 16W 50 ff d0 .virtual: 89 ec 5d c3
quit:    53 0f 84 @give_up 5b c3
give_up: 51 .giving_up: eb fe e8 @give_up
handler: 50 .handling: 58 cf
"""
STACKS = [
    (".busy", "- .leaf - - - - - - - - - .roomy - .main"),
    (".busy", "- .grown .grow - - .roomy - - .grow - .main"),
    (".busy", "- .grown - - - - .pointer - .main"),
    (".grown", "- - - - .pointer - .main"),
    (".bottom", "- - .deeper - - .descend - .main"),
    ("finish", ".finish - .sharer - .main"),
    ("pointee", ".virtual - .grown " + "- " * 16 + "- .method - .main"),
    (".giving_up", "- - .quit - .main"),
    ("DOS", ".asked + flags - .ask - .main"),
    (".handling", "- .busy + flags - .finish - .main")]
OTHER_WORDS = {"-": 0xFF, "+": 0xFE, "DOS": 0xFD, "flags": 0xFC}

for modes in range(8):
    width, origin = (4, 0x10000) if modes & 1 else (2, 0)
    code, labels = assemble(SOURCE, origin, width)
    words = {label: at - origin for label, at in labels.items()} | OTHER_WORDS
    data = bytes([modes, len(code)]) + code
    for label, stack in STACKS:
        pushed = [words[word] for word in reversed(stack.split())]
        start = [words[label], 4 * (label == "DOS"), 4]
        data += bytes([*start, 255, len(pushed), *pushed, 0, 0, *start, 0, 0, 5, 0xFF])
    Path(f"{sys.argv[1]}{modes}").write_bytes(data)
