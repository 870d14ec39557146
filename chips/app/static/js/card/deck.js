// A column of cards, oldest first. New cards join at the end, and an answered one stays in its
// place, saying who answered, until it has been seen and no finger is on the screen.

import { idOf, myAsks, readAsk } from "../asks.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { on } from "../live.js";
import { button } from "../widgets.js";
import { Card } from "./card.js";
import { isPressing, steadily } from "./steady.js";

const AT_A_TIME = 20;
const SECONDS_SHOWN = { answeredHere: 2, answeredElsewhere: 12 };

export class Deck {
  #column = h("div.cards");
  #more = h("div.more");
  /** By the ask's id: `{card, leaving, secondsShown}`. `card` is absent while its ask is read. */
  #places = new Map();
  #room = AT_A_TIME;

  /** `onChange` is called when a card comes or goes. */
  constructor(signal, onChange) {
    Object.assign(this, { signal, onChange });
    this.element = h("div.deck", this.#column, this.#more);
    on("asks", () => this.deal(), signal);
    on("tick", () => this.#sweep(), signal);
    signal.addEventListener("abort", () => {
      for (const { leaving } of this.#places.values()) leaving.abort();
    });
  }

  get isEmpty() {
    return this.#places.size === 0;
  }

  async deal() {
    const waiting = myAsks().filter((ask) => !this.#places.has(idOf(ask)));
    const dealt = waiting.splice(0, Math.max(0, this.#room - this.#places.size));
    for (const ask of dealt) this.#places.set(idOf(ask), { leaving: new AbortController() });
    const showMore = () => {
      this.#room += AT_A_TIME;
      return this.deal();
    };
    const label = `${count(waiting.length, "more ask")} waiting`;

    const read = (ask) => (ask.truncated ? readAsk(idOf(ask)).catch(() => null) : ask);
    const whole = await Promise.all(dealt.map(read));
    if (this.signal.aborted) return;
    steadily(() => {
      for (const [index, ask] of dealt.entries()) this.#add(idOf(ask), whole[index]);
      fill(this.#more, waiting.length > 0 && button(label, showMore, { look: "wide" }));
      this.onChange();
    });
  }

  #add(id, ask) {
    const place = this.#places.get(id);
    if (ask?.state !== "pending") return this.#places.delete(id);
    place.card = new Card(ask, place.leaving.signal);
    place.secondsShown = 0;
    this.#column.append(place.card.element);
  }

  #sweep() {
    if (document.hidden || document.querySelector("dialog[open]")) return;
    const seen = [...this.#places].filter(([, place]) => {
      place.secondsShown = place.card && !place.card.isOpen ? place.secondsShown + 1 : 0;
      const needed = SECONDS_SHOWN[place.card?.answeredHere ? "answeredHere" : "answeredElsewhere"];
      return place.secondsShown >= needed;
    });
    if (!seen.length || isPressing()) return;
    steadily(() => {
      for (const [id, { card, leaving }] of seen) {
        card.element.remove();
        leaving.abort();
        this.#places.delete(id);
      }
      this.onChange();
    });
    this.deal();
  }
}
