// Shows an approver what the masks in an open ask stand for. The values are kept nowhere.

import { get } from "../api.js";
import { idOf, pathOf } from "../asks.js";
import { h } from "../dom.js";
import { sheet } from "../forms.js";
import { note } from "../widgets.js";
import { passage } from "./passage.js";

export async function reveal(ask) {
  const { secrets } = await get(`${pathOf(idOf(ask))}/secrets`);
  const entry = ([mask, value]) => h("div", h("dt", mask), h("dd", passage(value)));
  const entries = Object.entries(secrets).map(entry);
  sheet("Secrets in this ask", [
    entries.length > 0 && h("dl.fields.panel", entries),
    note(
      entries.length
        ? "The agent uses these values. The log keeps only the masks."
        : "Chips no longer holds their values.",
    ),
  ]);
}
