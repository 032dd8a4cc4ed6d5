// The frames of both sides of a comparison: the figures of analysis/diff_frames.h.
import { formatGrowth, frameChanges } from "./compare-data.js";
import { element } from "./dom.js";
import { formatCount, formatSeconds } from "./format.js";

/**
 * @param {(typeof frameChanges)[number]} figure
 * @param {number} value
 */
function formatFrameFigure(figure, value) {
  return figure.is_seconds ? formatSeconds(value) : formatCount(Number(value.toFixed(1)));
}

/** @param {(typeof frameChanges)[number]} figure */
function makeFrameChangeRow(figure) {
  const { label, base, now, change_percent: percent } = figure;
  const cells = [formatFrameFigure(figure, base), formatFrameFigure(figure, now),
    percent ? formatGrowth(percent / 100) : ""];

  return element("tr", {}, element("th", { scope: "row" }, label),
    ...cells.map((text) => element("td", {}, text)));
}

/** A table, or none unless both sides have frames. */
export function makeFrameChanges() {
  if (!frameChanges.length) return [];
  return [element("table", { id: "compare-frames", ariaLabel: "Frames" },
    element("tr", {}, element("td", {}),
      ...["Base", "Now", "Change"].map((title) => element("th", { scope: "col" }, title))),
    ...frameChanges.map(makeFrameChangeRow))];
}
