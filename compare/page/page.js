// Lays out the report in #data. The scripts measure nothing and format no number, because page.cpp
// and replay.cpp have done both. They only count the squares that they draw.
/* global add, addControls, addLink, addVerdict, element, fillCard, mishapId, placesOf, stamp */
"use strict";

/**
 * @typedef {{workload: string, scales: string, arrivals: boolean, timeout: boolean, opening: number,
 *   times: string[], positions: number[], cards: Card[],
 *   remarks: {names: string[], text: string}[]}} Replay
 * @typedef {{workload: string, advice: string,
 *   rows: {cells: string[], bar: number, best: boolean}[]}} Sweep
 * @typedef {{file: string, text: string, mark: number}} Listing
 * @typedef {{batch: Replay, footnote: {claim: string, command: string}, overload?: Replay,
 *   mishaps: (Replay & {circumstance: string})[], sweep: Sweep,
 *   listings: Record<string, Listing>}} Data
 */

/** @param {HTMLElement} section @param {Replay} replay */
function addReplay(section, replay) {
  const view = stamp(section, "#replay");
  const cardId = (/** @type {string} */ name) => `${section.id}-${name}`;
  element(".workload", view).textContent = replay.workload;
  element(".scales", view).textContent = replay.scales;
  for (const { names, text } of replay.remarks) {
    const term = add(element(".remarks", view), "dt");
    for (const name of names) {
      const line = add(term, "div");
      addLink(line, name, cardId(name), "name");
      const verdict = replay.cards.find((card) => card.name === name)?.verdict;
      if (verdict) addVerdict(line, verdict);
    }
    add(element(".remarks", view), "dd", text);
  }
  const places = placesOf(replay);
  for (const entry of view.querySelectorAll(".legend [data-of]")) {
    if (!places.has(entry.getAttribute("data-of") ?? "")) entry.remove();
  }
  element(".cards", view).style.maxWidth = `${36 * replay.cards.length}rem`;
  const cards = replay.cards.map((card) => {
    const cardView = stamp(element(".cards", view), "#card");
    cardView.id = cardId(card.name);
    return fillCard(cardView, card, replay, places);
  });
  addControls(view, replay, cards);
}

/** @param {HTMLElement} section @param {Sweep} sweep */
function addSweep(section, { workload, advice, rows }) {
  element(".workload", section).textContent = workload;
  element(".advice", section).textContent = advice;
  const longest = Math.max(...rows.map(({ bar }) => bar)) || 1;
  for (const { cells, bar, best } of rows) {
    const row = add(element("tbody", section), "tr", "", best ? "best" : "");
    for (const text of cells) add(row, "td", text);
    // A run that went wrong has only its limit and its outcome.
    if (cells.length === 2) row.lastElementChild?.setAttribute("colspan", "4");
    const cell = add(row, "td");
    add(cell, "span", "", "bar").style.width = `calc((100% - 3.5em) * ${bar / longest})`;
    if (best) cell.append("best");
  }
}

/** @param {HTMLElement} section @param {string} name @param {Listing} listing */
function addListing(section, name, { file, text, mark }) {
  add(section, "h3", file, "name").id = name;
  const box = add(section, "pre");
  text.split(/^/m).forEach((line, i) => {
    const [code, comment] = line.split(/(\/\/.*)/s);
    add(add(box, i + 1 === mark ? "mark" : "span", code), "i", comment);
  });
}

/** @type {Data} */
const report = JSON.parse(element("#data").textContent ?? "");

addReplay(element("#batch"), report.batch);
if (report.footnote.claim) {
  const footnote = add(element("#batch"), "p", `${report.footnote.claim} `, "footnote");
  add(footnote, "code", report.footnote.command);
  element("#batch .remarks").after(footnote);
}
for (const mishap of report.mishaps) {
  const section = stamp(element("main"), "#mishap");
  section.id = mishapId(mishap.circumstance);
  element("h2", section).textContent = `When ${mishap.circumstance}`;
  element("#overload").before(section);
  addReplay(section, mishap);
}
if (report.overload) addReplay(element("#overload"), report.overload);
else element("#overload").remove();
addSweep(element("#sweep"), report.sweep);
for (const entry of Object.entries(report.listings)) addListing(element("#code"), ...entry);
for (const section of document.querySelectorAll("section")) {
  addLink(element("nav"), element("h2", section).textContent ?? "", section.id);
}
