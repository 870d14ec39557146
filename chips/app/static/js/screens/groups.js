// Groups of people, which rules name as their approvers.

import { post, remove } from "../api.js";
import { choice, confirmSheet, field, formSheet, VERBATIM } from "../forms.js";
import { everyone, isAdmin, nameOf } from "../live.js";
import { button, list, note, row, section, tile } from "../widgets.js";

function editGroup({ name, members = [] }) {
  const people = everyone("person").map(({ id, label }) => ({ value: id, title: label }));
  const drop = () => {
    dialog.close();
    const warning = "Its people stay in the workspace.";
    const path = `/groups/${encodeURIComponent(name)}`;
    confirmSheet(`Remove ${name}?`, warning, "Remove", () => remove(path));
  };
  const content = [
    !name && field("Name", "name", { ...VERBATIM, placeholder: "sre", required: true }),
    choice("Members", "add", people, { multiple: true, chosen: members }),
    name && button("Remove this group", drop, { look: "wary" }),
  ];
  const submit = (fields, all) => {
    const chosen = all.getAll("add");
    return post("/groups", {
      name: name ?? fields.name.trim(),
      add: chosen.filter((id) => !members.includes(id)),
      remove: members.filter((id) => !chosen.includes(id)),
    });
  };
  const dialog = formSheet(name ?? "New group", content, { label: "Save", submit });
}

const groupRow = (group) =>
  row({
    lead: tile("people", "plain"),
    title: group.name,
    detail: group.members.map(nameOf).join(", ") || "Nobody",
    trail: isAdmin() && "Change",
    onclick: isAdmin() && (() => editGroup(group)),
  });

export const drawGroups = (groups) =>
  section(
    "Groups",
    groups.length ? list(groups.map(groupRow)) : note("A rule can send an ask to a group."),
    isAdmin() && button("New group", () => editGroup({}), { look: "quiet" }),
  );
