// Draws what would really happen, from the action's own input. Every field appears.

import { h } from "../dom.js";
import { stringify } from "../exact.js";
import { count, words } from "../format.js";
import { icon } from "../icons.js";
import { harnessOf } from "../live.js";
import { tag } from "../widgets.js";
import { compare, diff } from "./diff.js";
import { fold, passage } from "./passage.js";

const MOST_FIELDS = 24;
const MOST_PARTS = 12;
const SHORT_VALUE = 60;

const KINDS = new Map([
  ["shell.exec", ["Run a command", "terminal"]],
  ["Bash", ["Run a command", "terminal"]],
  ["file.read", ["Read a file", "file"]],
  ["file.write", ["Change a file", "edit"]],
  ["plan.approve", ["Follow a plan", "file"]],
  ["script.continue", ["Let a script go on", "play"]],
  ["web.fetch", ["Fetch a page", "globe"]],
  ["web.search", ["Search the web", "search"]],
]);
const RISKS = {
  external: "Leaves this machine",
  external_communication: "Contacts others",
  irreversible: "Cannot be undone",
  credential: "Touches secrets",
  financial: "Moves money",
};
const VERDICTS = {
  allow: ["check", "good", "Allowed"],
  ask: ["query", "warn", "Needs you"],
  deny: ["close", "bad", "Denied"],
};

/** A title and an icon's name. */
export const describeKind = (kind) => KINDS.get(kind) ?? [kind, "tool"];
export const isShell = (kind) => describeKind(kind)[1] === "terminal";
const riskName = (risk) => RISKS[risk] ?? words(risk);

/** Whether a string, shown bare, could be taken for another value, or for less than it is. */
const needsQuotes = (text) =>
  !text.includes("\n") && /^$|^\s|\s$|^["[{]|^(true|false|null|-?\d[\d.e+-]*)$/i.test(text);

function asText(value) {
  if (typeof value === "string" && !needsQuotes(value)) return value;
  const compact = stringify(value);
  return compact.length < SHORT_VALUE / 2 ? compact : stringify(value, "  ");
}

const code = (text) => h("div.code", passage(text));
const prose = (text) => h("div.prose", passage(text));
const PREVIEWS = { diff, json: code, table: code };

async function formatted(text) {
  const { markdown } = await import("./markdown.js");
  return h("div.prose", await markdown(text, { withSource: true }));
}

function fieldList(fields) {
  const field = ([name, value]) => {
    const text = asText(value);
    const short = text.length + name.length < SHORT_VALUE && !text.includes("\n");
    return h("div", { class: short && "short" }, h("dt", passage(name)), h("dd", passage(text)));
  };
  return fields.size > 0 && h("dl.fields", [...fields].map(field));
}

/** Takes the named strings out of `fields`, if they are all there. */
function takeStrings(fields, ...names) {
  const values = names.map((name) => fields.get(name));
  if (!values.every((value) => typeof value === "string")) return null;
  for (const name of names) fields.delete(name);
  return values;
}

export const listsParts = (parts) => parts.length > 1 && parts.length <= MOST_PARTS;

function partList(parts) {
  const draw = ({ text, decision, reason }) => {
    const [glyph, tone, label] = VERDICTS[decision];
    const verdict = h("span.part-verdict", { class: tone, role: "img", "aria-label": label });
    verdict.append(icon(glyph));
    const why = decision !== "allow" && h("span.part-reason", reason);
    return h("li", verdict, h("div", h("div.part-text", passage(text)), why));
  };
  const all = () => h("ol.parts", { "aria-label": "Part by part" }, parts.map(draw));
  if (parts.length < 2) return null;
  return listsParts(parts) ? all() : fold(`All ${count(parts.length, "part")}`, all);
}

const isPatch = (input) => input.get("command")?.startsWith?.("*** Begin Patch");

export function drawInput(kind, input, parts = []) {
  if (input === null || input === undefined) return null;
  if (!(input instanceof Map) || input.size > MOST_FIELDS) return code(stringify(input, "  "));
  const fields = new Map(input);
  if (isShell(kind) || isPatch(input)) {
    const [command] = takeStrings(fields, "command") ?? [];
    const draw = isShell(kind) ? (text) => h("div.code.command", passage(text)) : diff;
    return [command !== undefined && draw(command), partList(parts), fieldList(fields)];
  }
  const change = takeStrings(fields, "old_string", "new_string");
  return [fieldList(fields), change && diff(compare(...change))];
}

const planIn = ({ kind, input }) =>
  kind === "plan.approve" && input instanceof Map && input.get("plan");

/** `drawInput`, but a plan is drawn as formatted text. */
export async function drawAction(action, parts) {
  const plan = planIn(action);
  if (typeof plan !== "string") return drawInput(action.kind, action.input, parts);
  const others = [...action.input].filter(([name]) => name !== "plan");
  return [await formatted(plan), fieldList(new Map(others))];
}

/** The harness's own account of the action. It comes after the real input, and under its name. */
export async function drawPreview(ask) {
  const { preview, action } = ask;
  if (!preview?.body || preview.body === planIn(action)) return null;
  const { body } = preview;
  const drawn = preview.format === "markdown" && (await formatted(body));
  const draw = () =>
    h(
      "div",
      preview.title && h("div.caption", passage(preview.title)),
      drawn || (PREVIEWS[preview.format] ?? prose)(body),
    );
  const title = `Preview written by ${harnessOf(ask)}`;
  const { input } = action;
  const onlyAdds = preview.format === "diff" && !/^[ -]/m.test(body);
  const drawnAlready =
    input instanceof Map &&
    (input.has("old_string") || isPatch(input) || (input.has("content") && onlyAdds));
  return drawnAlready ? fold(title, draw) : h("div.preview", h("p.caption", title), draw());
}

export function drawRisks({ action, risk, guarded }) {
  const risks = new Set(risk);
  if (action.external) risks.add("external");
  if (action.irreversible) risks.add("irreversible");
  const grave = (name) => ["irreversible", "destructive", "credential"].includes(name);
  const tags = [
    (action.money_usd ?? null) !== null && tag(`$${action.money_usd}`, "bad"),
    guarded && tag("Touches Chips itself", "bad", "lock"),
    ...[...risks].map((name) => tag(riskName(name), grave(name) ? "bad" : "warn")),
  ];
  return tags.some(Boolean) && h("div.tags", tags);
}
