// The harnesses, and how to add one.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { dollars, dotted } from "../format.js";
import { field, form, sheet } from "../forms.js";
import { session } from "../live.js";
import { avatar, button, empty, heading, list, note, row } from "../widgets.js";
import { showHarnessToken } from "./tokens.js";
import { connectCommands } from "./welcome.js";

function connect() {
  const submit = async ({ name }) => {
    const harness = await post("/harnesses", { name }, { retry: false });
    dialog.close();
    showHarnessToken(harness);
  };
  const dialog = sheet("Connect a harness", [
    h("p.soft", "Run this where the agent works."),
    connectCommands(),
    note("Or make a token here, for a script or a CI job."),
    form(field("Name", "name", { required: true }), { label: "Make a token", submit }),
  ]);
}

function harnessRow({ harness_id, label, notes, month_usd, open_asks }) {
  const level = `Level ${notes.level}: ${notes.level_words}`;
  return row({
    href: `#/harnesses/${harness_id}`,
    lead: avatar(label),
    title: label,
    detail: dotted(level, open_asks > 0 && `${open_asks} waiting`),
    corner: month_usd !== null && `${dollars(month_usd)} this month`,
  });
}

export default (view) =>
  view.keep(
    ({ type }) => /^(harness|policy|workspace|approval)\.|^usage$/.test(type),
    async () => {
      const { harnesses } = await get("/harnesses");
      harnesses.sort((a, b) => a.label.localeCompare(b.label));
      const action =
        session.me.role !== "guest" && button("Connect", connect, { glyph: "plus", look: "small" });
      const text = "A harness is the program that runs an agent: Claude Code, Codex, or your own.";
      view.show(
        heading("Harnesses", { action }),
        harnesses.length
          ? list(harnesses.map(harnessRow))
          : empty("harness", "None connected", text),
      );
    },
  );
