// Many asks at a glance: a row for each, by project and run, and a notice of one about to expire.
// Both only open the card: nothing is answered from a summary.

import { idOf, isQuestion, myAsks } from "../asks.js";
import { fill, h } from "../dom.js";
import { countdown } from "../format.js";
import { sheet } from "../forms.js";
import { harnessOf, on } from "../live.js";
import { guard, isPressing, visibleBottom } from "../steady.js";
import { button, list, tile } from "../widgets.js";
import { Card } from "./card.js";
import { stateOf } from "./ending.js";
import { headlineOf, projectOf } from "./row.js";
import { isUrgent, soonestFirst, timeLeft, timer, Watch } from "./watch.js";

const VERDICT_SHOWN_MS = 600;

const groupOf = (ask) => ask.run_id ?? `${ask.space_id} ${ask.harness_id} ${projectOf(ask)}`;

async function openCard(ask, onAnswer) {
  const closed = new AbortController();
  const card = await Card.read(ask, closed.signal);
  if (!card) throw new Error("This is no longer shared with you.");
  const dialog = sheet(isQuestion(ask) ? "Question" : "Approval", card.element);
  dialog.addEventListener("close", () => closed.abort());
  card.element.focus({ preventScroll: true });
  card.onAnswer = () => {
    onAnswer?.();
    setTimeout(() => dialog.close(), VERDICT_SHOWN_MS);
  };
}

class Row {
  isOpen = true;
  #content = h("span.row-text");

  constructor(ask, signal) {
    this.watch = new Watch(ask, signal, { mayBeAbridged: true });
    this.watch.onChange = () => this.#draw();
    const answered = () => {
      this.answeredHere = true;
    };
    const content = [this.#content, timer(this.watch, signal)];
    this.element = button(content, () => openCard(this.watch.ask, answered), { look: "row" });
    this.#draw();
  }

  #draw() {
    const { ask, isAnswerable } = this.watch;
    this.isOpen &&= isAnswerable;
    this.element.classList.toggle("answerable", this.isOpen);
    const { text, tone, glyph } = stateOf(ask);
    const mark = !this.isOpen && h("span", { role: "img", "aria-label": text }, tile(glyph, tone));
    fill(this.#content, mark, h("span.row-title", headlineOf(ask)));
  }
}

/** Joins its run's group if that moves no row in view, and else starts a group at the end. */
function placeRow(column, { element, watch: { ask } }) {
  const groups = [...column.querySelectorAll(".group")];
  const takesRow = (group) =>
    group.dataset.of === groupOf(ask) &&
    (group === groups.at(-1) || group.getBoundingClientRect().bottom > visibleBottom());
  const group = groups.find(takesRow);
  if (group) return group.lastChild.append(element);
  const [first, ...rest] = [projectOf(ask), ask.goal, harnessOf(ask)].filter(Boolean);
  const title = h(
    "h2.card-place",
    h("strong", first),
    rest.map((each) => ` · ${each}`),
  );
  column.append(h("section.group", { "data-of": groupOf(ask) }, title, list(element)));
}

/** The deck's compact layout. The run whose ask expires first comes first. */
export const ROWS = {
  atATime: 200,
  order(asks) {
    const sorted = asks.toSorted(soonestFirst);
    const groups = [...new Set(sorted.map(groupOf))];
    return sorted.sort((a, b) => groups.indexOf(groupOf(a)) - groups.indexOf(groupOf(b)));
  },
  read: (ask, signal) => new Row(ask, signal),
  place: placeRow,
};

/** Floats over the deck while an ask that is out of view is about to expire. */
export function expiryNotice(deck, signal) {
  const [element, left] = [h("div.expiring"), h("strong")];
  let shownId;
  const draw = () => {
    const urgent = myAsks().filter((ask) => isUrgent(ask) && !deck.isInView(ask));
    const [ask] = urgent.sort(soonestFirst);
    const id = ask && idOf(ask);
    if (id !== shownId && isPressing()) return;
    if (ask) fill(left, `Expires in ${countdown(timeLeft(ask))}`);
    if (id === shownId) return;
    shownId = id;
    const notice = () => button([left, h("span.row-title", headlineOf(ask))], () => openCard(ask));
    fill(element, ask && guard(h("div.guarded", notice())));
  };
  on("tick", draw, signal);
  return element;
}
