// What waits for this person.

import { get } from "../api.js";
import { isMine, myAsks, openAsks } from "../asks.js";
import { Deck } from "../card/deck.js";
import { askRow } from "../card/row.js";
import { steadily } from "../card/steady.js";
import { fill, h } from "../dom.js";
import { on } from "../live.js";
import { heading, list, section } from "../widgets.js";

const MOST_ROWS = 5;

export default async function inbox(view) {
  const [status, nothing, others, recent] = [h("span"), h("div"), h("div"), h("div")];

  function drawSurroundings() {
    const waiting = myAsks().length;
    fill(status, waiting ? `${waiting} waiting for you` : "Nothing is waiting for you");
    const theirs = [...openAsks.values()].filter((ask) => !isMine(ask));
    const rows = theirs.slice(0, MOST_ROWS).map(askRow);
    fill(others, rows.length > 0 && section(`Waiting for others (${theirs.length})`, list(rows)));
    nothing.hidden = !deck.isEmpty;
    if (deck.isEmpty) import("./welcome.js").then(({ drawEmptyInbox }) => drawEmptyInbox(nothing));
  }

  async function drawRecent() {
    const query = { state: "resolved", for_people: true, limit: MOST_ROWS };
    const { approvals } = await get("/approvals", query);
    const all = h("a", { href: "#/history" }, "See all");
    const rows = approvals.map(askRow);
    steadily(() => fill(recent, rows.length > 0 && section("Answered lately", list(rows), all)));
  }

  const deck = new Deck(view.signal, drawSurroundings);
  view.show(heading("Inbox", { detail: status }), deck.element, nothing, others, recent);
  await deck.deal();
  const harnessChanged = (events) => events.some(({ type }) => type.startsWith("harness."));
  on("events", (events) => harnessChanged(events) && drawSurroundings(), view.signal);
  const mayHaveNeededPeople = ({ type, actor, decision }) =>
    type === "approval.resolved" && (actor.kind !== "system" || decision !== "approved");
  // The cards stand without this list, which is read again when the link is back.
  await view.keep(mayHaveNeededPeople, drawRecent).catch(() => {});
}
