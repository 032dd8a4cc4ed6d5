// The scripts print the figures of a selection themselves, and must do it as smpdump does.
import assert from "node:assert/strict";
import { test } from "node:test";
import { dataSet, recording, run, smpdump } from "../tools.js";
import { loadScripts } from "./load.js";

const page = await loadScripts([recording("dos16")], "format", "waiting");

/** The cells of each row of smpdump's text. */
function printedRows(...words) {
  return run("smpdump", "--top=0", ...words).split("\n").filter((line) => /^ *\S*\d%/.test(line))
    .map((line) => line.trim().split(/ {2,}/));
}

test("seconds are printed as smpdump prints them", () => {
  const { rows } = smpdump("--top=0", dataSet("basic64"));

  // Rates that are powers of two make exact ties.
  for (const rate of [8, 1024, 2 ** 14, 2 ** 20, 2 ** 24, 2 ** 30]) {
    const printed = printedRows("--tick-rate", String(rate), dataSet("basic64"));

    assert.equal(printed.length, rows.length);
    assert.deepEqual(rows.map((row) => page.formatSeconds(row.self / rate)),
      printed.map((cells) => cells.find((cell) => /\d (s|ms|us)$/.test(cell))));
  }
});

test("shares are printed as smpdump prints them", () => {
  const { rows, total } = smpdump("--top=0", recording("dos16"));

  assert.deepEqual(rows.map((row) => page.formatShare(row.self / total)),
    printedRows(recording("dos16")).map((cells) => cells[0]));
  assert.deepEqual([1 / 16, 3 / 16, 1e-4].map(page.formatShare), ["6.2%", "18.8%", "<0.1%"]);
});

test("a row waits if the library says so, whatever its share", () => {
  const rows = [[1, 96], [0, 50], [0, 0.5], [0, null]].map(([waiting, percent]) =>
    ({ self: 200, waiting, waiting_percent: percent }));

  assert.deepEqual(rows.map(page.describeWaiting), ["waiting", "50.0% waiting", null, null]);
  assert.deepEqual(rows.map(page.workOf), [0, 100, 199, 200]);
});

test("shortening does not cut a character in two", () => {
  assert.equal(page.shorten("ab😀cd", 4), "ab…");
});
