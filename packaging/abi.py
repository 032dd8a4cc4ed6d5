"""Usage: abi.py record|check RECORD LIBRARY HEADER...

Runs abidw and abidiff, with two rules that their own options get wrong:
- A struct that the headers do not define is opaque. --headers-dir goes by file name, and
  some private headers are named like public ones.
- A struct whose comment says "May grow" can gain fields at its end. A suppression for
  that would hide other changes to the same struct too.
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

DEFINED = re.compile(r"\bstruct (\w+) \{")
MAY_GROW = re.compile(r"May[\s*]+grow\.(?:(?!\*/).)*\*/\s*typedef struct (\w+) \{", re.S)


def describe(library):
    return ElementTree.fromstring(subprocess.check_output(
        ["abidw", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs",
         "--no-elf-needed", "--exported-interfaces-only", "--type-id-style", "hash",
         library]))


def make_opaque(abi, public):
    for struct in list(abi.iter("class-decl")):
        if struct.get("name") not in public and not struct.get("is-anonymous"):
            struct[:] = []
            struct.text = None
            struct.attrib.pop("size-in-bits", None)
            struct.set("is-declaration-only", "yes")


def drop_unreachable(abi):
    units = abi.findall("abi-instr")
    owners = {part.get("id"): item for unit in units for item in unit
              for part in item.iter() if part.get("id")}
    owners.update((item.get("id"), item) for unit in units for item in unit)
    pending = abi.findall("abi-instr/*[@elf-symbol-id]")
    missing = ({symbol.get("name") for symbol in abi.iter("elf-symbol")} -
               {item.get("name") for item in pending})
    if missing:
        sys.exit(f"abidw found no types for {', '.join(sorted(missing))}.")
    reached = set()
    while pending:
        item = pending.pop()
        if item not in reached:
            reached.add(item)
            pending += [owners[value] for part in item.iter()
                        for key, value in part.items() if key.endswith("type-id")]
    for unit in units:
        unit[:] = [item for item in unit if item in reached]
        if len(unit) == 0:
            abi.remove(unit)


def cut_growth(old, new, name):
    definition = f".//class-decl[@name='{name}'][data-member]"
    for before in old.findall(definition)[:1]:
        known = len(before.findall("data-member"))
        for after in new.findall(definition):
            for field in after.findall("data-member")[known:]:
                after.remove(field)
                after.set("size-in-bits", before.get("size-in-bits"))


def save(abi, path):
    ElementTree.indent(abi)
    # abidiff recognises its files by their single quotes.
    Path(path).write_text(ElementTree.tostring(abi, "unicode").replace('"', "'") + "\n")


def check(abi, record, growing):
    old = ElementTree.parse(record)
    for name in growing:
        cut_growth(old, abi, name)
    with tempfile.NamedTemporaryFile(suffix=".abi") as current:
        save(abi, current.name)
        if subprocess.call(["abidiff", "--no-default-suppression", "--no-added-syms",
                            record, current.name]):
            sys.exit(f"This breaks {record}. Undo it, or raise SOVERSION and record.")
    print(f"The ABI is compatible with {record}.")


def main(action, record, library, *headers):
    text = "".join(Path(header).read_text() for header in headers)
    abi = describe(library)
    make_opaque(abi, DEFINED.findall(text))
    drop_unreachable(abi)
    if action == "record":
        save(abi, record)
    else:
        check(abi, record, MAY_GROW.findall(text))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[4:] else __doc__)
