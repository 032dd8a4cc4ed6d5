// Usage: node speedscope.js NODE_MODULES CHROMIUM FILE...
// Opens each file in speedscope's page, and prints as JSON the rows of its sandwich view.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

const [modules, executablePath, ...files] = process.argv.slice(2);
const { chromium } = createRequire(import.meta.url)(join(modules, "playwright-core"));
const index = pathToFileURL(join(modules, "speedscope/dist/release/index.html"));

async function sandwichRows(browser, file) {
  // The table draws only the rows that are in view.
  const page = await browser.newPage({ viewport: { width: 600, height: 2000 } });
  await page.goto(`${index}#view=sandwich`);
  await page.locator("input[type=file]").setInputFiles({
    name: basename(file),
    mimeType: "application/json",
    buffer: readFileSync(file),
  });
  await page.waitForSelector("tr td");
  const rows = await page.$$eval("tr:has(td)", (all) =>
    all.map((row) => [...row.cells].map((cell) => cell.textContent)),
  );
  await page.close();
  return rows;
}

const browser = await chromium.launch({
  executablePath,
  chromiumSandbox: process.getuid?.() !== 0,
  args: [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-unsafe-swiftshader",
    "--use-angle=swiftshader",
  ],
});
try {
  const tables = [];
  for (const file of files) tables.push(await sandwichRows(browser, file));
  console.log(JSON.stringify(tables));
} finally {
  await browser.close();
}
