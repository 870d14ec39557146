// A harness's profile: level, rules, standing answers, budget and tokens.

import { emit, get, remove } from "../api.js";
import { h } from "../dom.js";
import { dollars, dotted, moment } from "../format.js";
import { confirmSheet, formSheet } from "../forms.js";
import { nameOf, session } from "../live.js";
import { drawRules } from "../policy/rule.js";
import { addRuleButton, askForBudget, levelRow, ruleRow } from "../policy/section.js";
import { drawSuggestions, tryCommand } from "../policy/trial.js";
import { button, heading, list, meter, note, section } from "../widgets.js";
import { drawHarnessTokens } from "./tokens.js";

const WARN_AT = 0.8;

/** Changes the policy as it is now, not as it was drawn, so that another's change is not undone. */
async function changePolicy({ harness_id, space_id }, edit, fields) {
  const harness = await get(`/harnesses/${harness_id}`);
  const replaces = space_id
    ? (harness.spaces[space_id] ?? harness.default_space_policy)
    : harness.policy;
  const policy = { ...replaces, ...edit(replaces) };
  await emit("policy.updated", { harness_id, space_id, policy, replaces, ...fields });
}

const rulesChanger = (target) => (edit) =>
  changePolicy(target, ({ rules }) => ({ rules: edit(rules) }));

function drawPolicy(title, { harness_id, may_change, removed, ...harness }, space_id) {
  const target = { harness_id, space_id };
  const policy = space_id ? harness.spaces[space_id] : harness.policy;
  const notes = space_id ? harness.space_notes[space_id] : harness.notes;
  const capped = notes.level < policy.autonomy ? ", the most that the workspace allows" : "";
  const level = levelRow({
    name: "Level",
    level: notes.level,
    words: notes.level_words + capped,
    set: may_change && ((autonomy) => changePolicy(target, () => ({ autonomy }))),
  });
  const isMembers = session.people.get(harness.owner_id)?.role === "member";
  const rules = policy.rules.map((rule, at) => {
    const { by_admin, ...noted } = notes.rules[at];
    return ruleRow(
      rule,
      { ...noted, detail: by_admin && isMembers && "Set by an admin" },
      rulesChanger(target),
    );
  });
  const warning = "The harness's own level and rules will apply here.";
  const clear = () =>
    confirmSheet("Drop this space's policy?", warning, "Drop it", () =>
      emit("policy.cleared", target),
    );
  const actions = h(
    "div.button-row",
    may_change && addRuleButton(rulesChanger(target)),
    !removed && button("Try a command", () => tryCommand(target), { glyph: "terminal" }),
  );
  const aside = space_id
    ? may_change && button("Drop", clear, { look: "quiet" })
    : may_change && h("a", { href: "#/policy" }, "Workspace's policy");
  return section(title, [list(level, rules), actions], aside);
}

function drawStanding({ harness_id, standing, may_change }, spaceTitle) {
  const rows = standing.map(({ id, rules, words, scope, space_id, until, by }) => {
    const lasts = { session: "For one run", always: "Always" }[scope] ?? `Until ${moment(until)}`;
    const detail = dotted(lasts, space_id && `in ${spaceTitle(space_id)}`, `by ${nameOf(by)}`);
    const stop = () =>
      formSheet("Stop this standing answer?", list(drawRules(rules, words, { detail })), {
        label: "Stop",
        look: "danger",
        submit: () => emit("standing.stopped", { harness_id, standing_id: id }),
      });
    const trail = may_change && button("Stop", stop, { look: "small" });
    return drawRules(rules, words, { detail, trail });
  });
  const none = note("None. Choosing Remember on a card leaves one here.");
  return section("Standing answers", rows.length ? list(rows) : none);
}

function drawBudget({ harness_id, month_usd, budget_usd, budget_in_force_usd: most, may_change }) {
  const hasBudget = most !== null;
  const share = most > 0 ? month_usd / most : 1;
  const tone = share >= 1 ? "bad" : share >= WARN_AT ? "warn" : "good";
  const limit = hasBudget ? ` of ${dollars(most)} this month` : " this month, with no budget";
  const panel = h(
    "div.panel",
    h("p", h("strong.figure", dollars(month_usd)), h("span.soft", limit)),
    hasBudget && meter(share, tone),
    String(most) !== String(budget_usd) && h("p.soft", "The workspace sets this budget."),
    hasBudget &&
      share >= 1 &&
      h("p.soft", "The budget is spent, so every action waits for a person."),
  );
  const set = (usd) =>
    usd === null
      ? emit("budget.cleared", { harness_id })
      : changePolicy({ harness_id }, () => ({}), { budget_usd: usd });
  const label = budget_usd === null ? "Set" : "Change";
  const change = button(label, () => askForBudget(budget_usd, set), { look: "quiet" });
  return section("Budget", panel, may_change && change);
}

function retire({ harness_id, label }) {
  const warning = "All its tokens stop working. Its runs and history are kept.";
  confirmSheet(`Retire ${label}?`, warning, "Retire", async () => {
    await remove(`/harnesses/${harness_id}`);
    location.assign("#/harnesses");
  });
}

export default (view, harness_id) =>
  view.keep(
    (event) =>
      event.harness_id === harness_id ||
      event.type === "workspace.policy_set" ||
      (event.type === "usage" && event.actor.id === harness_id) ||
      (event.type === "approval.resolved" && event.actor.kind === "person"),
    async () => {
      const path = `/harnesses/${harness_id}`;
      const [harness, { spaces }] = await Promise.all([get(path), get("/spaces")]);
      // The profile stands without suggestions.
      const suggest = () => get("/policy/suggestions", { harness_id }).catch(() => null);
      const [owned, suggested] = harness.may_change
        ? await Promise.all([get(`${path}/tokens`), suggest()])
        : [];
      const spaceTitle = (id) =>
        spaces.find((each) => each.space_id === id)?.label ?? "another space";
      const add = (rule) => rulesChanger({ harness_id })((rules) => [...rules, rule]);
      view.show(
        heading(harness.label, {
          back: { href: "#/harnesses", title: "Harnesses" },
          detail: `Belongs to ${nameOf(harness.owner_id)}`,
        }),
        drawPolicy("Level and rules", harness),
        suggested && drawSuggestions(suggested, add),
        Object.keys(harness.spaces).map((id) => drawPolicy(`In ${spaceTitle(id)}`, harness, id)),
        drawStanding(harness, spaceTitle),
        harness.month_usd !== null && drawBudget(harness),
        harness.may_change && [
          drawHarnessTokens(harness_id, owned.tokens),
          h(
            "div.more",
            button("Retire this harness", () => retire(harness), { look: "wary wide" }),
          ),
        ],
      );
    },
  );
