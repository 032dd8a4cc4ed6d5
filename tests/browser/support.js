// Making reports, and opening them in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BUILD = resolve(process.env.SAMP_BUILD ?? join(ROOT, "build"));
const ROW_HEIGHT = 20;

export const recording = (name) => join(ROOT, "testdata", "smp", name, "game.smp");
export const dataSet = (name) => join(ROOT, "testdata", "kprf", `${name}.dat`);
export const dump = (name) => join(ROOT, "testdata", "igprof", `${name}.igprof`);

export function launch() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => resolve(folder, "chromium")).find(existsSync);

  assert.ok(executablePath, "there is no chromium on PATH");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "samp-browser-"));

  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** smpconv's arguments for a recording that inputs.py makes. */
export function madeUp(t, kind, ...words) {
  const folder = scratchFolder(t);

  execFileSync(process.env.PYTHON ?? "python3",
    ["-B", join(ROOT, "tests", "browser", "inputs.py"), kind, folder, ...words]);
  return [join(folder, "game.smp"), "--symbols", join(folder, "game.map"), "--names", "raw"];
}

/** Opens a report. The test fails if the page logs, throws, or asks for anything. */
export async function openReport(t, browser, input, settings = {}) {
  const file = join(scratchFolder(t), "report.html");
  const url = pathToFileURL(file).href;
  const page = await browser.newPage(
    { viewport: { width: 1200, height: 900 }, offline: true, ...settings });
  const faults = [];

  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  execFileSync(join(BUILD, "smpconv"), ["--to-html", "-o", file, ...[input].flat()],
    { stdio: "pipe" });
  await page.goto(url);
  return page;
}

/** The texts of a section's table, row by row. */
export function cells(page, section) {
  return page.locator(`#${section} tbody tr`).evaluateAll((rows) =>
    rows.map((row) => Array.from(row.cells, (cell) => cell.textContent)));
}

/** The place in the flame graph that is `across` (0 to 1) the row at `depth`. */
export async function framePosition(page, depth, across) {
  const { width } = await page.locator("#flame-canvas").boundingBox();

  return { x: width * across, y: (depth + 0.5) * ROW_HEIGHT };
}

export async function frameColour(page, depth, across) {
  return page.locator("#flame-canvas").evaluate((canvas, { x, y }) => {
    const copy = new OffscreenCanvas(1, 1).getContext("2d");

    copy.drawImage(canvas, -Math.round(x), -y);
    return copy.getImageData(0, 0, 1, 1).data.join();
  }, await framePosition(page, depth, across));
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}
