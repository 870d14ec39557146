// One ask as a card. Its body is drawn once, from the whole record. What happens to the ask later
// changes only the card's foot, which keeps its height, and a card that has closed stays closed.

import { post } from "../api.js";
import { idOf, isQuestion, pathOf, readAsk } from "../asks.js";
import { fill, h } from "../dom.js";
import { stringify } from "../exact.js";
import { icon } from "../icons.js";
import { guard, steadily } from "../steady.js";
import { avatar } from "../widgets.js";
import { approvalAnswers, approvalBody, approvalGrounds } from "./approval.js";
import { answerText, questionAnswers, questionBody } from "./question.js";
import { requireSight } from "./sight.js";
import { timer } from "./timer.js";
import { verdictOf } from "./verdict.js";
import { Watch } from "./watch.js";

// Far less than a card's height, so that no card can push another into a third one's place.
const MOST_GROWTH_PX = 64;
const GONE = { text: "No longer shared with you", tone: "plain", glyph: "lock" };
const SUPERSEDED = { text: "This has changed, and is shown anew", tone: "plain", glyph: "edit" };

export class Card {
  isOpen = true;
  #footer = h("footer");
  #grounds = h("div.grounds");
  #shown;

  /** Reads all that the card shows, so that nothing comes late and moves it. Null if it is gone. */
  static async read(listed, signal) {
    const ask = listed.truncated ? await readAsk(idOf(listed)) : listed;
    return ask && new Card(ask, await (isQuestion(ask) ? questionBody : approvalBody)(ask), signal);
  }

  constructor(ask, body, signal) {
    this.watch = new Watch(ask, signal, () => this.#draw());
    const label = `${isQuestion(ask) ? "Question" : "Approval"} from ${ask.harness_name}`;
    this.element = h(
      "article.card",
      { tabindex: -1, "aria-label": label },
      this.#header(signal),
      h("div.card-body", body, this.#grounds),
      this.#footer,
    );
    this.#draw();
    guard(this.element);
    requireSight(this.element, this.element.querySelector(".action"), signal);
    this.watch.follow();
  }

  get ask() {
    return this.watch.ask;
  }

  #header(signal) {
    const { harness_name, space_title, space_id, goal, run_id } = this.ask;
    const project = space_title && space_title !== harness_name && space_title;
    const place = [project && h("strong", project), project && goal && " · ", goal];
    const href = run_id ? `#/runs/${run_id}` : `#/spaces/${space_id}`;
    return h(
      "header",
      avatar(harness_name),
      h("strong.card-who", harness_name),
      timer(this.watch, signal),
      (project || goal) && h("a.card-place", { href }, place),
    );
  }

  /** Reads the ask again whatever happens: a refusal usually means that it has moved on. */
  async #send(route, answer) {
    try {
      await post(`${pathOf(idOf(this.ask))}/${route}`, answer);
    } catch (error) {
      this.watch.reread();
      throw error;
    }
    this.answeredHere = true;
    navigator.vibrate?.(10);
    await this.watch.reread();
    this.onAnswer?.();
  }

  #answers() {
    const send = (route, answer) => this.#send(route, answer);
    return (isQuestion(this.ask) ? questionAnswers : approvalAnswers)(this.ask, send, this.element);
  }

  #draw() {
    const { gone, isAnswerable } = this.watch;
    this.isOpen &&= isAnswerable;
    const verdict = gone ? GONE : isAnswerable ? SUPERSEDED : verdictOf(this.ask);
    const grounds = h("div", !isQuestion(this.ask) && approvalGrounds(this.ask));
    const shown = stringify([grounds.textContent, this.isOpen ? this.ask.rules : verdict.text]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const hadFocus = this.#footer.contains(document.activeElement);
    const change = () => {
      this.element.classList.toggle("answerable", this.isOpen);
      for (const part of this.element.querySelectorAll("fieldset")) part.disabled = !this.isOpen;
      fill(this.#grounds, [...grounds.children]);
      fill(this.#footer, this.isOpen ? this.#answers() : this.#verdict(verdict));
    };
    if (!this.element.isConnected) return change();
    const [footer, above] = [this.#footer, this.#grounds].map(
      (part) => part.getBoundingClientRect().height,
    );
    this.#footer.style.height = `${footer}px`;
    this.#grounds.style.minHeight = `${above}px`;
    this.#grounds.style.maxHeight ||= `${above + MOST_GROWTH_PX}px`;
    steadily(change);
    if (hadFocus) this.element.focus({ preventScroll: true });
  }

  #verdict({ text, tone, glyph }) {
    const byHand = ["person", "harness"].includes(this.ask.decided_by);
    const detail = isQuestion(this.ask) ? answerText(this.ask) : byHand && this.ask.reason;
    return h(
      "div.verdict",
      { class: tone, role: "status" },
      icon(glyph),
      h("div", h("strong", text), detail && h("p", detail)),
    );
  }
}
