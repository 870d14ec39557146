// The workspace's policy, which holds for every harness. Only admins change it.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { dollars } from "../format.js";
import { drawPolicyFile } from "../policy/file.js";
import { addRuleButton, askForBudget, levelRow, ruleRow } from "../policy/section.js";
import { heading, list, row, section, tile } from "../widgets.js";

/** Changes the policy as it is now, not as it was drawn, so that another's change is not undone. */
async function change(edit) {
  const { policy: replaces } = await get("/workspace/policy");
  await post("/workspace/policy", { policy: { ...replaces, ...edit(replaces) }, replaces });
}

const changeInSpace = (space_id) => (edit) =>
  change(({ spaces }) => ({
    spaces: spaces.map((each) => (each.space_id === space_id ? { ...each, ...edit(each) } : each)),
  }));

function draw({ policy, rule_words, space_rule_words, level_words, may_change }, spaces) {
  function part(title, { highest_level, rules }, words, apply, ...more) {
    const changeRules = (edit) => apply((now) => ({ rules: edit(now.rules) }));
    const level = levelRow({
      name: "Highest level",
      level: highest_level,
      words: level_words[highest_level],
      set: may_change && ((chosen) => apply(() => ({ highest_level: chosen }))),
    });
    const rows = rules.map((rule, at) =>
      ruleRow(rule, { words: words[at], removable: may_change }, changeRules),
    );
    const add = may_change && h("div.button-row", addRuleButton(changeRules));
    return section(title, [list(level, more, rows), add]);
  }

  const { budget_usd = null } = policy;
  const setBudget = (usd) => change(() => ({ budget_usd: usd }));
  const budget = row({
    lead: tile("spend", "good"),
    title: "Budget",
    detail: budget_usd === null ? "None" : `${dollars(budget_usd)} a month for each`,
    trail: may_change && "Change",
    onclick: may_change && (() => askForBudget(budget_usd, setBudget)),
  });
  const inSpace = (own) => {
    const title = spaces.find((each) => each.space_id === own.space_id)?.label ?? "another space";
    return part(`In ${title}`, own, space_rule_words[own.space_id], changeInSpace(own.space_id));
  };
  return [
    heading("Policy", { detail: "Members can only tighten this." }),
    part("For every harness", policy, rule_words, change, budget),
    policy.spaces?.map(inSpace),
    may_change && drawPolicyFile(),
  ];
}

export default (view) =>
  view.keep(
    ({ type }) => /^(workspace|group|person)\./.test(type),
    async () => {
      const [shown, { spaces }] = await Promise.all([get("/workspace/policy"), get("/spaces")]);
      view.show(draw(shown, spaces));
    },
  );
