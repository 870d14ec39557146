// One ask as a card. Its body is drawn once, from the whole record. An answer changes only
// its footer, which keeps its height.

import { now, post } from "../api.js";
import { idOf, isMine, isQuestion, openAsks, pathOf, readAsk } from "../asks.js";
import { fill, h } from "../dom.js";
import { stringify } from "../exact.js";
import { ago, countdown } from "../format.js";
import { icon } from "../icons.js";
import { on } from "../live.js";
import { avatar } from "../widgets.js";
import { approvalAnswers, approvalBody, approvalGrounds } from "./approval.js";
import { answerText, questionParts } from "./question.js";
import { guard, steadily } from "./steady.js";
import { verdictOf } from "./verdict.js";

const URGENT_MS = 60_000;

export class Card {
  #footer = h("footer");
  #timer = h("span.timer", { role: "timer" });
  #grounds = h("div.grounds");
  #answers;
  #shown;

  constructor(ask, signal) {
    if (ask.truncated) throw new TypeError("A card needs the whole ask.");
    this.ask = ask;
    const send = (route, answer) => this.#send(route, answer);
    const { body, answers } = isQuestion(ask)
      ? questionParts(ask, send)
      : { body: approvalBody(ask), answers: () => approvalAnswers(this.ask, send) };
    this.#answers = answers;
    const label = `${isQuestion(ask) ? "Question" : "Approval"} from ${ask.harness_name}`;
    this.element = h(
      "article.card",
      { tabindex: -1, "aria-label": label },
      this.#header(),
      h("div.card-body", body, this.#grounds),
      this.#footer,
    );
    guard(this.element);
    this.#draw();
    on("tick", () => this.#tick(), signal);
    for (const topic of ["asks", "synced"]) on(topic, () => this.#follow(), signal);
  }

  get isOpen() {
    return !this.gone && this.ask.state === "pending" && isMine(this.ask);
  }

  #header() {
    const { harness_name, space_title, space_id, goal, run_id } = this.ask;
    const project = space_title && space_title !== harness_name && space_title;
    const place = [project && h("strong", project), project && goal && " · ", goal];
    const href = run_id ? `#/runs/${run_id}` : `#/spaces/${space_id}`;
    return h(
      "header",
      avatar(harness_name),
      h("strong.card-who", harness_name),
      this.#timer,
      (project || goal) && h("a.card-place", { href }, place),
    );
  }

  /** Reads the ask again whatever happens: a refusal usually means that it has moved on. */
  async #send(route, answer) {
    try {
      await post(`${pathOf(idOf(this.ask))}/${route}`, answer);
      this.answeredHere = true;
      navigator.vibrate?.(10);
    } catch (error) {
      this.#reread();
      throw error;
    }
    await this.#reread();
  }

  #follow() {
    if (this.ask.state !== "pending" || this.gone) return;
    const listed = openAsks.get(idOf(this.ask));
    if (!listed || listed.truncated) return this.#reread();
    this.#update(listed);
  }

  async #reread() {
    // Failing here means that the link is down, and the card follows again when it is back.
    const ask = await readAsk(idOf(this.ask)).catch(() => this.ask);
    this.gone = !ask;
    this.#update(ask ?? this.ask);
  }

  #update(ask) {
    // Reads can come back out of order, and no ask ever reopens.
    if (this.ask.state === "pending") this.ask = ask;
    this.#draw();
  }

  #draw() {
    const verdict = this.gone
      ? { text: "No longer shared with you", tone: "plain", glyph: "lock" }
      : verdictOf(this.ask);
    const shown = this.isOpen
      ? stringify([this.ask.why, this.ask.rules, this.ask.fallback])
      : verdict.text;
    this.#tick();
    if (shown === this.#shown) return;
    this.#shown = shown;
    const hadFocus = this.#footer.contains(document.activeElement);
    const change = () => {
      this.element.classList.toggle("closed", !this.isOpen);
      for (const part of this.element.querySelectorAll("fieldset")) part.disabled = !this.isOpen;
      if (!isQuestion(this.ask)) fill(this.#grounds, approvalGrounds(this.ask));
      fill(this.#footer, this.isOpen ? this.#answers() : this.#verdict(verdict));
    };
    if (!this.element.isConnected) return change();
    this.#footer.style.minHeight = `${this.#footer.offsetHeight}px`;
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

  #tick() {
    const { state, expires_at, resolved_at } = this.ask;
    const left = Date.parse(expires_at) - now();
    const text = state === "pending" ? countdown(left) : ago(resolved_at ?? expires_at);
    this.#timer.classList.toggle("urgent", state === "pending" && left < URGENT_MS);
    if (this.#timer.textContent !== text)
      fill(this.#timer, state === "pending" && icon("clock"), text);
  }
}
