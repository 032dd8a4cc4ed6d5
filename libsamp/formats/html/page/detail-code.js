// A function's source, instructions and loops, with their heat.
import { element } from "./dom.js";
import { formatWeight } from "./format.js";

/**
 * @typedef {import("./detail-figures.js").Weighed} HeatRow
 * @typedef {ReturnType<typeof import("./detail-figures.js").codeOf>} FunctionCode
 */

/** @type {Record<string, string>} Whoever left them out needs no reason. */
const WHY_NO_CODE = {
  executable: "Instructions need the executable, which smpconv did not find.",
  decoder: "Instructions need a libsamp that is built with Zydis.",
  room: "The page has instructions for only the hottest functions.",
};

const NO_LINES = "This function has no line numbers. Watcom's compilers and wasm give them " +
  "with -d1, tasm with /zd, and nasm with -g -f obj.";

/** @param {FunctionCode} code */
export function explainMissingCode({ lines, instructions, lack }) {
  const file = lines.find((line) => line.text === null)?.file;
  const reasons = [];

  if (!lack) return "The page has listings of only the hottest functions.";
  if (!lines.length) reasons.push(NO_LINES);
  else if (file) reasons.push(`The page lacks the source of ${file}; give smpconv --source DIR.`);
  if (!instructions.length) reasons.push(WHY_NO_CODE[lack] ?? "");
  return reasons.join(" ");
}

/** @param {number} offset */
function formatOffset(offset) {
  return `${offset < 0 ? "-" : "+"}0x${Math.abs(offset).toString(16)}`;
}

/**
 * @param {string} className
 * @param {...(Node | string)} children
 */
function listingCell(className, ...children) {
  return element("td", { className }, ...children);
}

/** A table whose rows start with their weights, and are tinted by them. */
class HeatListing {
  /**
   * @param {string} name
   * @param {HeatRow[]} rows
   * @param {string[]} titles Of a place and a text, after the weights.
   */
  constructor(name, rows, [place, text]) {
    /** @type {("self" | "total")[]} */
    this.keys = rows.some((row) => row.total !== row.self) ? ["self", "total"] : ["self"];
    this.most = rows.reduce((most, row) => Math.max(most, row.total), 0);
    this.body = element("tbody");

    const headings = [...["Self", "Total"].slice(0, this.keys.length), place, text].map((title) =>
      element("th", { scope: "col", className: title === text ? "" : "number" }, title));
    this.box = element("div",
      { id: `detail-${name.toLowerCase()}`, className: "heat-listing", tabIndex: 0 },
      element("table", { ariaLabel: name },
        element("thead", {}, element("tr", {}, ...headings)), this.body));
  }

  /**
   * @param {HeatRow} row
   * @param {string} place
   * @param {HTMLElement} cell
   */
  add(row, place, cell) {
    const weights = this.keys.map((key) =>
      listingCell("number", row[key] ? formatWeight(row[key]) : ""));
    const added = element("tr", {}, ...weights, listingCell("number aside", place), cell);

    if (row.total) added.style.setProperty("--heat", `${6 + 34 * row.total / this.most}%`);
    added.classList.toggle("hottest", row.total > 0 && row.total === this.most);
    this.body.append(added);
    return added;
  }

  /** @param {HTMLElement} cell */
  addRemark(cell) {
    this.body.append(element("tr", { className: "remark" },
      element("td", { colSpan: this.keys.length + 1 }), cell));
  }
}

/**
 * Scrolls a listing, and not the page.
 * @param {HTMLElement | null | undefined} row
 */
export function centreListingOn(row) {
  const box = row?.closest(".heat-listing");

  if (row && box) box.scrollTop = row.offsetTop - box.clientHeight / 2;
}

/** @param {FunctionCode["lines"]} lines */
export function makeSourceListing(lines) {
  const listing = new HeatListing("Source", lines, ["Line", lines[0].file]);

  lines.forEach((line, i) => {
    if (i && line.file !== lines[i - 1].file) listing.addRemark(listingCell("code", line.file));
    listing.add(line, String(line.line), listingCell("code", line.text ?? ""));
  });
  return listing.box;
}

/**
 * With a rule down its side for each loop that it is in.
 * @param {number} depth
 * @param {...(Node | string)} children
 */
function nestedCell(depth, ...children) {
  const cell = listingCell("code nested", ...children);

  cell.style.setProperty("--depth", String(depth));
  return cell;
}

/**
 * @param {FunctionCode["loops"]} loops
 * @param {Map<number, HTMLElement>} rowAt The instructions' rows, by offset.
 */
function makeLoopListing(loops, rowAt) {
  const listing = new HeatListing("Loops", loops, ["Offset", "Loop"]);

  for (const loop of loops) {
    const name = loop.line ? `at line ${loop.line}` : `at ${formatOffset(loop.offset)}`;
    const onclick = () => {
      const row = rowAt.get(loop.offset);

      centreListingOn(row);
      row?.setAttribute("tabindex", "-1");
      row?.focus();
    };

    listing.add(loop, formatOffset(loop.offset),
      nestedCell(loop.depth, element("button", { type: "button", onclick }, name)));
  }
  return listing.box;
}

/** @param {FunctionCode} code */
export function makeCodeListings({ instructions, loops }) {
  const listing = new HeatListing("Instructions", instructions, ["Offset", "Instruction"]);
  /** @type {Map<number, HTMLElement>} */
  const rowAt = new Map();

  for (const row of instructions) {
    const label = element("span", { className: "label" }, row.label ? `${row.label}:` : "");

    if (row.source) listing.addRemark(nestedCell(row.depth, `${row.line}: ${row.source.trim()}`));
    rowAt.set(row.offset,
      listing.add(row, formatOffset(row.offset), nestedCell(row.depth, label, row.text)));
  }
  return loops.length ? [makeLoopListing(loops, rowAt), listing.box] : [listing.box];
}
