// What waits for this person.

import { get } from "../api.js";
import { isMine, myAsks, openAsks } from "../asks.js";
import { CARDS, Deck } from "../card/deck.js";
import { expiryNotice, ROWS } from "../card/overview.js";
import { askRow } from "../card/row.js";
import { fill, h } from "../dom.js";
import { on } from "../live.js";
import { steadily } from "../steady.js";
import { button, heading, list, section } from "../widgets.js";

const MOST_ROWS = 5;
const MOST_OF_OTHERS = 100;
const MOST_CARDS_UNASKED = 8;

/** The layout that the person switched to, which lasts until the inbox is clear. */
let chosen;

const chooseLayout = () => chosen ?? (myAsks().length > MOST_CARDS_UNASKED ? ROWS : CARDS);

export default async function inbox(view) {
  const [status, nothing, others, recent] = [h("span"), h("div"), h("div"), h("div")];
  const switchLayout = () => {
    chosen = deck.layout === ROWS ? CARDS : ROWS;
    return deck.dealAfresh();
  };
  const action = button(null, switchLayout, { look: "small", hidden: true });

  function drawSurroundings() {
    const waiting = myAsks().length;
    fill(status, waiting ? `${waiting} waiting for you` : "Nothing is waiting for you");
    fill(action, deck.layout === ROWS ? "Show cards" : "Show as a list");
    action.hidden = waiting < 2 && (deck.isEmpty || deck.layout === CARDS);
    const theirs = [...openAsks.values()].filter((ask) => !isMine(ask));
    const rows = theirs.slice(0, MOST_OF_OTHERS).map(askRow);
    const title = `Waiting for others (${theirs.length})`;
    fill(others, rows.length > 0 && section(title, list(rows)));
    nothing.hidden = !deck.isEmpty;
    if (!deck.isEmpty) return;
    chosen = undefined;
    import("./welcome.js").then(({ drawEmptyInbox }) => drawEmptyInbox(nothing));
  }

  async function drawRecent() {
    const query = { state: "resolved", order: "answered", for_people: true, limit: MOST_ROWS };
    const { approvals } = await get("/approvals", query);
    const all = h("a", { href: "#/history" }, "See all");
    const rows = approvals.map(askRow);
    steadily(() => fill(recent, rows.length > 0 && section("Answered lately", list(rows), all)));
  }

  const deck = new Deck(view.signal, chooseLayout, drawSurroundings);
  const top = heading("Inbox", { detail: status, action });
  view.show(top, expiryNotice(deck, view.signal), deck.element, nothing, others, recent);
  await deck.deal();
  const harnessChanged = (events) => events.some(({ type }) => type.startsWith("harness."));
  on("events", (events) => harnessChanged(events) && steadily(drawSurroundings), view.signal);
  const mayHaveNeededPeople = ({ type, actor, decision }) =>
    type === "approval.resolved" && (actor.kind !== "system" || decision !== "approved");
  // The cards stand without this list, which is read again when the link is back.
  await view.keep(mayHaveNeededPeople, drawRecent).catch(() => {});
}
