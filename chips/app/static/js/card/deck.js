// The asks that wait for this person, as cards or as rows. One in view never moves by itself: new
// ones join below it, and a closed one leaves only when nothing in view below it may be aimed at.

import { idOf, myAsks } from "../asks.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { on } from "../live.js";
import { holdTaps, isInView, isPressing, isScrolling, steadily } from "../steady.js";
import { button } from "../widgets.js";
import { Card } from "./card.js";

const SECONDS_SHOWN = { answeredHere: 3, answeredElsewhere: 12 };
// For a card that comes up in the place of one that has left.
const SUCCESSOR_HOLD_MS = 1500;

/** A layout. `read` gives an item, `{element, watch, isOpen, answeredHere}`, or null. */
export const CARDS = {
  atATime: 20,
  order: (asks) => asks,
  read: Card.read,
  place: (column, card) => column.append(card.element),
};

const edges = ({ item }) => item.element.getBoundingClientRect();
const isStale = ({ item, secondsClosed }) =>
  secondsClosed >= SECONDS_SHOWN[item.answeredHere ? "answeredHere" : "answeredElsewhere"];

/** Leaves the keyboard where the element was, but on nothing that a key could answer. */
function keepKeyboardPlace(element) {
  if (!element.contains(document.activeElement)) return;
  const bookmark = h("span.bookmark", { tabindex: -1 });
  element.after(bookmark);
  bookmark.focus({ preventScroll: true });
}

export class Deck {
  #column = h("div.cards");
  #more = h("div.more.form");
  /** Each is `{id, leaving, item, secondsClosed}`. `item` is absent while its ask is read. */
  #places = new Set();
  #unread = new Set();
  #batches = 1;

  /** `chooseLayout` is asked whenever the deck is empty. `onChange` follows each coming or going. */
  constructor(signal, chooseLayout, onChange) {
    Object.assign(this, { signal, chooseLayout, onChange });
    this.element = h("div.deck", this.#column, this.#more);
    on("asks", () => this.deal(), signal);
    on("tick", () => this.#sweep(), signal);
    signal.addEventListener("abort", () => this.#drop(this.#places));
  }

  get isEmpty() {
    return this.#places.size === 0 && myAsks().length === 0;
  }

  get #drawn() {
    return [...this.#places].filter((place) => place.item);
  }

  isInView(ask) {
    return this.#drawn.some(({ id, item }) => id === idOf(ask) && isInView(item.element));
  }

  dealAfresh() {
    this.#drop(this.#places);
    return this.deal();
  }

  async deal() {
    if (this.signal.aborted) return;
    if (!this.#places.size) {
      this.layout = this.chooseLayout();
      fill(this.#column);
    }
    const { order, read, place: put } = this.layout;
    const asks = order(this.#undealt()).slice(0, this.#room());
    const dealt = asks.map((ask) => ({ id: idOf(ask), leaving: new AbortController() }));
    for (const place of dealt) this.#places.add(place);
    const reads = await Promise.allSettled(
      asks.map((ask, at) => read(ask, dealt[at].leaving.signal)),
    );
    if (this.signal.aborted) return;
    steadily(() => {
      for (const [at, place] of dealt.entries()) {
        const { value: item, reason: failure } = reads[at];
        if (failure && failure.status === undefined) reportError(failure);
        this.#unread[failure ? "add" : "delete"](place.id);
        if (item?.isOpen && this.#places.has(place)) {
          put(this.#column, Object.assign(place, { item, secondsClosed: 0 }).item);
        } else this.#drop([place]);
      }
      this.#drawMore();
      this.onChange();
    });
  }

  #room() {
    const taken = [...this.#places].filter(({ item }) => item?.isOpen ?? true).length;
    return Math.max(0, this.#batches * this.layout.atATime - taken);
  }

  /** An ask that changes, or is handed back, gets a new place: its old one stays closed. */
  #undealt() {
    const isOutdated = ({ item }) => item && !item.isOpen && item.watch.isAnswerable;
    const dealt = new Set(
      [...this.#places].filter((each) => !isOutdated(each)).map(({ id }) => id),
    );
    return myAsks().filter((ask) => !dealt.has(idOf(ask)));
  }

  #drawMore() {
    const undealt = this.#undealt();
    const unread = undealt.filter((ask) => this.#unread.has(idOf(ask))).length;
    const rest = undealt.length - unread;
    const showMore = () => {
      this.#batches++;
      return this.deal();
    };
    const problem = `${count(unread, "waiting ask")} did not load. Trying again…`;
    fill(
      this.#more,
      unread > 0 && h("p.problem", { role: "alert" }, problem),
      rest > 0 && button(`${count(rest, "more ask")} waiting`, showMore, { look: "wide" }),
    );
  }

  #drop(places) {
    for (const place of [...places]) {
      if (place.item) keepKeyboardPlace(place.item.element);
      place.item?.element.remove();
      place.leaving.abort();
      this.#places.delete(place);
    }
  }

  #sweep() {
    if (document.hidden || document.querySelector("dialog[open]")) return;
    if (this.#room() && this.#undealt().length) this.deal();
    for (const place of this.#drawn) if (!place.item.isOpen) place.secondsClosed++;
    const inView = this.#drawn.filter(({ item }) => isInView(item.element));
    const aimable = inView.filter((place) => !isStale(place));
    const floor = Math.max(...aimable.map((place) => edges(place).top));
    const leaving = this.#drawn.filter((place) => isStale(place) && edges(place).top > floor);
    if (!leaving.length || isPressing() || isScrolling()) return;
    steadily(() => {
      this.#drop(leaving);
      this.onChange();
      // The next one comes into view from its top, never from its buttons.
      const cut =
        inView.length && !aimable.length && this.#drawn.find((each) => edges(each).top < 0);
      if (cut) cut.item.element.scrollIntoView({ block: "start" });
      for (const place of this.#drawn.filter((each) => !aimable.includes(each))) {
        holdTaps(place.item.element, SUCCESSOR_HOLD_MS);
      }
    });
  }
}
