// Finds and makes elements. Text always goes in as text, never as HTML.
/* exported addLink, stamp */
"use strict";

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

/** @param {ParentNode} parent @param {string} text @param {string} id */
function addLink(parent, text, id, className = "") {
  const link = add(parent, "a", "", className);
  link.setAttribute("href", `#${id}`);
  // A long name breaks after its slash.
  for (const part of text.split(/(?<=\/)/)) link.append(part, document.createElement("wbr"));
}

/** Adds a copy of a template. @param {ParentNode} parent @param {string} id */
function stamp(parent, id) {
  const template = /** @type {HTMLTemplateElement} */ (element(id));
  parent.append(template.content.cloneNode(true));
  return /** @type {HTMLElement} */ (parent.lastElementChild);
}
