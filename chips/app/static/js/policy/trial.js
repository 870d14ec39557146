// What a harness's policy would do with a command, and the rules that would spare its person cards.

import { get, post } from "../api.js";
import { drawInput } from "../card/action.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { choice, field, form, formSheet, sheet, VERBATIM } from "../forms.js";
import { button, list, section } from "../widgets.js";
import { decisionTag, drawRules } from "./rule.js";

/** The server takes the folder and the project from the space's last ask, as a real one would. */
export async function tryCommand({ harness_id, space_id }) {
  const { spaces } = await get(`/harnesses/${harness_id}/spaces`);
  const projectsFirst = spaces.toSorted(
    (a, b) => !a.key - !b.key || a.label.localeCompare(b.label),
  );
  const places = projectsFirst.map((space) => ({
    value: space.space_id,
    title: space.label,
    detail: space.key,
  }));
  const result = h("div.form", { role: "status" });
  const submit = async ({ command, place }) => {
    const action = { kind: "shell.exec", input: new Map([["command", command]]) };
    const trial = { harness_id, space_id: space_id ?? place, action };
    const { decision, reason, parts } = await post("/policy/explain", trial);
    const verdict = h("p.state", decisionTag(decision), reason);
    fill(result, drawInput(action.kind, action.input, parts), verdict);
    verdict.scrollIntoView({ block: "nearest" });
  };
  const mono = { ...VERBATIM, class: "mono", required: true, autofocus: true };
  const content = [
    field("Command", "command", mono),
    !space_id && places.length > 0 && choice("Where", "place", places),
    result,
  ];
  sheet("Try a command", form(content, { label: "What would happen?", submit }));
}

/** `add(rule)` puts one in the policy. */
export function drawSuggestions({ suggestions, cards }, add) {
  const suggestionRow = ({ rule, words, saves }) => {
    const detail = `Would have saved ${saves} of ${count(cards, "card")}`;
    const confirm = () =>
      formSheet("Add this rule?", list(drawRules([rule], words, { detail })), {
        label: "Add the rule",
        submit: () => add(rule),
      });
    return drawRules([rule], words, { detail, trail: button("Add", confirm, { look: "small" }) });
  };
  return suggestions.length > 0 && section("Suggested rules", list(suggestions.map(suggestionRow)));
}
