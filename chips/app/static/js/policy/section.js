// A level and its rules, as a harness, a space or the workspace has them.

import { get } from "../api.js";
import { h } from "../dom.js";
import { stringify } from "../exact.js";
import { capital } from "../format.js";
import { choice, field, formSheet, readAmount } from "../forms.js";
import { button, iconButton, list, row } from "../widgets.js";
import { drawRules } from "./rule.js";
import { newRule } from "./rule-form.js";

/** `set(level)` is absent for whoever may not change it. */
export function levelRow({ name, level, words, set }) {
  const choose = async () => {
    const { level_words } = await get("/workspace/policy");
    const options = level_words.map((each, value) => ({
      value,
      title: `${value}. ${capital(each)}`,
    }));
    formSheet(name, choice(name, "level", options, { chosen: level }), {
      label: "Set the level",
      submit: (fields) => set(Number(fields.level)),
    });
  };
  return row({
    lead: h("span.tile.good", String(level)),
    title: name,
    detail: h("span.line", capital(words)),
    trail: set && "Change",
    onclick: set && choose,
  });
}

/** `change(edit)` applies `edit` to the rules as they then are. */
export function ruleRow(rule, { words, detail, removable }, change) {
  const without = (rules) => rules.filter((each) => stringify(each) !== stringify(rule));
  const remove = () =>
    formSheet("Remove this rule?", list(drawRules([rule], words)), {
      label: "Remove",
      look: "danger",
      submit: () => change(without),
    });
  const trail = removable && iconButton("trash", "Remove this rule", remove);
  return drawRules([rule], words, { detail, trail });
}

export const addRuleButton = (change) =>
  button("Add a rule", () => newRule((rule) => change((rules) => [...rules, rule])), {
    glyph: "plus",
  });

/** `set` gets an amount, or null for no budget. */
export function askForBudget(current, set) {
  const amount = field("Dollars a month", "budget_usd", {
    inputmode: "decimal",
    value: String(current ?? ""),
    autofocus: true,
    hint: "Past it, every action waits for a person. Leave it empty for no budget.",
  });
  const submit = ({ budget_usd }) => set(budget_usd.trim() ? readAmount(budget_usd) : null);
  formSheet("Budget", amount, { label: "Save", submit });
}
