// One ask by itself, where a notification leads, with what became of it.

import { get } from "../api.js";
import { idOf, pathOf } from "../asks.js";
import { Card } from "../card/card.js";
import { fold, passage } from "../card/passage.js";
import { fill, h } from "../dom.js";
import { stringify } from "../exact.js";
import { capital, dotted, moment } from "../format.js";
import { on } from "../live.js";
import { steadily } from "../steady.js";
import { heading, list, row, section } from "../widgets.js";

const SCOPES = { session: "For the rest of the run", always: "Always" };

function record(ask) {
  const facts = [
    ["Asked", moment(ask.asked_at)],
    ["Answered", ask.resolved_at && moment(ask.resolved_at)],
    ["Reason", ask.decided_by === "person" && ask.reason],
    ["Remembered", ask.for_minutes ? `For ${ask.for_minutes} min` : SCOPES[ask.scope]],
    ["Outcome", ask.outcome && capital(dotted(ask.outcome, ask.outcome_detail))],
  ];
  const drawExact = () => h("div.code", passage(stringify(ask.action ?? ask.questions, "  ")));
  const rows = facts.filter(([, value]) => value).map(([title, trail]) => row({ title, trail }));
  return section("Record", [list(rows), fold("Exactly as it was asked, in JSON", drawExact)]);
}

export default async function showAsk(view, id) {
  const ask = await get(pathOf(id));
  const cards = h("div.cards");
  let card;
  const facts = h("div", record(ask));
  const title = ask.approval_id ? "Approval" : "Question";
  const top = heading(title, {
    back: { href: view.cameFrom, title: view.cameFrom === "#/" ? "Inbox" : "Back" },
  });
  // A card that has closed stays so. If its ask changes or is handed back, a new one follows it.
  const deal = async (current) => {
    card = null;
    card = await Card.read(current, view.signal);
    steadily(() => {
      cards.append(card.element);
      if (!cards.isConnected) view.show(top, cards, facts);
    });
  };
  await deal(ask);
  on(
    "tick",
    () => card?.isOpen === false && card.watch.isAnswerable && deal(card.ask),
    view.signal,
  );
  let fresh = ask;
  await view.keep(
    (event) => idOf(event) === idOf(ask),
    async () => {
      fill(facts, record(fresh ?? (await get(pathOf(id)))));
      fresh = null;
    },
  );
}
