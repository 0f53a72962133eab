// The buttons and the slider that move a replay's cards through time.
/* global element */
/* exported addControls */
"use strict";

/** @param {HTMLElement} view @param {Replay} replay @param {Show[]} cards */
function addControls(view, { times, positions, opening }, cards) {
  const slider = /** @type {HTMLInputElement} */ (element("input", view));
  const button = element(".play", view);
  const last = times.length - 1;
  let now = -1;
  let timer = 0;
  let moved = false;

  const show = (/** @type {number} */ moment) => {
    if (moment === now) return;
    now = moment;
    element(".time", view).textContent = `${times[now]} of ${times[last]}`;
    slider.setAttribute("aria-valuetext", times[now]);
    for (const showCard of cards) showCard(now);
  };
  const followSlider = () => show(positions.findLastIndex((at) => at <= slider.valueAsNumber));
  const go = (/** @type {number} */ moment) => {
    show(Math.max(0, Math.min(moment, last)));
    slider.valueAsNumber = positions[now];
  };
  const pause = () => {
    window.clearInterval(timer);
    timer = 0;
    moved = true;
    button.textContent = "Play";
  };
  // A whole run plays in twelve seconds. It starts from 0 unless the reader has chosen a moment.
  const play = () => {
    if (!moved || now === last) go(0);
    timer = window.setInterval(() => {
      slider.valueAsNumber += Number(slider.max) / 120;
      followSlider();
      if (now === last) pause();
    }, 100);
    button.textContent = "Pause";
  };
  const move = (/** @type {number} */ steps) => {
    pause();
    go(now + steps);
  };

  slider.addEventListener("input", pause);
  slider.addEventListener("input", followSlider);
  slider.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (steps === undefined || event.altKey) return;
    event.preventDefault();
    move(steps);
  });
  element(".back", view).addEventListener("click", () => move(-1));
  element(".step", view).addEventListener("click", () => move(1));
  button.addEventListener("click", () => (timer === 0 ? play() : pause()));
  go(opening);
}
