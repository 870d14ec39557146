// Follows one ask to its end, for whatever shows it.

import { idOf, isMine, openAsks, readAsk } from "../asks.js";
import { on } from "../live.js";

export class Watch {
  /** Whether this person may no longer read the ask. */
  gone = false;
  #listed;

  /** `ask` is kept whole unless `mayBeAbridged`. */
  constructor(ask, signal, onChange, { mayBeAbridged } = {}) {
    Object.assign(this, { ask, onChange, mayBeAbridged });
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
    this.onChange();
  }
}
