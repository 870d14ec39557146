// The people of the workspace.

import { post, remove } from "../api.js";
import { capital, dotted } from "../format.js";
import { choice, confirmSheet, field, formSheet } from "../forms.js";
import { isAdmin, session } from "../live.js";
import { avatar, button, heading, list, note, row } from "../widgets.js";
import { showCode } from "./code.js";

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
      showCode(`Invite ${fields.name}`, await post("/invites", fields, { retry: false })),
  });
}

function manage({ id, name, role }) {
  const dismiss = () => {
    dialog.close();
    const warning = "Their devices stop working at once. What they decided stays in the history.";
    confirmSheet(`Remove ${name}?`, warning, "Remove", () => remove(`/people/${id}`));
  };
  const content = [
    choice("Role", "role", ROLES, { chosen: role }),
    button("Remove from the workspace", dismiss, { look: "wary" }),
  ];
  const dialog = formSheet(name, content, {
    label: "Save",
    submit: (fields) => post(`/people/${id}/role`, fields),
  });
}

function personRow(person) {
  const isMe = person.id === session.me.participant_id;
  const mayManage = isAdmin() && !isMe && person.role !== "owner";
  return row({
    lead: avatar(person.name),
    title: person.name,
    detail: dotted(capital(person.role), isMe && "you", person.away && "away"),
    trail: mayManage && "Change",
    onclick: mayManage && (() => manage(person)),
  });
}

export default (view) =>
  view.keep(
    ({ type }) => /^(person|presence)\./.test(type),
    async () => {
      const people = [...session.people.values()].filter((each) => each.kind === "person");
      const action = isAdmin() && button("Invite", invite, { glyph: "plus", look: "small" });
      view.show(
        heading("People", { action }),
        list(people.map(personRow)),
        note(
          "People see only the spaces that they are in. Add someone to a space to share its runs, and to hand asks on to them.",
        ),
      );
    },
  );
