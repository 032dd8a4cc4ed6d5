// Showing what the library has found to be waiting.
import { formatShare } from "./format.js";

/** @param {number | undefined} share Of a row's self in the whole run; 1 if it is marked. */
export function describeWaiting(share = 0) {
  if (share === 1) return "waiting";
  return share >= 0.01 ? `${formatShare(share)} waiting` : null;
}

/** @type {import("./table.js").Column} A table leaves it out if nothing waits. */
export const waitingColumn =
  { title: "Waiting", kind: "aside", minor: true, value: (row) => describeWaiting(row.waiting) };
