// Tokens: a harness's, and those that only read the audit log. Each is shown once.

import { post, remove } from "../api.js";
import { h } from "../dom.js";
import { ago } from "../format.js";
import { confirmSheet, field, formSheet, sheet } from "../forms.js";
import { nameOf } from "../live.js";
import { button, copyable, iconButton, list, note, row, section, tile } from "../widgets.js";

function showVariables(variables) {
  const lines = Object.entries({ CHIPS_URL: location.origin, ...variables })
    .filter(([, value]) => value)
    .map(([name, value]) => `export ${name}='${value}'`);
  sheet("Copy it now", [
    h("p.soft", "The token is shown only this once."),
    copyable(lines.join("\n")),
  ]);
}

export const showHarnessToken = ({ harness_id, token, space_id }) =>
  showVariables({
    CHIPS_HARNESS_ID: harness_id,
    CHIPS_HARNESS_TOKEN: token,
    CHIPS_SPACE_ID: space_id,
  });

function tokenRow(path, title, detail) {
  const warning = "Whatever uses it is refused from its next request.";
  const revoke = () => confirmSheet("Revoke this token?", warning, "Revoke", () => remove(path));
  const trail = iconButton("trash", "Revoke this token", revoke);
  return row({ lead: tile("key", "plain"), title, detail, trail });
}

export function drawHarnessTokens(harness_id, tokens) {
  const path = `/harnesses/${harness_id}/tokens`;
  const rows = tokens.map(({ id, created_at }) =>
    tokenRow(`${path}/${id}`, h("code", id), `Made ${ago(created_at)}`),
  );
  const make = async () =>
    showHarnessToken({ harness_id, ...(await post(path, {}, { retry: false })) });
  const content = rows.length ? list(rows) : note("None, so this harness cannot call Chips.");
  return section("Tokens", content, button("New token", make, { look: "quiet" }));
}

export function drawAuditTokens(auditors) {
  const rows = auditors.map(({ id, name, created_at, created_by }) =>
    tokenRow(`/auditors/${id}`, name, `Made by ${nameOf(created_by)}, ${ago(created_at)}`),
  );
  const make = () =>
    formSheet("New audit token", field("What it is for", "name", { required: true }), {
      label: "Make a token",
      submit: async (fields) => {
        const { token } = await post("/auditors", fields, { retry: false });
        showVariables({ CHIPS_AUDIT_TOKEN: token });
      },
    });
  const content = rows.length ? list(rows) : note("One reads the whole log, and decides nothing.");
  return section("Audit tokens", content, button("New token", make, { look: "quiet" }));
}
