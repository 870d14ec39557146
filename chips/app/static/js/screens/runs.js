// The runs, newest first.

import { dollars, dotted, stamp } from "../format.js";
import { harnessOf } from "../live.js";
import { row, tile } from "../widgets.js";
import { listing } from "./listing.js";

export const STATES = {
  running: { title: "Running", tone: "good", glyph: "runs" },
  waiting: { title: "Waiting", tone: "warn", glyph: "clock" },
  paused: { title: "Paused", tone: "warn", glyph: "pause" },
  done: { title: "Done", tone: "plain", glyph: "check" },
  failed: { title: "Failed", tone: "bad", glyph: "alert" },
  cancelled: { title: "Stopped", tone: "plain", glyph: "stop" },
};

/** Usage of a model with no price is never shown as free. */
export function costOf({ cost_usd, unpriced }) {
  if (cost_usd === null) return unpriced ? "Unpriced" : null;
  return dollars(cost_usd) + (unpriced ? "+" : "");
}

function runRow(run) {
  const { title, tone, glyph } = STATES[run.state];
  return row({
    href: `#/runs/${run.run_id}`,
    lead: run.unapproved > 0 ? tile("alert", "bad") : tile(glyph, tone),
    title: run.goal || "Untitled run",
    detail: dotted(
      title,
      costOf(run),
      run.unapproved > 0 && `${run.unapproved} unapproved`,
      harnessOf(run),
      run.space_title !== run.harness_name && run.space_title,
    ),
    corner: stamp(run.ended_at ?? run.started_at),
  });
}

const filter = (title, state, ...nothing) => ({ title, name: "runs", query: { state }, nothing });

export default (view) =>
  listing(view, {
    title: "Runs",
    placeholder: "Search runs",
    drawRow: runRow,
    matters: (event) => event.run_id,
    filters: [
      filter("All", null, "runs", "No runs yet", "Each task that you give an agent becomes a run."),
      filter("Active", "open", "moon", "All quiet", "No agent is at work just now."),
      filter("Failed", "failed", "check", "No failures", "No run has failed."),
    ],
  });
