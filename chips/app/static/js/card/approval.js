// The body of an approval's card, and the answers that it offers.

import { isEdited, yesTo } from "../asks.js";
import { h } from "../dom.js";
import { stringify } from "../exact.js";
import { icon } from "../icons.js";
import { everyone, harnessOf } from "../live.js";
import { hasMask } from "../visible.js";
import { button } from "../widgets.js";
import {
  describeKind,
  drawAction,
  drawInput,
  drawPreview,
  drawRisks,
  isShell,
  listsParts,
} from "./action.js";
import { fold, passage } from "./passage.js";

const why = (glyph, ...text) => h("div.why", icon(glyph), h("div", text));

/** The whole address is the link's text, so it leads nowhere that it does not show. */
const linked = (text) =>
  /^https?:\/\/[!-~]{1,300}$/.test(text)
    ? h("a", { href: text, target: "_blank", rel: "noopener noreferrer" }, text)
    : passage(text);

function said(ask) {
  const lines = [ask.question, ask.effect].filter(Boolean).map((line) => passage(line));
  const facts = Object.entries(ask.context ?? {}).map(([label, text]) =>
    h("div", h("dt", label), h("dd", linked(text))),
  );
  const source = h("p.caption", `${harnessOf(ask)} says`);
  const context = facts.length > 0 && h("dl.context", facts);
  return (lines.length > 0 || context) && h("blockquote.said", source, lines, context);
}

/** An edit is what would run, so it takes the place of what was asked, and of all that was said of that. */
async function actionAndPreview(ask) {
  if (!isEdited(ask)) return Promise.all([drawAction(ask.action, ask.parts), drawPreview(ask)]);
  const { kind, input } = ask.action;
  const editor = h("p.caption", `As edited by ${ask.edited_by?.name ?? ask.resolved_by_name}`);
  const original = fold("What the agent first asked", () => h("div.form", drawInput(kind, input)));
  return [[editor, drawInput(kind, ask.updated_input)], original];
}

export async function approvalBody(ask) {
  const { kind } = ask.action;
  const [title, glyph] = describeKind(kind);
  const [action, preview] = await actionAndPreview(ask);
  return [
    h("h2.card-title", icon(glyph), passage(title)),
    said(ask),
    h("div.action", action),
    ask.cwd && isShell(kind) && why("folder", h("div.mono", passage(ask.cwd))),
    preview,
    drawRisks(ask),
  ];
}

function agreement({ quorum, agreed, not_requester, requester }) {
  const names = agreed.map(({ name }) => name).join(", ");
  const count = names
    ? `${agreed.length} of ${quorum} agreed: ${names}.`
    : `Needs ${quorum} people.`;
  const sentences = [
    (quorum > 1 || names) && count,
    not_requester && `${requester.name} may not approve it.`,
  ];
  return sentences.some(Boolean) && why("people", sentences.filter(Boolean).join(" "));
}

/** Why it is with this person, and who has agreed. These change while an ask is open. */
export function approvalGrounds(ask) {
  const { handed_on: handed } = ask;
  const saidByAPart =
    !isEdited(ask) &&
    listsParts(ask.parts) &&
    ask.parts.some(({ decision, reason }) => decision !== "allow" && ask.why.endsWith(reason));
  return [
    handed &&
      why(
        "hand",
        h("strong", `${handed.by_name} handed this on`),
        handed.note && passage(handed.note),
      ),
    agreement(ask),
    ask.escalated_at && why("bell", "Nobody answered in time, so it went to more people."),
    !saidByAPart && why("shield", passage(ask.why)),
    ask.fallback === "allow" && why("clock", "If nobody answers, this goes ahead."),
  ];
}

const opener = (ask, send) => (module, name) => async () =>
  (await import(`./${module}.js`))[name](ask, (answer) => send("decision", answer));

export const denyButton = (ask, send) =>
  button("Deny", opener(ask, send)("answers", "deny"), { "aria-keyshortcuts": "d" });

export function approvalAnswers(ask, send) {
  const opens = opener(ask, send);
  const minor = (label, glyph, key, work) =>
    button(label, work, { look: "quiet", glyph, "aria-keyshortcuts": key });
  const hasSecrets = hasMask(stringify([ask.action, ask.updated_input, ask.preview, ask.question]));
  const minors = [
    ask.editable && minor("Edit", "edit", "e", opens("editor", "edit")),
    ask.spans.length > 0 && minor("Remember", "history", "r", opens("answers", "remember")),
    everyone("person").length > 1 && minor("Hand on", "hand", "h", opens("answers", "handOn")),
    hasSecrets && minor("Reveal", "eye", "v", opens("secrets", "reveal")),
  ];
  const approve = button("Approve", () => send("decision", yesTo(ask)), {
    look: "primary",
    glyph: "check",
    "aria-keyshortcuts": "a",
  });
  return [
    minors.some(Boolean) && h("div.minor-answers", minors),
    h("div.answers", denyButton(ask, send), approve),
  ];
}
