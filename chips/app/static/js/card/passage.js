// Long text, shown from both ends. Whatever is left out is counted on the button that shows it.

import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { steadily } from "../steady.js";

const HEAD = { characters: 700, lines: 14 };
const TAIL = { characters: 300, lines: 5 };
const MOST_CHARACTERS_IN_PLACE = 20_000;
const CHUNK_CHARACTERS = 8000;

const isLowSurrogate = (text, at) => (text.charCodeAt(at) & 0xfc00) === 0xdc00;
const whole = (text, at) => (isLowSurrogate(text, at) ? at + 1 : at);

/** Where to cut so as to keep at most `limit` from `start`: after a line, if there is one. */
function cutAfter(text, start, { characters, lines = Number.POSITIVE_INFINITY }) {
  const piece = text.slice(start, start + characters);
  const kept = piece.split("\n");
  if (kept.length > lines) return start + kept.slice(0, lines).join("\n").length + 1;
  if (piece.length < characters) return text.length;
  const lineEnd = piece.lastIndexOf("\n") + 1;
  return whole(text, start + (lineEnd > characters / 2 ? lineEnd : characters));
}

function tailStart(text) {
  const lines = text.slice(-TAIL.characters).split("\n").slice(-TAIL.lines);
  return whole(text, text.length - lines.join("\n").length);
}

/**
 * A huge text scrolls in a box of its own, which keeps the answers near and still. Its off-screen
 * chunks are not laid out, which lets a phone open megabytes.
 */
function drawWhole(text, draw) {
  if (text.length < MOST_CHARACTERS_IN_PLACE) return draw(text);
  const drawn = [];
  for (let start = 0, end; start < text.length; start = end) {
    end = cutAfter(text, start, { characters: CHUNK_CHARACTERS });
    const chunk = draw(text.slice(start, end));
    chunk.classList.add("chunk");
    drawn.push(chunk);
  }
  const label = `Scroll for all ${count(text.length, "character")}`;
  const scroller = h("div.scroller", { tabindex: 0, role: "group", "aria-label": label }, drawn);
  return [scroller, h("p.scroller-note", label)];
}

/** `draw` turns a piece of the text into an element. */
export function passage(text, draw = (piece) => h("div.text", piece)) {
  const [head, tail] = [cutAfter(text, 0, HEAD), tailStart(text)];
  const middle = text.slice(head, tail);
  if (middle.length < 200 && middle.split("\n").length < 6) return h("div", draw(text));
  const element = h("div");
  const reveal = () => steadily(() => fill(element, drawWhole(text, draw)));
  const label = `Show ${count(middle.length, "hidden character")}`;
  const gap = h("button.gap", { type: "button", onclick: reveal }, label);
  element.append(draw(text.slice(0, head)), gap, draw(text.slice(tail)));
  return element;
}

/** A fold that draws its content when first opened. */
export function fold(title, draw) {
  const onclick = (event) => {
    event.preventDefault();
    steadily(() => {
      if (details.childElementCount === 1) details.append(draw());
      details.open = !details.open;
    });
  };
  const details = h("details.fold", h("summary", { onclick }, title));
  return details;
}
