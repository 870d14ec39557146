// One ask as a card. Its body is drawn once, from the whole record. What happens to the ask later
// changes only the card's foot, which keeps its height, and a card that has closed stays closed.

import { post } from "../api.js";
import { idOf, isQuestion, pathOf, readAsk } from "../asks.js";
import { fill, h } from "../dom.js";
import { stringify } from "../exact.js";
import { icon } from "../icons.js";
import { harnessOf } from "../live.js";
import { guard, steadily } from "../steady.js";
import { avatar } from "../widgets.js";
import { approvalAnswers, approvalBody, approvalGrounds, denyButton } from "./approval.js";
import { drawBackground } from "./background.js";
import { stateOf } from "./ending.js";
import { answerText, dismissButton, questionAnswers, questionBody } from "./question.js";
import { headlineOf, projectOf } from "./row.js";
import { requireSight } from "./sight.js";
import { timer, Watch } from "./watch.js";

// Far less than a card's height, so that no card can push another into a third one's place.
const MOST_GROWTH_PX = 64;
const GONE = { text: "No longer shared with you", tone: "plain", glyph: "lock" };
const SUPERSEDED = { text: "This has changed, and is shown anew", tone: "plain", glyph: "edit" };

export class Card {
  isOpen = true;
  #footer = h("footer");
  #grounds = h("div.grounds");
  #edit;
  #shown;

  /** Reads all that the card shows, so that nothing comes late and moves it. Null if it is gone. */
  static async read(listed, signal) {
    const ask = listed.truncated ? await readAsk(idOf(listed)) : listed;
    if (!ask) return null;
    // Followed from now, so that a change while the rest is read is not missed.
    const watch = new Watch(ask, signal);
    const drawBody = isQuestion(ask) ? questionBody : approvalBody;
    return new Card(ask, watch, await Promise.all([drawBackground(ask), drawBody(ask)]), signal);
  }

  /** `body` was drawn from `ask`, which `watch` may already have left behind. */
  constructor(ask, watch, body, signal) {
    this.watch = watch;
    watch.onChange = () => this.#draw();
    this.#edit = stringify(ask.updated_input ?? null);
    const label = `${isQuestion(ask) ? "Question" : "Approval"} from ${harnessOf(ask)}`;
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
    const [who, project] = [harnessOf(this.ask), projectOf(this.ask)];
    return h(
      "header",
      avatar(this.ask.harness_name),
      h(
        "div",
        h("strong.card-who", who),
        project && h("a.card-place", { href: `#/spaces/${this.ask.space_id}` }, project),
      ),
      timer(this.watch, signal),
    );
  }

  /** Reads the ask again whatever happens: a refusal usually means that it has moved on. */
  #send = async (route, answer) => {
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
  };

  #draw() {
    const { ask, gone, isAnswerable } = this.watch;
    const isAsShown = stringify(ask.updated_input ?? null) === this.#edit;
    this.isOpen &&= isAnswerable && isAsShown;
    const state = gone ? GONE : isAnswerable ? SUPERSEDED : stateOf(ask);
    const grounds = h("div", !isQuestion(ask) && approvalGrounds(ask));
    const shown = stringify([
      grounds.textContent,
      this.isOpen ? [ask.offers, ask.spans] : state.text,
    ]);
    const answers = () =>
      (isQuestion(ask) ? questionAnswers : approvalAnswers)(ask, this.#send, this.element);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const hadFocus = this.#footer.contains(document.activeElement);
    const change = () => {
      this.element.classList.toggle("answerable", this.isOpen);
      for (const part of this.element.querySelectorAll("fieldset")) part.disabled = !this.isOpen;
      fill(this.#grounds, [...grounds.children]);
      fill(this.#footer, this.isOpen ? answers() : this.#outcome(state, isAsShown));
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

  #outcome({ text, tone, glyph }, isAsShown) {
    const { ask, gone, isAnswerable } = this.watch;
    const detail = isQuestion(ask) ? answerText(ask) : !isAsShown && headlineOf(ask);
    const words = h("div", h("strong", text), detail && h("p", detail));
    const mayDeny = ask.may_deny && ask.state === "pending" && !gone && !isAnswerable;
    return h(
      "div.outcome",
      mayDeny && (isQuestion(ask) ? dismissButton(ask) : denyButton(ask, this.#send)),
      h("div.verdict", { class: tone, role: "status" }, icon(glyph), words),
    );
  }
}
