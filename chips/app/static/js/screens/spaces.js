// The spaces that this person is in: a project, or a team's channel.

import { emit, get, newId } from "../api.js";
import { dotted } from "../format.js";
import { field, formSheet } from "../forms.js";
import { nameOf, session } from "../live.js";
import { button, empty, heading, list, row, section, tile } from "../widgets.js";

export const changesSpaces = ({ type }) => /^(space|membership|harness)\./.test(type);

export const othersIn = (space) =>
  Object.keys(space.members).filter(
    (id) => id !== session.me.participant_id && !session.people.get(id)?.removed,
  );

function openSpace() {
  formSheet("New space", field("Title", "title", { required: true, autofocus: true }), {
    label: "Open the space",
    submit: async ({ title }) => {
      const space_id = newId("spc");
      await emit("space.created", { space_id, kind: "group", title });
      location.assign(`#/spaces/${space_id}`);
    },
  });
}

const GROUPS = [
  { title: "Projects", glyph: "folder", holds: (space) => space.kind === "direct" && space.key },
  { title: "Teams", glyph: "people", holds: (space) => space.kind !== "direct" },
  { title: "Direct", glyph: "harness", holds: (space) => space.kind === "direct" && !space.key },
];

function drawGroup({ title, glyph, holds }, spaces) {
  const rows = spaces.filter(holds).map((space) =>
    row({
      href: `#/spaces/${space.space_id}`,
      lead: tile(glyph, "plain"),
      title: space.label,
      detail: dotted("You", ...othersIn(space).map(nameOf)),
    }),
  );
  return rows.length > 0 && section(title, list(rows));
}

export default (view) =>
  view.keep(changesSpaces, async () => {
    const { spaces } = await get("/spaces");
    const inUse = spaces.filter((space) => space.kind !== "direct" || othersIn(space).length);
    inUse.sort((a, b) => a.label.localeCompare(b.label));
    const action =
      session.me.role !== "guest" && button("New", openSpace, { glyph: "plus", look: "small" });
    const text = "Each project that an agent works in gets a space, with its runs and messages.";
    view.show(
      heading("Spaces", { action }),
      inUse.length
        ? GROUPS.map((group) => drawGroup(group, inUse))
        : empty("message", "No spaces yet", text),
    );
  });
