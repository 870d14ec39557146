// How long an ask has left, or how long ago it ended.

import { now } from "../api.js";
import { fill, h } from "../dom.js";
import { ago, countdown } from "../format.js";
import { icon } from "../icons.js";
import { on } from "../live.js";

const URGENT_MS = 120_000;

export const timeLeft = (ask) => Date.parse(ask.expires_at) - now();
export const isUrgent = (ask) => ask.state === "pending" && timeLeft(ask) < URGENT_MS;
export const soonestFirst = (a, b) => Date.parse(a.expires_at) - Date.parse(b.expires_at);

/** Shows the ask that `watch` holds at each tick. */
export function timer(watch, signal) {
  const element = h("span.timer", { role: "timer" });
  const draw = () => {
    const { ask } = watch;
    const isPending = ask.state === "pending";
    const text = isPending ? countdown(timeLeft(ask)) : ago(ask.resolved_at ?? ask.expires_at);
    element.classList.toggle("urgent", isUrgent(ask));
    if (element.textContent !== text) fill(element, isPending && icon("clock"), text);
  };
  draw();
  on("tick", draw, signal);
  return element;
}
