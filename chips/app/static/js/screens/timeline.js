// The log of a run or a space, as a story.

import { get } from "../api.js";
import { idOf, pathOf } from "../asks.js";
import { passage } from "../card/passage.js";
import { fill, h } from "../dom.js";
import { clock, compact, day, dollars, dotted, span, words } from "../format.js";
import { icon } from "../icons.js";
import { nameOf, session } from "../live.js";
import { button } from "../widgets.js";

const PAGE = 150;
const MOST = 1000;
const AT_THE_END_PX = 40;
const STEPS = { started: ["play"], done: ["check"], failed: ["alert", "bad"] };
const ANSWERS = {
  approved: ["check", "good", "Approved"],
  edited: ["edit", "good", "Edited and approved"],
  denied: ["close", "bad", "Denied"],
  expired: ["clock", "plain", "Nobody answered"],
};

function gist({ kind, input }) {
  const named = ["command", "file_path", "path", "url"].map((name) => input?.get?.(name));
  return named.find((value) => typeof value === "string") ?? kind;
}

const by = (event) => event.resolved_by_name ?? nameOf(event.actor.id);
const entry = (glyph, title, detail, tone) => ({ glyph, title, detail, tone });

function approvalEntry(event, related) {
  const answer = related.find(({ type }) => type === "approval.resolved");
  const outcome = related.find(({ type }) => type === "approval.executed")?.outcome;
  const title = h("code", gist(event.action));
  if (!answer) return entry("clock", title, "Waiting for an answer", "warn");
  const [glyph, tone, said] = ANSWERS[answer.decision];
  const byPolicy = answer.actor.kind === "system";
  const who = answer.decision !== "expired" && ` by ${byPolicy ? "policy" : by(answer)}`;
  const detail = dotted(said + (who || ""), outcome !== "executed" && outcome);
  return entry(glyph, title, detail, byPolicy && tone === "good" ? "plain" : tone);
}

const ENTRIES = {
  "approval.request": approvalEntry,
  "approval.routed": (e) => entry("hand", `${by(e)} handed an ask to ${nameOf(e.to)}`, e.reason),
  "question.ask": (e, related) =>
    related.length > 1
      ? entry("question", e.questions[0].prompt, "Question, closed")
      : entry("question", e.questions[0].prompt, "Waiting for an answer", "warn"),
  "run.started": (e) => entry("play", `${by(e)} started`, e.goal),
  "run.status": (e) => entry("runs", e.verb_phrase),
  "run.plan": (e) => entry("file", "Changed the plan", e.reason),
  "run.completed": (e) => entry("check", "Finished", e.summary, "good"),
  "run.failed": (e) => entry("alert", "Failed", e.error, "bad"),
  "run.pause": (e) => entry("pause", `${by(e)} paused the run`, e.reason, "warn"),
  "run.resume": (e) => entry("play", `${by(e)} resumed the run`, e.reason),
  "run.cancel": (e) => entry("stop", `${by(e)} stopped the run`, e.reason, "bad"),
  "step.log": (e) => {
    const [glyph, tone] = STEPS[e.status];
    const took = e.duration_ms >= 1000 && span(e.duration_ms);
    return entry(glyph, e.title ?? e.tool ?? e.step_id, dotted(e.error ?? e.summary, took), tone);
  },
  usage: (e, calls) => {
    const sum = (part) => calls.reduce((total, call) => total + Number(part(call) ?? 0), 0);
    const tokens = compact(sum((call) => call.input_tokens) + sum((call) => call.output_tokens));
    const cost = e.cost ? dollars(sum((call) => call.cost.usd)) : "unpriced";
    return entry("spend", e.model, dotted(`${tokens} tokens`, cost));
  },
  "artifact.create": (e) => entry("file", e.title, e.body),
  checkpoint: (e) => entry("check", e.label),
  handoff: (e) => entry("hand", `Handed off to ${e.to}`, e.context_summary),
};

const addsTo = (call, earlier) =>
  [call, earlier].every((each) => each?.type === "usage" && each.scope === "step") &&
  call.model === earlier.model &&
  call.run_id === earlier.run_id &&
  !call.cost === !earlier.cost;

/** For each event, those told as one with it: an ask's, a step's, or calls to a model in a row. */
function relate(events) {
  const subjects = new Map();
  let subject;
  return events.map((event, at) => {
    if (!addsTo(event, events[at - 1]))
      subject = idOf(event) ?? (event.type === "step.log" ? event.step_id : event.id);
    if (!subjects.has(subject)) subjects.set(subject, []);
    subjects.get(subject).push(event);
    return [event, subjects.get(subject)];
  });
}

/** Whether an earlier or later related event already tells this one's story. */
function isFoldedIn(event, related) {
  if (["step.log", "usage"].includes(event.type)) return related.at(-1) !== event;
  return (
    /^approval\.(resolved|executed|judged)$|^question\.answered$/.test(event.type) &&
    related[0] !== event
  );
}

/** A long event arrives abridged, and says so until it is read whole. */
function readRest(event, element, draw) {
  const read = async () => {
    const { events } = await get("/events", { since: event.seq - 1, limit: 1 });
    element.replaceChildren(...draw(events[0]).childNodes);
  };
  return event.truncated && button("Shortened. Show all", read, { look: "quiet" });
}

function drawMessage(event) {
  const mine = event.actor.id === session.me.participant_id;
  const mode = event.type === "run.steer" && words(event.mode ?? "steer");
  const element = h("li.message", { class: mine && "mine" });
  return fill(
    element,
    h("p.caption", dotted(mine ? "You" : by(event), mode, clock(event.ts))),
    h("div.bubble", passage(event.text), readRest(event, element, drawMessage)),
  );
}

function drawEntry(event, related, linkRuns) {
  const describe = ENTRIES[event.type] ?? (() => entry("more", words(event.type)));
  const { glyph, title, detail, tone } = describe(event, related);
  const id = idOf(event);
  const href = id ? `#${pathOf(id)}` : linkRuns && event.run_id && `#/runs/${event.run_id}`;
  const element = h("li.entry");
  return fill(
    element,
    h("span.entry-mark", { class: tone ?? "plain" }, icon(glyph)),
    h(
      "div.entry-text",
      h(href ? "a.entry-title" : "span.entry-title", { href }, title),
      detail && h("div.entry-detail", passage(detail)),
      !id && readRest(event, element, (whole) => drawEntry(whole, related, linkRuns)),
    ),
    h("time", clock(event.ts)),
  );
}

export const showLatest = () => window.scrollTo(0, document.body.scrollHeight);

export class Timeline {
  #events = [];
  #drawn = new Map();
  #last = PAGE;
  #list = h("ol.timeline");
  #earlier = h("div.earlier");
  element = h("div", this.#earlier, this.#list);

  /** `query` picks the events, as for GET /events. */
  constructor(query) {
    this.query = { ...query, brief: true };
  }

  get isEmpty() {
    return this.#events.length === 0;
  }

  async read() {
    const { events } = await get("/events", { ...this.query, last: this.#last, limit: MOST });
    this.#events = events;
    const more = () => {
      this.#last = Math.min(MOST, 3 * this.#last);
      return this.read();
    };
    const tooLong = h(
      "p.caption",
      "The last 1,000 events. ",
      h("code", "chips log"),
      " has them all.",
    );
    const offer = this.#last < MOST ? button("Show earlier", more, { look: "quiet" }) : tooLong;
    fill(this.#earlier, events.length >= this.#last && offer);
    this.#draw();
  }

  /** Entries that have not changed keep their elements, and so whatever was unfolded in them. */
  #draw() {
    const drawn = new Map();
    for (const [event, related] of relate(this.#events)) {
      if (isFoldedIn(event, related)) continue;
      const date = day(event.ts);
      if (!drawn.has(date)) drawn.set(date, h("li.date", date));
      const key = `${event.seq} ${related.length}`;
      const speaks = event.type === "message.post" || event.type === "run.steer";
      const draw = () =>
        speaks ? drawMessage(event) : drawEntry(event, related, !this.query.run_id);
      drawn.set(key, this.#drawn.get(key) ?? draw());
    }
    this.#drawn = drawn;
    const unseenBelow = document.body.scrollHeight - window.innerHeight - window.scrollY;
    fill(this.#list, [...drawn.values()]);
    if (this.element.isConnected && window.scrollY > 0 && unseenBelow < AT_THE_END_PX) showLatest();
  }
}
