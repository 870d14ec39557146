// The body of an approval's card, and the answers that it offers.

import { h } from "../dom.js";
import { icon } from "../icons.js";
import { isAdmin, session } from "../live.js";
import { button } from "../widgets.js";
import { describeKind, drawAction, drawPreview, drawRisks, isShell, listsParts } from "./action.js";
import { passage } from "./passage.js";

function said(ask) {
  const lines = [ask.question, ask.effect].filter(Boolean);
  const source = h("p.caption", `${ask.harness_name} says`);
  return (
    lines.length > 0 &&
    h(
      "blockquote.said",
      source,
      lines.map((line) => passage(line)),
    )
  );
}

export async function approvalBody(ask) {
  const { kind } = ask.action;
  const [action, preview] = await Promise.all([
    drawAction(ask.action, ask.parts),
    drawPreview(ask),
  ]);
  const [title, glyph] = describeKind(kind);
  return [
    h("h2.card-title", icon(glyph), passage(title)),
    said(ask),
    h("div.action", action),
    ask.cwd && isShell(kind) && h("div.why", icon("folder"), h("div.mono", passage(ask.cwd))),
    preview,
    drawRisks(ask),
  ];
}

/** Why policy sent it to a person. A run that resumes is judged again, so this can change. */
export function approvalGrounds(ask) {
  const saidByAPart =
    listsParts(ask.parts) &&
    ask.parts.some(({ decision, reason }) => decision !== "allow" && ask.why.endsWith(reason));
  return [
    !saidByAPart && h("div.why", icon("shield"), passage(ask.why)),
    ask.fallback === "allow" && h("div.why", icon("clock"), "If nobody answers, this goes ahead."),
  ];
}

export function approvalAnswers(ask, send) {
  const decide = (answer) => send("decision", answer);
  const opens = (module, name) => async () => (await import(`./${module}.js`))[name](ask, decide);
  const minor = (label, glyph, key, work) =>
    button(label, work, { look: "quiet", glyph, "aria-keyshortcuts": key });

  const me = session.me.participant_id;
  const mayRemember = isAdmin() || session.people.get(ask.harness_id)?.owner_id === me;
  const hasColleagues = [...session.people.values()].some(
    (each) => each.kind === "person" && each.id !== me,
  );
  const minors = [
    ask.editable && minor("Edit", "edit", "e", opens("editor", "edit")),
    ask.rules.length > 0 &&
      mayRemember &&
      minor("Remember", "history", "r", opens("answers", "remember")),
    hasColleagues && minor("Hand on", "hand", "h", opens("answers", "handOn")),
  ];
  return [
    minors.some(Boolean) && h("div.minor-answers", minors),
    h(
      "div.answers",
      button("Deny", opens("answers", "deny"), { "aria-keyshortcuts": "d" }),
      button("Approve", () => decide({ decision: "approved" }), {
        look: "primary",
        glyph: "check",
        "aria-keyshortcuts": "a",
      }),
    ),
  ];
}
