// An ask as one line of a list. It only leads to the card: nothing is answered from a summary.

import { idOf, isQuestion, pathOf } from "../asks.js";
import { h } from "../dom.js";
import { dotted, stamp } from "../format.js";
import { row, tile } from "../widgets.js";
import { ELSEWHERE, verdictOf } from "./verdict.js";

export const headlineOf = (ask) =>
  isQuestion(ask) ? ask.questions[0].prompt : h("code", ask.headline);

export function askRow(ask) {
  const { text, tone, glyph } = verdictOf(ask);
  return row({
    href: `#${pathOf(idOf(ask))}`,
    lead: tile(glyph, tone),
    title: headlineOf(ask),
    detail: dotted(text.replace(ELSEWHERE, ""), ask.harness_name),
    corner: stamp(ask.resolved_at ?? ask.asked_at),
  });
}
