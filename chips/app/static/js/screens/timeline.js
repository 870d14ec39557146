// What happened in a run or a space, a row for each thing, reaching back as far as the person likes.

import { get } from "../api.js";
import { pathOf } from "../asks.js";
import { lookOfRow } from "../card/ending.js";
import { passage } from "../card/passage.js";
import { fill, h } from "../dom.js";
import { clock, day, dotted, words } from "../format.js";
import { icon } from "../icons.js";
import { nameOf, session } from "../live.js";
import { button } from "../widgets.js";

const PAGE = { least: 100, most: 1000 };
const AT_THE_END_PX = 40;
const CALLS = ["approval.request", "step.log", "step.unapproved"];

/** A long text arrives shortened, and says so until it is read whole. */
function detailOf({ detail, truncated, ask_id, seq }) {
  const readWhole = async () => {
    const [event] = (await get("/events", { since: seq - 1, limit: 1 })).events;
    fill(element, passage(event.text ?? event.summary ?? event.error ?? event.goal ?? detail));
  };
  const more = truncated && !ask_id && button("Shortened. Show all", readWhole, { look: "quiet" });
  const element = h("div", passage(detail), more);
  return element;
}

/** Whether the agent got it. Only a steer is for the agent. */
function fateOf({ type, delivered }, runIsOpen) {
  if (type !== "run.steer") return null;
  if (delivered) return "The agent has it";
  return runIsOpen ? "Not yet with the agent" : h("span.failure", "Never reached the agent");
}

function drawMessage(row, runIsOpen) {
  const mine = row.by === session.me.participant_id;
  const isNote = runIsOpen !== undefined && row.type === "message.post" && row.by.startsWith("usr");
  const kind = isNote ? "Note, for people only" : row.mode && words(row.mode);
  const fate = fateOf(row, runIsOpen);
  return h(
    "li.message",
    { class: mine && "mine" },
    h("p.caption", dotted(mine ? "You" : nameOf(row.by), kind, clock(row.ts))),
    h("div.bubble", detailOf(row)),
    fate && h("p.caption", fate),
  );
}

const titleOf = ({ type, verb, subject }) => [
  verb,
  subject && [" ", CALLS.includes(type) ? h("code", subject) : subject],
];

/** Most calls are allowed on the spot, so only the others say how they were settled. */
function howItWent({ ask_id, ending, by }) {
  if (ending) return ending.code !== "allowed" && ending.words;
  return ask_id ? "Waiting for an answer" : by.startsWith("usr") && `by ${nameOf(by)}`;
}

export function drawEntry(row) {
  const [glyph, tone] = lookOfRow(row);
  const href = row.href ?? (row.ask_id && `#${pathOf(row.ask_id)}`);
  return h(
    "li.entry",
    h("span.entry-mark", { class: tone }, icon(glyph)),
    h(
      "div.entry-text",
      h(href ? "a.entry-title" : "span.entry-title", { href }, titleOf(row)),
      h(
        "div.entry-detail",
        row.failed && h("span.failure", "Failed. "),
        howItWent(row),
        row.detail && detailOf(row),
      ),
    ),
    h("time", clock(row.ts)),
  );
}

export const showLatest = () => window.scrollTo(0, document.body.scrollHeight);

export class Timeline {
  /** Set for a run's timeline. */
  runIsOpen;
  #rows = [];
  #cursor = null;
  #drawn = new Map();
  #list = h("ol.timeline");
  #earlier = h("div.earlier");
  element = h("div", this.#earlier, this.#list);

  /**
   * `readPage({before, limit})` gives `{rows, next_cursor}`, oldest first. `memory.oldest` is how
   * far back the person went, and outlasts the screen.
   */
  constructor(readPage, memory) {
    Object.assign(this, { readPage, memory });
  }

  get isEmpty() {
    return this.#rows.length === 0;
  }

  forget() {
    [this.#rows, this.memory.oldest] = [[], undefined];
  }

  /** Reads from the end back to the oldest row that may have changed. */
  async read() {
    const mayChange = (row) => (row.ask_id && !row.ending) || row.delivered === false;
    const known = this.#rows;
    const reach = (known.find(mayChange) ?? known.at(-1))?.seq ?? this.memory.oldest;
    let { rows, next_cursor } = await this.readPage({ limit: PAGE.least });
    while (next_cursor && rows[0]?.seq > reach) {
      const page = await this.readPage({ before: next_cursor, limit: PAGE.most });
      [rows, next_cursor] = [[...page.rows, ...rows], page.next_cursor];
    }
    const older = next_cursor ? this.#rows.filter((row) => row.seq < rows[0]?.seq) : [];
    if (!older.length) this.#cursor = next_cursor;
    this.#rows = [...older, ...rows];
    const unseenBelow = document.body.scrollHeight - window.innerHeight - window.scrollY;
    this.draw();
    if (this.element.isConnected && window.scrollY > 0 && unseenBelow < AT_THE_END_PX) showLatest();
  }

  async #readEarlier() {
    const limit = Math.min(PAGE.most, Math.max(PAGE.least, 2 * this.#rows.length));
    const { rows, next_cursor } = await this.readPage({ before: this.#cursor, limit });
    this.#rows = [...rows.filter((row) => !(row.seq >= this.#rows[0]?.seq)), ...this.#rows];
    [this.#cursor, this.memory.oldest] = [next_cursor, this.#rows[0]?.seq];
    this.draw();
  }

  /** Rows that have not changed keep their elements, and so whatever was unfolded in them. */
  draw() {
    const drawn = new Map();
    for (const row of this.#rows) {
      const date = day(row.ts);
      if (!drawn.has(date)) drawn.set(date, h("li.date", date));
      const key = dotted(
        row.failed,
        row.detail?.length,
        row.seq,
        row.verb,
        nameOf(row.by),
        row.ending?.words,
        row.delivered,
        row.mode && this.runIsOpen,
      );
      const speaks = row.type === "message.post" || row.type === "run.steer";
      const draw = () => (speaks ? drawMessage(row, this.runIsOpen) : drawEntry(row));
      drawn.set(key, this.#drawn.get(key) ?? draw());
    }
    this.#drawn = drawn;
    fill(this.#list, [...drawn.values()]);
    const earlier = button("Show earlier", () => this.#readEarlier(), { look: "quiet" });
    fill(this.#earlier, this.#cursor && earlier);
  }
}
