// A run at a glance: what it said last, what went wrong, and what it did.

import { markdown } from "../card/markdown.js";
import { passage } from "../card/passage.js";
import { fill, h } from "../dom.js";
import { number } from "../format.js";
import { section } from "../widgets.js";
import { drawEntry } from "./timeline.js";

const entries = (rows) => h("ol.timeline", rows.map(drawEntry));
const paths = (files) =>
  h(
    "ol.files",
    files.map((path) => h("li.mono", passage(path))),
  );

/** By the story's field: the title, how its items are drawn, and whether a few start unfolded. */
const PARTS = {
  unapproved: { title: "Ran without approval", draw: entries, tone: "bad", isOpen: true },
  refused: { title: "Refused", draw: entries, isOpen: true },
  questions: { title: "Questions", draw: entries, isOpen: true },
  files: { title: "Files changed", draw: paths, isOpen: true },
  commands: { title: "Commands", draw: entries },
};
const MOST_UNFOLDED = 5;

/** Gives the element, and a function that draws a story in it and leaves each fold as it is. */
export function storyPanel() {
  const said = h("div");
  const folds = new Map(
    Object.keys(PARTS).map((name) => [name, h("details.part", { hidden: true })]),
  );
  const summary = section("Summary", h("div.list", [...folds.values()]));
  let message;

  async function draw(story) {
    if (story.final_message !== message) {
      message = story.final_message;
      const panel = message && h("div.panel", await markdown(message));
      fill(
        said,
        panel && section(story.run.state === "failed" ? "Why it failed" : "Final message", panel),
      );
    }
    for (const [name, { title, draw: drawItems, tone, isOpen }] of Object.entries(PARTS)) {
      const [fold, items, total] = [folds.get(name), story[name], story.counts[name]];
      if (fold.hidden) fold.open = isOpen && total <= MOST_UNFOLDED;
      fold.hidden = !total;
      const rest = total > items.length && `The last ${items.length}. The timeline has them all.`;
      const top = h(
        "summary",
        h("span", title),
        h("span.tag", { class: tone ?? "plain" }, number(total)),
      );
      fill(fold, top, rest && h("p.caption", rest), drawItems(items));
    }
    summary.hidden = [...folds.values()].every((fold) => fold.hidden);
  }
  return { element: h("div", said, summary), draw };
}
