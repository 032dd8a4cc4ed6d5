// The bar that chooses a thread and a time, and says what is selected.
import { profile, tables } from "./data.js";
import { byId, element } from "./dom.js";
import { describeWeight, formatAmount, formatCount, formatMoment } from "./format.js";
import { formatShare, shareOf, shorten } from "./format.js";
import { hasEdges, hasParts } from "./parts.js";
import { canSelectFrame, onSelection, selectAll, selected } from "./selection.js";
import { selectTime, slowSelection } from "./selection.js";
import { setState, state } from "./state.js";

/** More are easier to find in their table. */
const MOST_PHASE_CHOICES = 40;

/** @param {typeof tables.filters} filters */
export function formatFilters(filters) {
  return filters.map(({ option, value }) => `--${option} ${/^[\w.,:+-]+$/.test(value)
    ? value : `'${value.replaceAll("'", "'\\''")}'`}`).join(" ");
}

/**
 * The time with the fewest digits from `low` to `high`, as an option takes it.
 * @param {number} low
 * @param {number} high
 */
function timeBetween(low, high) {
  const [name, size] = high * profile.unitSeconds < 1 ? ["ms", 1e-3] : ["s", 1];
  const unit = profile.unitSeconds / size;

  for (let digits = 0; ; digits++) {
    const time = Math.floor(high * unit * 10 ** digits) / 10 ** digits;

    if (time >= low * unit || digits === 12) return time.toFixed(digits) + name;
  }
}

/** The filters that give smpdump the same samples. */
function filtersOfSelection() {
  const { thread, time } = selected;
  /** @type {Record<string, string>} */
  const own = thread === undefined ? {} : { thread };
  // An option's time stands for the first tick that is not earlier.
  const moment = (/** @type {number} */ tick) => timeBetween(tick - 0.9, tick + 1e-5);

  if (time === "slow") {
    const longest = slowSelection?.longer_than ?? 0;
    own["slower-than"] = timeBetween(longest + 0.01, longest + 0.99);
  } else if (time) {
    if (time.start > profile.start) own.from = moment(time.start);
    if (time.end < profile.end) own.to = moment(time.end);
  }
  return [...tables.filters.filter(({ option }) => !(option in own)),
    ...Object.entries(own).map(([option, value]) => ({ option, value }))];
}

function describeSelectedTime() {
  const { time } = selected;

  if (typeof time !== "object") return "";
  if (canSelectFrame(Number(state.frame))) return `Frame ${formatCount(Number(state.frame))}`;

  const step = Math.max((time.end - time.start) / 10, 1);
  return `${formatMoment(time.start, step)} to ${formatMoment(time.end, step)}`;
}

/** @param {string[][]} choices Each is a value and its text. */
function makeOptions(choices) {
  return choices.map(([value, text]) => element("option", { value }, shorten(text, 60)));
}

function threadChoices() {
  return [["", "All threads"], ...tables.threads.filter((row) => !row.is_left_out)
    .map(({ thread, name }) => [thread ?? "", `Thread ${thread} ${name}`.trim()])];
}

/** Their values are states, written as in the address. */
function timeChoices() {
  const phases = tables.phases.length > MOST_PHASE_CHOICES ? [] : tables.phases;

  return [
    ["", "Whole run"],
    ...slowSelection?.is_evident || selected.time === "slow"
      ? [["slow=1", formatAmount(slowSelection?.count ?? 0, "slow frames")]] : [],
    ...phases.filter((phase) => phase.end > phase.start && hasEdges(phase))
      .map(({ phase, name }) => [`phase=${phase}`, name || `Phase ${phase}`]),
  ];
}

function updateChooser() {
  const threads = /** @type {HTMLSelectElement} */ (byId("choose-thread"));
  const times = /** @type {HTMLSelectElement} */ (byId("choose-time"));
  const { thread, time, isWhole, total } = selected;
  const choices = timeChoices();
  const value = time === "slow" ? "slow=1" : time ? `phase=${state.phase}` : "";
  const options = isWhole || (time && !profile.unitSeconds) ? ""
    : formatFilters(filtersOfSelection());

  if (!choices.some((choice) => choice[0] === value)) choices.push([value, describeSelectedTime()]);
  times.replaceChildren(...makeOptions(choices));
  times.value = value;
  times.hidden = choices.length < 2;
  threads.value = thread ?? "";
  byId("chosen").textContent = isWhole ? ""
    : `${describeWeight(total)}, ${formatShare(shareOf(total))} of all`;
  byId("chosen-options").textContent = options && `smpdump ${options}`;
  byId("choose-all").hidden = isWhole;
  byId("chooser").hidden = threads.hidden && times.hidden;
  byId("chooser").classList.toggle("active", !isWhole);
}

export function showChooser() {
  const threads = /** @type {HTMLSelectElement} */ (byId("choose-thread"));
  const times = /** @type {HTMLSelectElement} */ (byId("choose-time"));

  if (!hasParts) return;
  threads.hidden = tables.threads.length < 2;
  threads.append(...makeOptions(threadChoices()));
  threads.addEventListener("change", () => setState({ thread: threads.value }));
  times.addEventListener("change", () =>
    selectTime(Object.fromEntries(new URLSearchParams(times.value))));
  byId("choose-all").addEventListener("click", selectAll);
  onSelection(updateChooser);
  updateChooser();
}
