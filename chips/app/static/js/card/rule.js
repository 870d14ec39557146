// A rule as a sentence that leaves out none of its conditions.

import { h } from "../dom.js";
import { stringify } from "../exact.js";
import { nameOf } from "../live.js";
import { tag } from "../widgets.js";
import { isShell, riskName } from "./action.js";
import { passage } from "./passage.js";

const DECISIONS = { allow: ["Allow", "good"], ask: ["Ask", "warn"], deny: ["Deny", "bad"] };

const quoted = (text) => h("div.quoted", passage(text));
const joined = (items, word) => items.flatMap((item, index) => (index ? [word, item] : [item]));

const CONDITIONS = {
  starts_with: (prefixes) => ["starting with ", joined(prefixes.map(quoted), " or ")],
  command: (command) => ["that are exactly ", quoted(command)],
  input: (input) => ["with exactly the input ", quoted(stringify(input))],
  risk: (risks) => `with the risk: ${risks.map(riskName).join(", ").toLowerCase()}`,
  external: (flag) => `that ${flag ? "leave" : "stay on"} this machine`,
  irreversible: (flag) => `that ${flag ? "cannot" : "can"} be undone`,
  money_usd_over: (amount) => `over $${amount}`,
};

export const decisionTag = (decision) => tag(...DECISIONS[decision]);

export function drawRule(rule, { detail, trail } = {}) {
  const conditions = Object.entries(rule.when ?? {})
    .filter(([, value]) => value !== null)
    .map(([name, value]) => CONDITIONS[name]?.(value) ?? `${name} ${stringify(value)}`);
  const what = isShell(rule.match) ? "Commands" : [quoted(rule.match), " actions"];
  const approvers = rule.approvers?.map((each) => (/^usr_/i.test(each) ? nameOf(each) : each));
  const notes = [approvers && `Answered by ${approvers.join(", ")}`, rule.reason, detail];
  return h(
    "div.row.rule",
    decisionTag(rule.decision),
    h(
      "div.row-text",
      h("div", what, conditions.length ? [" ", joined(conditions, ", ")] : ", all of them"),
      notes.filter(Boolean).map((text) => h("span.option-detail", text)),
    ),
    trail,
  );
}
