"""Checks what a tool printed against the answers that scene.c or calls.c wrote.

Each check takes the output and the samples of each function, and is true if they agree.
"""
import csv
import io
import json
from collections import Counter
from pathlib import Path

SELF, MIDDLE, TOTAL = 1, 2, 3


def expected(folder, column=SELF):
    lines = map(str.split, Path(folder, "answers.txt").read_text().splitlines())
    return +Counter({cells[0]: int(cells[column]) for cells in lines})


def added_up(pairs):
    sums = Counter()
    for name, weight in pairs:
        sums[name] += weight
    return +sums


def rows_of(output):
    return list(csv.DictReader(io.StringIO(output.decode())))


def by_function(output, column):
    return added_up((row["function"], int(row[column])) for row in rows_of(output))


def table(output, samples):
    return by_function(output, "self") == samples


def totals(output, samples):
    return by_function(output, "total") == samples


def folded(output, samples):
    lines = (line.rsplit(" ", 1) for line in output.decode().splitlines())
    return added_up((stack.split(";")[-1], int(n)) for stack, n in lines) == samples


def page(output, samples):
    """Only the names and the total: the page's data has a layout of its own."""
    wanted = [f'"{name}"' for name in samples] + [str(sum(samples.values()))]
    return all(text.encode() in output for text in wanted)


def speedscope(output, samples):
    data = json.loads(output)
    names = [frame["name"] for frame in data["shared"]["frames"]]
    (profile,) = data["profiles"]
    leaves = (names[stack[-1]] for stack in profile["samples"])
    per_sample = {"milliseconds": 1, "microseconds": 10**3, "nanoseconds": 10**6}
    weights = (weight / per_sample[profile["unit"]] for weight in profile["weights"])
    return added_up(zip(leaves, weights)) == samples


def firefox(output, samples):
    (thread,) = json.loads(output)["threads"]

    def column(name, field):
        return [row[thread[name]["schema"][field]] for row in thread[name]["data"]]

    frames = [thread["stringTable"][text] for text in column("frameTable", "location")]
    leaves = [frames[frame] for frame in column("stackTable", "frame")]
    return Counter(leaves[stack] for stack in column("samples", "stack")) == samples
