// Follows one ask to its end, for whatever shows it, and counts down the time that it has left.

import { now } from "../api.js";
import { idOf, isMine, openAsks, readAsk } from "../asks.js";
import { fill, h } from "../dom.js";
import { ago, countdown } from "../format.js";
import { icon } from "../icons.js";
import { on } from "../live.js";

const URGENT_MS = 120_000;

export const timeLeft = (ask) => Date.parse(ask.expires_at) - now();
export const isUrgent = (ask) => ask.state === "pending" && timeLeft(ask) < URGENT_MS;
export const soonestFirst = (a, b) => Date.parse(a.expires_at) - Date.parse(b.expires_at);

export class Watch {
  /** Whether this person may no longer read the ask. */
  gone = false;
  onChange;
  #listed;

  /** `ask` is kept whole unless `mayBeAbridged`. */
  constructor(ask, signal, { mayBeAbridged } = {}) {
    Object.assign(this, { ask, mayBeAbridged });
    this.#listed = openAsks.get(idOf(ask));
    for (const topic of ["asks", "synced"]) on(topic, () => this.follow(), signal);
  }

  get isAnswerable() {
    return !this.gone && this.ask.state === "pending" && isMine(this.ask);
  }

  follow() {
    if (this.ask.state !== "pending" || this.gone) return;
    const listed = openAsks.get(idOf(this.ask));
    if (listed && listed === this.#listed) return;
    this.#listed = listed;
    if (listed && (this.mayBeAbridged || !listed.truncated)) this.#update(listed);
    else this.reread();
  }

  async reread() {
    try {
      const ask = await readAsk(idOf(this.ask));
      this.gone = !ask;
      if (ask?.state !== "pending") openAsks.delete(idOf(this.ask));
      this.#update(ask ?? this.ask);
    } catch (error) {
      if (error.status === undefined) throw error;
      // The link is down, and the ask is followed again when it is back.
      this.#listed = undefined;
    }
  }

  #update(ask) {
    // Reads can come back out of order, and no ask ever reopens.
    if (this.ask.state === "pending") this.ask = ask;
    this.onChange?.();
  }
}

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
