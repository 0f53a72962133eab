// Draws one strategy's run: where its items are, its curves, and its verdict.
/* global add, addLink, element, stamp */
/* exported fillCard, placesOf */
"use strict";

/**
 * A moment is an index into a replay's `times`, or null for something that never happened.
 * @typedef {number | null} Moment
 * @typedef {[arrived: Moment, taken: Moment, hasThread: Moment, started: Moment, ended: Moment,
 *   fate: "finished" | "late" | "refused", failed: number]} Item
 * @typedef {{kind: string, label: string, peak: string | null, timeout: number | null,
 *   steps: [moment: number, height: number, text: string][]}} Curve
 * @typedef {{word: string, tone: "good" | "bad" | "doubtful", growth?: Record<string, string>,
 *   circumstance?: string}} Verdict
 * @typedef {{name: string, summary: string, verdict?: Verdict, end: number, trouble?: string,
 *   waits: string, out_of_threads: boolean, instead?: string, items?: Item[],
 *   curves?: Curve[]}} Card
 * @typedef {(now: number) => void} Show Brings a part of the page to a moment.
 */

// The ranges of a replay's positions and of a curve's heights.
const WIDTH = 1_000_000;
const HEIGHT = 1000;

/** @param {string} circumstance */
const mishapId = (circumstance) => `when-${circumstance.replaceAll(" ", "-")}`;

/** The places that a replay's cards show, and their labels. @param {Replay} replay */
function placesOf({ arrivals, timeout, cards }) {
  const items = cards.flatMap((card) => card.items ?? []);
  return new Map(
    Object.entries({
      [arrivals ? "upstream" : "source"]: arrivals ? "upstream" : "still in the source",
      queue: "waiting in a queue",
      thread: "waiting in its own thread",
      running: "downloading",
      finished: timeout ? "finished in time" : "finished",
      ...(timeout && { late: "finished late" }),
      ...(items.some((item) => item[6]) && { failed: "of the finished, failed" }),
      ...(items.some((item) => item[5] === "refused") && { refused: "refused" }),
    }),
  );
}

/** Where an item is, or null if it has yet to arrive. @param {Item} item @param {number} now */
function placeOf([arrived, taken, hasThread, started, ended, fate], now) {
  const reached = (/** @type {Moment} */ moment) => moment !== null && moment <= now;
  if (!reached(taken)) return reached(arrived) ? "source" : null;
  if (reached(ended)) return fate;
  if (reached(started)) return "running";
  return reached(hasThread) ? "thread" : "queue";
}

/**
 * Neighbours in a column are one stroke, which the style sheet's dashes cut into squares.
 * @param {number[]} indices Ascending.
 * @param {number} rows
 */
function squares(indices, rows) {
  let path = "";
  for (let i = 0, length = 1; i < indices.length; i += length) {
    const row = indices[i] % rows;
    for (length = 1; row + length < rows && indices[i + length] === indices[i] + length;) length++;
    path += `M${Math.floor(indices[i] / rows) + 0.4} ${row}v${length}`;
  }
  return path;
}

/**
 * @param {HTMLElement} parent @param {Card} card @param {Map<string, string>} places
 * @returns {Show}
 */
function addPlaces(parent, { items = [], out_of_threads: stopped }, places) {
  const slots = Math.max(items.length, 25);
  const rows = Math.round(Math.sqrt(slots / (slots > 100 ? 10 : 6.25)));
  const views = [...places].map(([kind, label]) => {
    const view = stamp(parent, "#place");
    view.dataset.of = kind;
    // Only its download shows that an item had a thread, so a stopped run cannot say where it waits.
    element(".label", view).textContent = stopped && kind === "queue" ? "waiting" : label;
    view.classList.toggle("unknown", stopped && kind === "thread");
    element("svg", view).setAttribute("viewBox", `0 0 ${Math.ceil(slots / rows)} ${rows}`);
    element("svg", view).classList.toggle("dense", rows > 6);
    element(".slots", view).setAttribute("d", squares([...items.keys()], rows));
    return { kind: kind === "upstream" ? "source" : kind, view };
  });
  return (now) => {
    /** @type {Record<string, number[]>} */
    const found = Object.fromEntries(views.map(({ kind }) => [kind, []]));
    items.forEach((item, i) => {
      const place = placeOf(item, now);
      if (place) found[stopped && place === "thread" ? "queue" : place].push(i);
      if (place === item[5] && item[6]) found.failed.push(i);
    });
    for (const { kind, view } of views) {
      element(".items", view).setAttribute("d", squares(found[kind], rows));
      element(".value", view).textContent = String(found[kind].length);
    }
  };
}

/**
 * @param {HTMLElement} parent @param {Curve} curve @param {Card} card @param {number[]} positions
 * @returns {Show}
 */
function addCurve(parent, { kind, label, peak, timeout, steps }, card, positions) {
  const view = stamp(parent, "#curve");
  const draw = (/** @type {string} */ part, /** @type {string} */ path) =>
    element(part, view).setAttribute("d", path);
  view.dataset.of = kind;
  element(".label", view).textContent = label;
  if (peak !== null) element(".peak", view).textContent = `peak ${peak}`;

  const outline = steps.map(([moment, height]) => `H${positions[moment]}V${HEIGHT - height}`);
  draw(".area", `M0 ${HEIGHT}${outline.join("")}H${positions[card.end]}V${HEIGHT}`);
  if (timeout !== null) draw(".timeout", `M0 ${HEIGHT - timeout}H${WIDTH}`);
  if (card.trouble) draw(".stop", `M${positions[card.end]} 0V${HEIGHT}`);
  return (now) => {
    const step = card.trouble && now > card.end ? null : steps.findLast(([at]) => at <= now);
    element(".value", view).textContent = step?.[2] ?? "–";
    draw(".cursor", `M${positions[now]} 0V${HEIGHT}`);
  };
}

/** @param {HTMLElement} parent @param {Verdict} verdict */
function addVerdict(parent, { word, tone }) {
  add(parent, "span", `${{ good: "✓", bad: "✗", doubtful: "?" }[tone]} ${word}`, `verdict ${tone}`);
}

/** @param {HTMLElement} parent @param {Record<string, string>} growth */
function addGrowth(parent, growth) {
  const list = add(parent, "div", "", "growth");
  add(list, "p", "In a separate run that is stalled:", "note");
  for (const [quantity, word] of Object.entries(growth)) {
    add(add(list, "div", quantity), "div", word === "grows" ? "GROWS" : word, word);
  }
}

/**
 * @param {HTMLElement} view @param {Card} card @param {Replay} replay
 * @param {Map<string, string>} places
 * @returns {Show}
 */
function fillCard(view, card, { times, positions }, places) {
  const { name, verdict, trouble } = card;
  const [about, curves, closing] = [".about", ".curves", ".closing"].map((s) => element(s, view));
  addLink(element("h3", view), name, name, "name");
  element(".summary", view).textContent = card.summary;
  if (verdict) addVerdict(element("h3", view), verdict);
  if (verdict?.growth) addGrowth(closing, verdict.growth);
  if (verdict?.circumstance) {
    const text = add(about, "p", "This run ends well, but not the one in which ");
    addLink(text, `${verdict.circumstance}.`, mishapId(verdict.circumstance));
  }
  if (trouble) add(about, "p", trouble, "trouble bad");
  if (card.waits) add(closing, "p", `Who waits for what in the end:\n${card.waits}`, "waits note");
  if (!card.curves) {
    add(element(".places", view), "p", `There is nothing to replay. ${card.instead}`);
    return () => {};
  }

  const showPlaces = addPlaces(element(".places", view), card, places);
  const showCurves = card.curves.map((curve) => addCurve(curves, curve, card, positions));
  const axis = add(curves, "div", "", "axis note");
  for (const label of [times[0], "time", times.at(-1)]) add(axis, "span", label);
  return (now) => {
    showPlaces(Math.min(now, card.end));
    for (const show of showCurves) show(now);
    view.classList.toggle("over", trouble !== undefined && now > card.end);
  };
}
