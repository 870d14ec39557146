// Enough of the run to decide an ask without leaving its card.

import { get } from "../api.js";
import { h } from "../dom.js";
import { dotted } from "../format.js";
import { icon } from "../icons.js";
import { lookOfRow } from "./ending.js";

const STEPS = 3;
// Those that still wait are left out: they have cards of their own.
const LOOKED_AT = 10;
// The card does not wait longer for what it can do without.
const PATIENCE_MS = 1500;

function step(row) {
  const [glyph, tone] = lookOfRow(row);
  const label = row.failed ? "Failed" : (row.ending?.words ?? "Done");
  const mark = h("span", { class: tone, role: "img", "aria-label": label }, icon(glyph));
  return h(
    "li",
    { class: row.refused && "refused" },
    mark,
    h("span.row-title", row.verb, " ", h("code", row.subject)),
  );
}

export async function drawBackground({ run_id, seq, goal }) {
  if (!run_id) return null;
  const query = { only: "calls", before: seq, limit: LOOKED_AT };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const page = await get(`/runs/${run_id}/timeline`, query, { signal }).catch(() => ({ rows: [] }));
  const checkout = dotted(page.repository, page.branch);
  return h(
    "a.background",
    { href: `#/runs/${run_id}` },
    h("p.prompt", goal || "Untitled run"),
    h(
      "ol",
      checkout && h("li", h("span.plain", icon("branch")), h("code.row-title", checkout)),
      page.rows
        .filter((row) => row.ending || !row.ask_id)
        .slice(-STEPS)
        .map(step),
    ),
  );
}
