// Test data, and running the tools on it.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BUILD = resolve(process.env.SAMP_BUILD ?? join(ROOT, "build"));

export const testData = (...names) => join(ROOT, "testdata", ...names);
export const recording = (name) => join(ROOT, "testdata", "smp", name, "game.smp");
export const dataSet = (name) => join(ROOT, "testdata", "kprf", `${name}.dat`);
export const dump = (name) => join(ROOT, "testdata", "igprof", `${name}.igprof`);

/** Runs one of the tools, and gives its output. */
export function run(tool, ...words) {
  return execFileSync(join(BUILD, tool), words,
    { encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });
}

export const smpdump = (...words) => JSON.parse(run("smpdump", "--json", ...words));

export function scratchFolder(t) {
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
