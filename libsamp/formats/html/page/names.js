// Making names fit, by leaving out what they have in common with others.
import { firstReached } from "./bisect.js";
import { tables } from "./data.js";
import { shorten } from "./format.js";

/** Beyond this, names are taken to be alike. */
const LONGEST_COMPARED = 1000;

/** Of these, the end says the most. */
const addressNames = new Set(tables.functions.filter((row) => row.kind === "address")
  .map((row) => row.function));

/** @type {string[] | undefined} */
let sortedNames;

/**
 * The positions at which other names that began like this one part from it.
 * @param {string} name
 */
function forksOf(name) {
  const names = sortedNames ??= [...new Set(tables.frames.map((frame) => frame.name))].sort();
  const forks = [];
  let [low, high] = [0, names.length];

  for (let at = 0; at < Math.min(name.length, LONGEST_COMPARED) && high - low > 1; at++) {
    const alike = high - low;

    low = firstReached(low, high, (i) => names[i].charAt(at) >= name[at]);
    high = firstReached(low, high, (i) => names[i].charAt(at) > name[at]);
    if (high - low < alike && high > low) forks.push(at);
  }
  return forks;
}

/**
 * @param {string} name
 * @param {number[]} forks
 * @param {number} reach How many letters to keep from each fork on; half as many before it.
 */
function keepAround(name, forks, reach) {
  let text = "";
  let end = 0;

  for (const fork of forks) {
    const start = fork - (reach >> 1);
    const from = start > end + 1 ? start : end;

    text += (from > end ? "…" : "") + name.slice(from, fork + reach);
    end = fork + reach;
  }
  return text + (end < name.length - 1 ? "…" : name.slice(end));
}

/**
 * A function's name in at most so many letters.
 * @param {string} name
 * @param {number} most
 */
export function abbreviate(name, most) {
  if (name.length <= most) return name;
  if (addressNames.has(name)) return `…${name.slice(1 - most)}`;

  const forks = [0, ...forksOf(name).filter(Boolean)].slice(-most);
  // In a very small space, the start of a name says more than a few scattered letters.
  if (most < 10 || forks[forks.length - 1] + 3 < most) return shorten(name, most);
  while (forks.length > 1 && keepAround(name, forks, 3).length > most) {
    forks.splice(forks.length > 2 ? 1 : 0, 1);
  }
  const tooFar = firstReached(3, most, (reach) => keepAround(name, forks, reach).length > most);
  return keepAround(name, forks, tooFar - 1);
}
