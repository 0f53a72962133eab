// Draws the recording in #data. It simulates nothing: every number is one that was recorded.
"use strict";

/**
 * The shapes that compare/records.cpp writes. An item is the frames in which it was taken, got its
 * thread, started and finished, and whether it failed.
 * @typedef {"running" | "live" | "waiting"} Quantity
 * @typedef {Record<Quantity | "time", number[]>} Frames
 * @typedef {[number | null, number | null, number | null, number | null, boolean]} Item
 * @typedef {{name: string, summary: string, verdict: string, passed: boolean, detail: string,
 *   file: string, source: string, waits: string, shown_workload: string | null,
 *   shown_outcome: string, bounded: Record<Quantity, boolean | null>,
 *   recording: {frames: Frames | null, items: Item[]}}} Strategy
 * @typedef {{limit: number, outcome: string, best: boolean, elapsed_seconds: number | null,
 *   failures: number | null, peak_bytes_in_flight: number | null,
 *   throughput_per_second: number | null}} SweepPoint
 * @typedef {{title: string, footnote: {claim: string, command: string}, strategies: Strategy[],
 *   sweep: {name: string, title: string, advice: string, limits: SweepPoint[]}}} Report
 *
 * Several frames may share a time. `nth` tells them apart.
 * @typedef {{time: number, nth: number}} Moment
 */

const PLACES = ["source", "queue", "blocked thread", "downloading", "finished"];
/** @type {Quantity[]} */
const QUANTITIES = ["running", "live", "waiting"];

/** @param {string} selector @param {ParentNode} within */
function element(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/** @param {ParentNode} parent @param {string} tag */
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(
    Object.assign(document.createElement(tag), { textContent: text, className }),
  );
}

/** Adds a copy of a template. @param {ParentNode} parent @param {string} id */
function stamp(parent, id) {
  const template = /** @type {HTMLTemplateElement} */ (element(id));
  parent.append(template.content.cloneNode(true));
  return /** @type {HTMLElement} */ (parent.lastElementChild);
}

/** @param {number[]} values */
const highest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
/** @param {number} value */
const rounded = (value) => String(value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
/** @param {number} time */
const seconds = (time) =>
  time > 0 && time < 1 ? `${rounded(time * 1000)} ms` : `${Number(time.toFixed(2))} s`;
/** @param {Moment} a @param {Moment} b */
const compare = (a, b) => a.time - b.time || a.nth - b.nth;

/** @param {Strategy} strategy @returns {Moment[]} */
function momentsOf({ recording }) {
  let nth = 0;
  return (recording.frames?.time ?? []).map((time, i, times) => {
    nth = time === times[i - 1] ? nth + 1 : 0;
    return { time, nth };
  });
}

/** @type {Report} */
const report = JSON.parse(element("#data").textContent ?? "");
const moments = [{ time: 0, nth: 0 }, ...report.strategies.flatMap(momentsOf)]
  .sort(compare)
  .filter((moment, i, all) => i === 0 || compare(moment, all[i - 1]) > 0);
const endTime = moments[moments.length - 1].time;
const tallest = highest(
  report.strategies.flatMap(({ recording }) =>
    QUANTITIES.map((q) => highest(recording.frames?.[q] ?? [])),
  ),
);
/** Where a moment lies on a curve 1000 wide. @param {Moment} moment */
const xOf = (moment) => 1000 * (endTime > 0 ? moment.time / endTime : moment.nth / moments.length);

/** Returns an index into PLACES. @param {Item} item @param {number} frame */
function placeOf([taken, hasThread, started, finished], frame) {
  const reached = [taken, hasThread, started, finished].map((at) => at !== null && at <= frame);
  return reached[0] ? reached.lastIndexOf(true) + 1 : 0;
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

/** @param {HTMLElement} parent @param {Item[]} items @returns {(frame: number) => void} */
function addPlaces(parent, items) {
  const slots = Math.max(items.length, 25);
  const rows = Math.round(Math.sqrt(slots / 6.25));
  const views = PLACES.map((name) => {
    const view = stamp(parent, "#place");
    view.dataset.of = element(".label", view).textContent = name;
    element("svg", view).setAttribute("viewBox", `0 0 ${Math.ceil(slots / rows)} ${rows}`);
    element("svg", view).classList.toggle("dense", rows > 13);
    element(".slots", view).setAttribute("d", squares([...items.keys()], rows));
    return view;
  });
  return (frame) => {
    const places = items.map((item) => placeOf(item, frame));
    views.forEach((view, place) => {
      const here = [...items.keys()].filter((i) => places[i] === place);
      const hasFailed = (/** @type {number} */ i) => PLACES[place] === "finished" && items[i][4];
      const failed = here.filter(hasFailed);
      element(".items", view).setAttribute(
        "d",
        squares(
          here.filter((i) => !hasFailed(i)),
          rows,
        ),
      );
      element(".failed", view).setAttribute("d", squares(failed, rows));
      element(".value", view).textContent =
        here.length + (failed.length > 0 ? ` (${failed.length} failed)` : "");
    });
  };
}

/**
 * @param {HTMLElement} parent @param {Quantity} quantity @param {boolean | null} bounded
 * @param {Moment[]} times @param {number[]} values One for each of `times`.
 * @returns {(frame: number, now: Moment) => void}
 */
function addCurve(parent, quantity, bounded, times, values) {
  const view = stamp(parent, "#curve");
  view.dataset.of = element(".label", view).textContent = quantity;
  element(".peak", view).textContent = `peak ${highest(values)}`;
  if (bounded === null) add(element(".growth", view), "span", "unknown");
  else
    add(element(".growth", view), "span", bounded ? "bounded" : "GROWS", bounded ? "good" : "bad");
  const steps = times.map(
    (moment, i) => `H${xOf(moment)}V${100 - (100 * values[i]) / (tallest || 1)}`,
  );
  element("path", view).setAttribute("d", `M0 100${steps.join("")}H1000V100`);
  return (frame, now) => {
    element(".value", view).textContent = String(values[frame] ?? 0);
    element("line", view).setAttribute("transform", `translate(${xOf(now)})`);
  };
}

/** @param {Strategy} strategy @returns {HTMLElement} */
function addSource({ name, file, source }) {
  const view = Object.assign(stamp(element("#sources"), "#source"), {
    id: name,
    open: report.strategies.length <= 4,
  });
  element("summary", view).textContent = file;
  source
    .split(/(\/\/.*)/)
    .forEach((text, i) => add(element("pre", view), i % 2 === 1 ? "i" : "span", text));
  return view;
}

/** @param {Strategy} strategy @returns {(now: Moment) => void} */
function addCard(strategy) {
  const card = stamp(element("#cards"), "#card");
  const source = addSource(strategy);
  const name = Object.assign(element(".name", card), {
    textContent: strategy.name,
    href: `#${source.id}`,
  });
  name.addEventListener("click", () => source.setAttribute("open", ""));
  element(".verdict", card).textContent = `${strategy.passed ? "✓" : "✗"} ${strategy.verdict}`;
  element(".verdict", card).classList.add(strategy.passed ? "good" : "bad");
  const shown = strategy.shown_workload === null ? "" : `. Shown: ${strategy.shown_workload}`;
  element(".summary", card).textContent = strategy.summary + shown;
  element(".detail", card).textContent = strategy.detail;

  const { frames, items } = strategy.recording;
  if (frames === null) {
    add(element(".places", card), "p", `There is nothing to draw: ${strategy.shown_outcome}.`);
    return () => {};
  }
  const own = momentsOf(strategy);
  const views = [
    addPlaces(element(".places", card), items),
    ...QUANTITIES.map((quantity) =>
      addCurve(
        element(".curves", card),
        quantity,
        strategy.bounded[quantity],
        own,
        frames[quantity],
      ),
    ),
  ];
  const axis = add(element(".curves", card), "div", "", "axis note");
  for (const label of ["0 s", `height: 0 to ${tallest}`, seconds(endTime)])
    add(axis, "span", label);

  return (now) => {
    const frame = own.findLastIndex((moment) => compare(moment, now) <= 0);
    for (const show of views) show(frame, now);
    const hung = strategy.waits !== "" && frame === own.length - 1;
    element(".waits", card).textContent = hung ? `It hangs here.\n${strategy.waits}` : "";
  };
}

/** @param {Report["sweep"]} sweep */
function addSweep({ name, title, advice, limits }) {
  element("#sweep-workload").textContent = `${name}: ${title}`;
  element("#advice").textContent = advice;
  const most = highest(limits.map((point) => point.throughput_per_second ?? 0));
  for (const point of limits) {
    const {
      elapsed_seconds: time,
      peak_bytes_in_flight: bytes,
      throughput_per_second: rate,
    } = point;
    const row = add(element("#sweep"), "tr", "", point.best ? "best" : "");
    add(row, "td", String(point.limit));
    add(row, "td", time === null ? point.outcome.replaceAll("_", " ") : seconds(time));
    add(row, "td", String(point.failures ?? "?"));
    add(row, "td", bytes === null ? "?" : `${rounded(bytes / 1e6)} MB`);
    add(row, "td", rate === null ? "?" : rounded(rate));
    const cell = add(row, "td");
    add(cell, "span", "", "bar").style.width =
      `calc((100% - 3.5em) * ${(rate ?? 0) / (most || 1)})`;
    if (point.best) cell.append("best");
  }
}

/** @param {((now: Moment) => void)[]} cards */
function addControls(cards) {
  const slider = /** @type {HTMLInputElement} */ (element("#moment"));
  const last = moments.length - 1;
  let timer = 0;

  const go = (/** @type {number} */ index) => {
    slider.valueAsNumber = index; // The slider keeps it within range.
    const now = moments[slider.valueAsNumber];
    element("#time").textContent = `${seconds(now.time)} of ${seconds(endTime)}`;
    slider.setAttribute("aria-valuetext", seconds(now.time));
    for (const show of cards) show(now);
  };
  const pause = () => {
    window.clearInterval(timer);
    timer = 0;
    element("#play").textContent = "Play";
  };
  // A whole run plays in about twelve seconds, however many moments it has.
  const play = () => {
    if (slider.valueAsNumber === last) go(0);
    const stride = Math.ceil(moments.length / 120);
    const advance = () => {
      go(slider.valueAsNumber + stride);
      if (slider.valueAsNumber === last) pause();
    };
    timer = window.setInterval(advance, Math.min((12000 * stride) / moments.length, 1000));
    element("#play").textContent = "Pause";
  };
  const move = (/** @type {number} */ steps) => () => {
    pause();
    go(slider.valueAsNumber + steps);
  };

  slider.max = String(last);
  slider.addEventListener("input", move(0));
  element("#back").addEventListener("click", move(-1));
  element("#step").addEventListener("click", move(1));
  element("#play").addEventListener("click", () => (timer === 0 ? play() : pause()));
  go(0);
}

element("#workload").textContent = report.title;
element("#footnote").textContent = `${report.footnote.claim} `;
add(element("#footnote"), "code", report.footnote.command);
addSweep(report.sweep);
addControls(report.strategies.map(addCard));
