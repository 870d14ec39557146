// A harness's profile: level, rules, standing answers, budget and tokens.

import { emit, get, post, remove } from "../api.js";
import { drawRule } from "../card/rule.js";
import { h } from "../dom.js";
import { Numeral } from "../exact.js";
import { ago, dollars, dotted, moment } from "../format.js";
import { confirmSheet, field, formSheet } from "../forms.js";
import { isAdmin, nameOf, session } from "../live.js";
import { button, heading, iconButton, list, meter, note, row, section, tile } from "../widgets.js";
import { showToken } from "./harnesses.js";
import { changePolicy, drawPolicy } from "./policy.js";
import { titleOf } from "./spaces.js";

const WARN_AT = 0.8;

function drawStanding({ harness_id, standing }, spaceTitle, mayChange) {
  const rows = standing.flatMap(({ id, rules, scope, space_id, until, by }) => {
    const lasts = { session: "For one run", always: "Always" }[scope] ?? `Until ${moment(until)}`;
    const detail = dotted(lasts, space_id && `in ${spaceTitle(space_id)}`, `by ${nameOf(by)}`);
    const stop = () =>
      formSheet("Stop this standing answer?", list(rules.map((rule) => drawRule(rule))), {
        label: "Stop",
        look: "danger",
        submit: () => emit("standing.stopped", { harness_id, standing_id: id }),
      });
    const trail = () => mayChange && button("Stop", stop, { look: "small" });
    return rules.map((rule) => drawRule(rule, { detail, trail: trail() }));
  });
  const none = note("None. Choosing Remember on a card leaves one here.");
  return section("Standing answers", rows.length ? list(rows) : none);
}

function setBudget({ harness_id, budget_usd }) {
  const amount = field("Dollars a month", "usd", {
    inputmode: "decimal",
    value: String(budget_usd ?? ""),
    autofocus: true,
    hint: "Past it, every action waits for a person. Leave it empty for no budget.",
  });
  const submit = ({ usd }) => {
    if (!usd.trim()) return emit("budget.cleared", { harness_id });
    // A comma before one or two digits is a decimal point; before three it could be either.
    const [, whole, cents] = /^\$?\s*0*(\d+)(?:[.,](\d\d?))?$/.exec(usd.trim()) ?? [];
    if (!whole)
      throw new Error("Write an amount such as 50 or 12.50, with no thousands separator.");
    const exact = new Numeral(cents ? `${whole}.${cents}` : whole);
    return changePolicy({ harness_id }, () => ({}), { budget_usd: exact });
  };
  formSheet("Budget", amount, { label: "Save", submit });
}

function drawBudget(harness, mayChange) {
  const { month_usd, budget_usd } = harness;
  const hasBudget = budget_usd !== null;
  const share = budget_usd > 0 ? month_usd / budget_usd : 1;
  const tone = share >= 1 ? "bad" : share >= WARN_AT ? "warn" : "good";
  const limit = hasBudget ? ` of ${dollars(budget_usd)} this month` : " this month, with no budget";
  const panel = h(
    "div.panel",
    h("p", h("strong.figure", dollars(month_usd ?? 0)), h("span.soft", limit)),
    hasBudget && meter(share, tone),
    hasBudget &&
      share >= 1 &&
      h("p.soft", "The budget is spent, so every action waits for a person."),
  );
  const change =
    mayChange && button(hasBudget ? "Change" : "Set", () => setBudget(harness), { look: "quiet" });
  return section("Budget", panel, change);
}

function drawTokens(harness_id, tokens) {
  const path = `/harnesses/${harness_id}/tokens`;
  const tokenRow = ({ id, created_at }) => {
    const warning = "Whatever uses it is refused from its next request.";
    const revoke = () =>
      confirmSheet("Revoke this token?", warning, "Revoke", () => remove(`${path}/${id}`));
    return row({
      lead: tile("key", "plain"),
      title: h("code", id),
      detail: `Made ${ago(created_at)}`,
      trail: iconButton("trash", "Revoke this token", revoke),
    });
  };
  const make = async () => showToken({ harness_id, ...(await post(path, {}, { retry: false })) });
  const content = tokens.length
    ? list(tokens.map(tokenRow))
    : note("None, so this harness cannot call Chips.");
  return section("Tokens", content, button("New token", make, { look: "quiet" }));
}

function retire({ harness_id, name }) {
  const warning = "All its tokens stop working. Its runs and history are kept.";
  confirmSheet(`Retire ${name}?`, warning, "Retire", async () => {
    await remove(`/harnesses/${harness_id}`);
    location.assign("#/harnesses");
  });
}

export default (view, harness_id) =>
  view.keep(
    (event) => event.harness_id === harness_id || event.scope || event.for_minutes,
    async () => {
      const [harness, { spaces }] = await Promise.all([
        get(`/harnesses/${harness_id}`),
        get("/spaces"),
      ]);
      const mayChange =
        !harness.removed && (isAdmin() || harness.owner_id === session.me.participant_id);
      const tokens = mayChange && (await get(`/harnesses/${harness_id}/tokens`)).tokens;
      const spaceTitle = (id) => {
        const space = spaces.find((each) => each.space_id === id);
        return space ? titleOf(space) : "another space";
      };
      view.show(
        heading(harness.name, {
          back: { href: "#/harnesses", title: "Harnesses" },
          detail: dotted(harness.removed && "Retired", `Belongs to ${nameOf(harness.owner_id)}`),
        }),
        drawPolicy("Level and rules", { harness_id }, harness.policy, mayChange),
        Object.entries(harness.spaces).map(([space_id, policy]) =>
          drawPolicy(`In ${spaceTitle(space_id)}`, { harness_id, space_id }, policy, mayChange),
        ),
        drawStanding(harness, spaceTitle, mayChange),
        drawBudget(harness, mayChange),
        mayChange && drawTokens(harness_id, tokens),
        mayChange &&
          h(
            "div.more",
            button("Retire this harness", () => retire(harness), { look: "wary wide" }),
          ),
      );
    },
  );
