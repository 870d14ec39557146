// The answers that need a second look: deny, remember, hand on.

import { emit, get } from "../api.js";
import { h } from "../dom.js";
import { choice, field, formSheet, sheet } from "../forms.js";
import { session } from "../live.js";
import { note } from "../widgets.js";
import { drawRule } from "./rule.js";

const STANDING = {
  run: { scope: "session" },
  hour: { for_minutes: 60 },
  always: { scope: "always" },
};

const subject = (ask) => h("p.subject", h("code", ask.headline));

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
  const where = `${ask.harness_name}${ask.space_title ? ` in ${ask.space_title}` : ""}`;
  const content = [
    h(
      "p.soft",
      `Chips will keep ${ask.rules.length > 1 ? "these rules" : "this rule"} for ${where}.`,
    ),
    h(
      "div.list",
      ask.rules.map((rule) => drawRule(rule)),
    ),
    choice("For how long", "span", [
      { value: "run", title: "For this run" },
      { value: "hour", title: "For an hour" },
      { value: "always", title: "Always", detail: "Until you stop it in the harness's profile" },
    ]),
  ];
  formSheet("Approve and remember", content, {
    label: "Approve and remember",
    submit: ({ span }) => decide({ decision: "approved", ...STANDING[span] }),
  });
}

export async function handOn(ask) {
  const { spaces } = await get("/spaces");
  const members = spaces.find((space) => space.space_id === ask.space_id)?.members ?? {};
  const others = Object.keys(members)
    .map((id) => session.people.get(id))
    .filter((each) => each?.kind === "person" && each.id !== session.me.participant_id);
  if (!others.length) {
    const link = h("a.button.wide", { href: `#/spaces/${ask.space_id}` }, "Open the space");
    return sheet("Hand on", [note("Nobody else is in this space. Add someone to it first."), link]);
  }
  const options = others.map(({ id, name, away }) => ({
    value: id,
    title: name,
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
