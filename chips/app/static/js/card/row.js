// An ask as one line of a list. It only leads to the card: nothing is answered from a summary.

import { idOf, isQuestion, pathOf } from "../asks.js";
import { h } from "../dom.js";
import { ago, dotted } from "../format.js";
import { row, tile } from "../widgets.js";
import { verdictOf } from "./verdict.js";

export function askRow(ask) {
  const { text, tone, glyph } = verdictOf(ask);
  return row({
    href: `#${pathOf(idOf(ask))}`,
    lead: tile(glyph, tone),
    title: isQuestion(ask) ? ask.questions[0].prompt : h("code", ask.headline),
    detail: dotted(text, ask.harness_name),
    trail: ago(ask.resolved_at ?? ask.asked_at),
  });
}
