// Changes to a file, in red and green.

import { h } from "../dom.js";
import { passage } from "./passage.js";

const TONES = { "+": "added", "-": "removed", "@": "hunk" };

/** Runs of lines with one sign share an element, so a huge diff stays a small tree. */
function drawLines(text) {
  const runs = [];
  for (const line of text.split(/(?<=\n)/)) {
    const tone = TONES[line[0]];
    if (runs.length && runs.at(-1).tone === tone) runs.at(-1).text += line;
    else runs.push({ tone, text: line });
  }
  return h(
    "div",
    runs.map((run) => h("div.text", { class: run.tone }, run.text)),
  );
}

export const diff = (text) => h("div.code.diff", passage(text, drawLines));

/** Every line of both texts, with those that they share at the start and the end written once. */
export function compare(before, after) {
  const [old, fresh] = [before, after].map((text) => (text ? text.split("\n") : []));
  const most = Math.min(old.length, fresh.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === fresh[start]) start++;
  while (start + end < most && old.at(-1 - end) === fresh.at(-1 - end)) end++;
  const signed = (sign, lines) => lines.map((line) => `${sign} ${line}`);
  return [
    signed(" ", old.slice(0, start)),
    signed("-", old.slice(start, old.length - end)),
    signed("+", fresh.slice(start, fresh.length - end)),
    signed(" ", old.slice(old.length - end)),
  ]
    .flat()
    .join("\n");
}
