// Rules, in the server's words.

import { passage } from "../card/passage.js";
import { h } from "../dom.js";
import { stringify } from "../exact.js";
import { tag } from "../widgets.js";

const DECISIONS = { allow: ["Allow", "good"], ask: ["Ask", "warn"], deny: ["Deny", "bad"] };

export const decisionTag = (decision) => tag(...DECISIONS[decision]);

/** Backticks in `words` mark what is quoted, unless the rules hold backticks of their own. */
export function ruleWords(rules, words) {
  if (stringify(rules).includes("`")) return passage(words);
  const piece = (text, at) => (at % 2 ? h("div.quoted", passage(text)) : text);
  return h("div", words.split("`").map(piece));
}

/** `words` say all of `rules`, which share their decision. */
export function drawRules(rules, words, { detail, trail } = {}) {
  const [{ decision, reason }] = rules;
  return h(
    "div.row.rule",
    decisionTag(decision),
    h(
      "div.row-text",
      ruleWords(rules, words.replace(`${decision} `, "")),
      [reason, detail].filter(Boolean).map((text) => h("span.option-detail", text)),
    ),
    trail,
  );
}
