// An ask as one line of a list. It only leads to the card: nothing is answered from a summary.

import { idOf, isQuestion, pathOf } from "../asks.js";
import { h } from "../dom.js";
import { dotted, stamp } from "../format.js";
import { harnessOf } from "../live.js";
import { row, tile } from "../widgets.js";
import { stateOf } from "./ending.js";

export const headlineOf = (ask) =>
  isQuestion(ask) || ask.action.kind === "script.continue" ? ask.headline : h("code", ask.headline);

/** A space that is only a harness's own is no project, but a CI job's context may name one. */
export function projectOf({ space_title, harness_name, context }) {
  return space_title && space_title !== harness_name
    ? space_title
    : Object.values(context ?? {})[0];
}

export function askRow(ask) {
  const { text, tone, glyph } = stateOf(ask);
  return row({
    href: `#${pathOf(idOf(ask))}`,
    lead: tile(glyph, tone),
    title: headlineOf(ask),
    detail: dotted(projectOf(ask) ?? harnessOf(ask), text),
    corner: stamp(ask.resolved_at ?? ask.asked_at),
  });
}
