// The answers that need a second look: deny, remember, hand on.

import { emit, get } from "../api.js";
import { h } from "../dom.js";
import { capital } from "../format.js";
import { choice, field, formSheet, sheet } from "../forms.js";
import { everyone, harnessOf, session } from "../live.js";
import { ruleWords } from "../policy/rule.js";
import { note } from "../widgets.js";
import { headlineOf } from "./row.js";

const SPANS = {
  session: { title: "This run", answer: { scope: "session" } },
  minutes: { title: "An hour", answer: { for_minutes: 60 } },
  always: { title: "Always", answer: { scope: "always" } },
};
const WIDTHS = { exact: "Exactly this", similar: "Ones like it", tool: "The whole tool" };

const subject = (ask) => h("p.subject", headlineOf(ask));

export function deny(ask, decide) {
  const reason = field("Tell the agent why, if you like", "reason", {
    placeholder: "Open a pull request instead",
    enterkeyhint: "send",
    // On a phone the keyboard would cover the button, for a field that is often left empty.
    autofocus: matchMedia("(pointer: fine)").matches,
  });
  formSheet("Deny", [subject(ask), reason], {
    label: "Deny",
    look: "danger",
    draft: `deny ${ask.approval_id}`,
    submit: (fields) => decide({ decision: "denied", reason: fields.reason.trim() || undefined }),
  });
}

export function remember(ask, decide) {
  const where = [harnessOf(ask), ask.space_title].filter(Boolean).join(" in ");
  const widths = ask.offers.map(({ width, rules, words }) => ({
    value: width,
    title: WIDTHS[width],
    detail: ruleWords(rules, capital(words)),
  }));
  const spans = ask.spans.map((value) => ({ value, title: SPANS[value].title }));
  const content = [
    subject(ask),
    choice("How much", "width", widths, { chosen: ask.offers.find((each) => each.default)?.width }),
    choice("For how long", "span", spans, { look: "segments" }),
    note(`Chips keeps this for ${where}. You can stop it in the harness's profile.`),
  ];
  formSheet("Approve and remember", content, {
    label: "Approve and remember",
    submit: ({ width, span }) => decide({ decision: "approved", width, ...SPANS[span].answer }),
  });
}

export async function handOn(ask) {
  const { spaces } = await get("/spaces");
  const members = spaces.find((space) => space.space_id === ask.space_id)?.members ?? {};
  const others = everyone("person").filter(
    ({ id }) => id in members && id !== session.me.participant_id,
  );
  if (!others.length) {
    const link = h("a.button.wide", { href: `#/spaces/${ask.space_id}` }, "Open the space");
    return sheet("Hand on", [note("Nobody else is in this space. Add someone to it first."), link]);
  }
  const options = others.map(({ id, label, away }) => ({
    value: id,
    title: label,
    detail: away && "Away from the desk",
  }));
  const content = [subject(ask), choice("To whom", "to", options), field("Add a note", "reason")];
  formSheet("Hand on", content, {
    label: "Hand on",
    draft: `hand on ${ask.approval_id}`,
    submit: ({ to, reason }) =>
      emit("approval.routed", { approval_id: ask.approval_id, to, reason: reason || undefined }),
  });
}
