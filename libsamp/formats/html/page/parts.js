// The profile in parts, by thread and time, which html/parts.c writes; and their sums.
import { firstReached } from "./bisect.js";
import { embedded, profile, rowsOf, tables } from "./data.js";
import { Tree, unpackTree } from "./tree.js";

/**
 * @typedef {object} Part
 * @property {string} thread
 * @property {number | null} span From the edge of this index to the next; null for slow frames.
 * @property {number[]} weights A leaf and its weight, in turn.
 *
 * @typedef {{start: number, end: number}} TimeRange
 */

export const wholeTree = new Tree(unpackTree(embedded.tree, 1));
export const functionsById = new Map(tables.functions.map((row) => [row.id, row]));

/** @type {Part[]} */
const allParts = rowsOf("parts").map((part, i) => ({ ...part, weights: embedded.part_weights[i] }));
/**
 * @type {{node: number, line: number | null, stack?: number}[]} The line is a row of
 *     `tables.lines`, and the stack one of html/detail.c's.
 */
const partLeaves = rowsOf("leaves");
/** @type {Map<number | null, Part[]>} */
const partsBySpan = new Map(allParts.map((part) => [part.span, []]));

for (const part of allParts) partsBySpan.get(part.span)?.push(part);

export const hasParts = allParts.length > 0;
/** @type {number[]} The times at which a selection can start and end. */
export const spanEdges = rowsOf("edges").map((row) => row.time);
/** @type {number[]} Those among them that divide the run equally. */
export const sliceEdges = rowsOf("slices").map((row) => row.time);
export const hasTimeline = sliceEdges.length > 0 && profile.end > profile.start;

/**
 * The index of the nearest of some rising times.
 * @param {number[]} edges
 * @param {number} time
 */
export function nearestEdge(edges, time) {
  return firstReached(0, edges.length - 1, (i) => time - edges[i] <= edges[i + 1] - time);
}

/** @param {TimeRange} range */
export function hasEdges({ start, end }) {
  return [start, end].every((time) => spanEdges[nearestEdge(spanEdges, time)] === time);
}

/**
 * @param {string | undefined} thread
 * @param {TimeRange | "slow"} [time]
 */
export function partsOf(thread, time) {
  let parts;

  if (time === "slow") {
    parts = partsBySpan.get(null) ?? [];
  } else if (time) {
    const first = nearestEdge(spanEdges, time.start);

    parts = Array.from({ length: nearestEdge(spanEdges, time.end) - first },
      (_, i) => partsBySpan.get(first + i) ?? []).flat();
  } else {
    parts = allParts.filter((part) => part.span !== null);
  }
  return thread === undefined ? parts : parts.filter((part) => part.thread === thread);
}

/**
 * @template Key
 * @param {Part[]} parts
 * @param {(leaf: typeof partLeaves[0], part: Part) => Key} keyOf
 */
export function sumParts(parts, keyOf) {
  /** @type {Map<Key, number>} */
  const sums = new Map();

  for (const part of parts) {
    for (let i = 0; i < part.weights.length; i += 2) {
      const key = keyOf(partLeaves[part.weights[i]], part);

      sums.set(key, (sums.get(key) ?? 0) + part.weights[i + 1]);
    }
  }
  return sums;
}

const functionsByFrame = tables.frames.map(({ id }) => functionsById.get(id ?? -1));

/** @param {{node: number}} leaf */
export function functionOfLeaf({ node }) {
  return /** @type {import("./data.js").FunctionRow} */ (functionsByFrame[wholeTree.frame[node]]);
}

/**
 * The weight of some parts, and each function's own: as a map, and hottest first.
 * @param {Part[]} parts
 */
export function heatsOf(parts) {
  const selves = sumParts(parts, functionOfLeaf);
  const heats = [...selves].sort((a, b) => b[1] - a[1]);

  return { selves, heats, weight: heats.reduce((sum, heat) => sum + heat[1], 0) };
}
