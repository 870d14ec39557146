// The people of the workspace.

import { get, post, remove } from "../api.js";
import { capital, dotted } from "../format.js";
import { choice, confirmSheet, field, formSheet } from "../forms.js";
import { everyone, isAdmin, session } from "../live.js";
import { avatar, button, heading, list, note, row } from "../widgets.js";
import { showCode } from "./code.js";
import { drawGroups } from "./groups.js";
import { drawAuditTokens } from "./tokens.js";

const ROLES = [
  {
    value: "member",
    title: "Member",
    detail: "Connects harnesses, answers and steers in their spaces",
  },
  { value: "admin", title: "Admin", detail: "Also manages people, prices and every harness" },
  { value: "guest", title: "Guest", detail: "Reads, and answers only what is sent to them" },
];

function invite() {
  const content = [
    field("Name", "name", { required: true, autofocus: true }),
    choice("Role", "role", ROLES),
  ];
  formSheet("Invite someone", content, {
    label: "Make an invitation",
    submit: async (fields) =>
      showCode("Invitation", await post("/invites", fields, { retry: false })),
  });
}

function manage({ id, label: name, role }) {
  const dismiss = () => {
    dialog.close();
    const warning =
      "Their devices and harnesses stop working at once. What they decided stays in the history.";
    confirmSheet(`Remove ${name}?`, warning, "Remove", () => remove(`/people/${id}`));
  };
  const newCode = async () => {
    const made = await post(`/people/${id}/codes`, {}, { retry: false });
    dialog.close();
    await showCode("A new code", made);
  };
  const setRole = (fields) => post(`/people/${id}/role`, fields);
  const save = (fields) => {
    if (fields.role !== "guest" || role === "guest") return setRole(fields);
    const warning = "A guest has no harnesses, so theirs will be retired.";
    confirmSheet(`Make ${name} a guest?`, warning, "Make a guest", () => setRole(fields));
  };
  const content = [
    choice("Role", "role", ROLES, { chosen: role }),
    button("Give them a new pairing code", newCode, { glyph: "key" }),
    button("Remove from the workspace", dismiss, { look: "wary" }),
  ];
  const dialog = formSheet(name, content, {
    label: "Save",
    submit: save,
  });
}

function personRow(person) {
  const isMe = person.id === session.me.participant_id;
  const mayManage = isAdmin() && !isMe && person.role !== "owner";
  return row({
    lead: avatar(person.name),
    title: person.label,
    detail: dotted(capital(person.role), isMe && "you", person.away && "away"),
    trail: mayManage && "Change",
    onclick: mayManage && (() => manage(person)),
  });
}

export default (view) =>
  view.keep(
    ({ type }) => /^(person|presence|group|auditor)\./.test(type),
    async () => {
      const [grouped, audited] = await Promise.all([
        session.me.role !== "guest" && get("/groups"),
        isAdmin() && get("/auditors"),
      ]);
      const action = isAdmin() && button("Invite", invite, { glyph: "plus", look: "small" });
      view.show(
        heading("People", { action }),
        list(everyone("person").map(personRow)),
        note(
          "People see only the spaces that they are in. Add someone to a space to share its runs, and to hand asks on to them.",
        ),
        grouped && drawGroups(grouped.groups),
        audited && drawAuditTokens(audited.auditors),
      );
    },
  );
