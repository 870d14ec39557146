// The harnesses, and how to add one.

import { get, post } from "../api.js";
import { h } from "../dom.js";
import { dollars, dotted } from "../format.js";
import { field, form, sheet } from "../forms.js";
import { session } from "../live.js";
import { avatar, button, copyable, empty, heading, list, note, row } from "../widgets.js";
import { LEVELS } from "./policy.js";
import { connectCommands } from "./welcome.js";

export function showToken({ harness_id, token, space_id }) {
  const variables = {
    CHIPS_URL: location.origin,
    CHIPS_HARNESS_ID: harness_id,
    CHIPS_HARNESS_TOKEN: token,
    CHIPS_SPACE_ID: space_id,
  };
  const lines = Object.entries(variables)
    .filter(([, value]) => value)
    .map(([name, value]) => `export ${name}='${value}'`);
  sheet("Copy it now", [
    h("p.soft", "The token is shown only this once."),
    copyable(lines.join("\n")),
  ]);
}

function connect() {
  const submit = async ({ name }) => {
    const harness = await post("/harnesses", { name }, { retry: false });
    dialog.close();
    showToken(harness);
  };
  const dialog = sheet("Connect a harness", [
    h("p.soft", "Run this where the agent works."),
    connectCommands(),
    note("Or make a token here, for a script or a CI job."),
    form(field("Name", "name", { required: true }), { label: "Make a token", submit }),
  ]);
}

function harnessRow({ harness_id, name, policy, month_usd, open_asks }) {
  const level = `Level ${policy.autonomy}: ${LEVELS[policy.autonomy].title.toLowerCase()}`;
  return row({
    href: `#/harnesses/${harness_id}`,
    lead: avatar(name),
    title: name,
    detail: dotted(level, open_asks > 0 && `${open_asks} waiting`),
    corner: `${dollars(month_usd)} this month`,
  });
}

export default (view) =>
  view.keep(
    ({ type }) => /^(harness|policy|approval)\.|^usage$/.test(type),
    async () => {
      const harnesses = (await get("/harnesses")).harnesses
        .filter((each) => !each.removed)
        .sort((a, b) => a.name.localeCompare(b.name));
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
