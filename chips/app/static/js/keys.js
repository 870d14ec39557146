// The keyboard. A key answers only the card that the person moved to, never one that just arrived.

import { h } from "./dom.js";
import { sheet } from "./forms.js";
import { TABS } from "./frame.js";

const SHORTCUTS = [
  ["J", "Next card or row"],
  ["K", "Previous card or row"],
  ["A", "Approve the chosen card"],
  ["D", "Deny it, with a reason"],
  ["E", "Edit it, then approve"],
  ["R", "Approve it and remember"],
  ["H", "Hand it on"],
  ["V", "Reveal its secrets"],
  ["/", "Search, or write a message"],
  ...TABS.map(({ key, title }) => [`G ${key.toUpperCase()}`, `Go to ${title}`]),
];

let afterG = false;

function showShortcuts() {
  const line = ([keys, meaning]) => [
    h(
      "dt",
      keys.split(" ").map((key) => h("kbd", key)),
    ),
    h("dd", meaning),
  ];
  sheet("Keyboard", h("dl.shortcuts", SHORTCUTS.map(line)));
}

/** Goes on from wherever the keyboard is, which may be the place of a card that has left. */
function move(step) {
  const stops = [...document.querySelectorAll("main :is(.card, a.row, button.row)")];
  const here = document.activeElement;
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = stops.filter(
    (stop) => !stop.contains(here) && here.compareDocumentPosition(stop) & side,
  );
  const next = ahead.at(step > 0 ? 0 : -1);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.offsetHeight > window.innerHeight / 2 ? "start" : "nearest" });
}

function search() {
  const input = document.querySelector("main :is([type=search], .composer textarea)");
  if (input) input.focus();
  else location.hash = "#/history";
}

function answerFor({ key, repeat }) {
  const card = document.activeElement.closest(".card");
  const control = card?.querySelector(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  return control && !repeat ? () => control.click() : null;
}

function actionFor(event) {
  const { key } = event;
  if (document.querySelector("dialog[open]")) return answerFor(event);
  const tab = afterG && TABS.find((each) => each.key === key);
  afterG = key === "g";
  if (tab) return () => location.assign(`#/${tab.path}`);
  if (key === "j" || key === "k") return () => move(key === "j" ? 1 : -1);
  if (key === "/") return search;
  return key === "?" ? showShortcuts : answerFor(event);
}

export function listenToKeys() {
  document.addEventListener("keydown", (event) => {
    const typing = event.target.closest("input, textarea, select");
    const modified = event.metaKey || event.ctrlKey || event.altKey;
    if (typing || modified) return;
    const action = actionFor(event);
    if (action) event.preventDefault();
    action?.();
  });
}
