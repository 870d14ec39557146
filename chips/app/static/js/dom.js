// Builds elements. Every string becomes a text node with its hidden characters shown, so no screen
// has to remember that an agent's text is untrusted.

import { escapeOf, splitAtHidden, splitAtMasks, visible } from "./visible.js";

const MOST_MARKS = 200;

const hiddenMark = (character) => h("mark", { title: "A hidden character" }, escapeOf(character));

function maskMark(mask) {
  const [kind, tag] = mask.slice(1, -1).split(":");
  return h("span.mask", { title: "A secret, masked" }, `${kind} ·${tag.slice(-4)}`);
}

/** Draws the pieces at odd places with `mark`, unless there are too many to be worth elements. */
function marked(text, split, mark, between) {
  const pieces = split(text);
  if (pieces.length > 2 * MOST_MARKS) return [visible(text)];
  return pieces.flatMap((piece, index) => (index % 2 ? mark(piece) : between(piece)));
}

const textNodes = (text) =>
  marked(text, splitAtHidden, hiddenMark, (piece) => marked(piece, splitAtMasks, maskMark, String));

const nodes = (children) =>
  children
    .flat(Number.POSITIVE_INFINITY)
    .filter((child) => child || child === 0)
    .flatMap((child) => (child instanceof Node ? child : textNodes(String(child))));

export function fill(parent, ...children) {
  parent.replaceChildren();
  return append(parent, children);
}

export function append(parent, ...children) {
  for (const node of nodes(children)) parent.append(node);
  return parent;
}

function configure(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name === "class") element.classList.add(...value.split(" "));
    else if (name === "value") element.value = value;
    else element.setAttribute(name, value === true ? "" : visible(String(value)));
  }
  return element;
}

/** `h("a.row", {href}, "text", child)`. The attributes are optional; empty children are dropped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  return configure(append(element, rest), attributes);
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return configure(append(element, children), attributes);
}
