// A harness's level and rules, for everywhere or for one space.

import { emit, get, post } from "../api.js";
import { drawInput } from "../card/action.js";
import { decisionTag, drawRule } from "../card/rule.js";
import { fill, h } from "../dom.js";
import { stringify } from "../exact.js";
import { choice, confirmSheet, field, form, formSheet, sheet, VERBATIM } from "../forms.js";
import { button, iconButton, list, row, section } from "../widgets.js";

export const LEVELS = [
  { title: "Always asks", detail: "Even before reading a file" },
  { title: "Reads freely", detail: "Asks before it changes anything" },
  { title: "Works freely", detail: "Asks before deleting, pushing, paying or touching secrets" },
  { title: "Trusted", detail: "Asks only about what Chips cannot read, and about Chips itself" },
];
const DECISIONS = [
  { value: "allow", title: "Allow" },
  { value: "ask", title: "Ask" },
  { value: "deny", title: "Deny" },
];

/** Changes the policy as it is now, not as it was drawn, so that another's change is not undone. */
export async function changePolicy({ harness_id, space_id }, change, fields) {
  const harness = await get(`/harnesses/${harness_id}`);
  const replaces = space_id
    ? (harness.spaces[space_id] ?? { ...harness.policy, rules: [] })
    : harness.policy;
  const policy = { ...replaces, ...change(replaces) };
  await emit("policy.updated", { harness_id, space_id, policy, replaces, ...fields });
}

function chooseLevel(target, current) {
  const options = LEVELS.map((level, value) => ({
    ...level,
    value,
    title: `${value}. ${level.title}`,
  }));
  formSheet("Level", choice("Level", "level", options, { chosen: current }), {
    label: "Set the level",
    submit: ({ level }) => changePolicy(target, () => ({ autonomy: Number(level) })),
  });
}

function addRule(target) {
  const content = [
    choice("Decision", "decision", DECISIONS, { look: "segments" }),
    field("Kind of action", "match", {
      ...VERBATIM,
      class: "mono",
      value: "shell.exec",
      required: true,
      hint: "Such as file.write, web.fetch or mcp.github.*",
    }),
    field("Commands starting with", "prefix", {
      ...VERBATIM,
      class: "mono",
      placeholder: "npm test",
      hint: "Leave it empty to cover every action of that kind.",
    }),
    field("Reason, for the agent", "reason"),
  ];
  const submit = ({ decision, match, prefix, reason }) => {
    const when = prefix.trim() ? { starts_with: [prefix.trim()] } : undefined;
    const rule = { match: match.trim(), decision, when, reason: reason.trim() || undefined };
    return changePolicy(target, ({ rules }) => ({ rules: [...rules, rule] }));
  };
  formSheet("New rule", content, { label: "Add the rule", submit });
}

function removeRule(target, rule) {
  const without = ({ rules }) => ({
    rules: rules.filter((each) => stringify(each) !== stringify(rule)),
  });
  formSheet("Remove this rule?", list(drawRule(rule)), {
    label: "Remove",
    look: "danger",
    submit: () => changePolicy(target, without),
  });
}

function tryCommand(target) {
  const result = h("div.form", { role: "status" });
  const submit = async ({ command }) => {
    const action = { kind: "shell.exec", input: new Map([["command", command]]) };
    const { decision, reason, parts } = await post("/policy/explain", { ...target, action });
    fill(
      result,
      drawInput(action.kind, action.input, parts),
      h("p.state", decisionTag(decision), reason),
    );
  };
  const command = field("Command", "command", {
    ...VERBATIM,
    class: "mono",
    required: true,
    autofocus: true,
  });
  sheet("Try a command", form([command, result], { label: "What would happen?", submit }));
}

/** `target` is `{harness_id, space_id?}`. */
export function drawPolicy(title, target, { autonomy, rules }, mayChange) {
  const level = row({
    lead: h("span.tile.good.level", String(autonomy)),
    title: LEVELS[autonomy].title,
    detail: LEVELS[autonomy].detail,
    trail: mayChange && "Change",
    onclick: mayChange && (() => chooseLevel(target, autonomy)),
  });
  const ruleRow = (rule) =>
    drawRule(rule, {
      trail: mayChange && iconButton("trash", "Remove this rule", () => removeRule(target, rule)),
    });
  const clear = () =>
    confirmSheet(
      "Drop this space's policy?",
      "The harness's own level and rules will apply here.",
      "Drop it",
      () => emit("policy.cleared", target),
    );
  const actions = h(
    "div.button-row",
    mayChange && button("Add a rule", () => addRule(target), { glyph: "plus" }),
    button("Try a command", () => tryCommand(target), { glyph: "terminal" }),
  );
  const drop = mayChange && target.space_id && button("Drop", clear, { look: "quiet" });
  return section(title, [list(level, rules.map(ruleRow)), actions], drop);
}
