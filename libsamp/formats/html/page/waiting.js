// Showing what the library has found to be waiting.
import { formatShare } from "./format.js";

/** @param {import("./data.js").Waiting} row In the whole run. */
export function describeWaiting({ waiting, waiting_percent: percent }) {
  if (waiting) return "waiting";
  return percent && percent >= 1 ? `${formatShare(percent / 100)} waiting` : null;
}

/** @param {import("./data.js").FunctionRow} row Its self, less the share that waits. */
export function workOf({ self, waiting, waiting_percent: percent }) {
  return waiting ? 0 : self * (1 - (percent ?? 0) / 100);
}

/** @type {import("./table.js").Column} A table leaves it out if nothing waits. */
export const waitingColumn =
  { title: "Waiting", kind: "aside", minor: true, value: describeWaiting };
