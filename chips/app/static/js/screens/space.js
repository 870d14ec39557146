// One space: its messages and runs, and who is in it.

import { emit, get } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, count } from "../format.js";
import { choice, confirmSheet, form, sheet } from "../forms.js";
import { nameOf, session } from "../live.js";
import { Refusal } from "../refusal.js";
import { avatar, button, empty, heading, iconButton, list, row } from "../widgets.js";
import { composer } from "./composer.js";
import { changesSpaces, othersIn, titleOf } from "./spaces.js";
import { showLatest, Timeline } from "./timeline.js";

const TYPES = ["message.post", "run.started", "run.completed", "run.failed", "run.cancel"];

function showMembers({ space_id, members }) {
  const me = session.me.participant_id;
  const owns = members[me] === "owner";
  const change = async (type, fields) => {
    await emit(type, { space_id, ...fields });
    dialog.close();
  };
  const memberRow = ([participant_id, role]) => {
    const name = nameOf(participant_id);
    const warning = "They will no longer read this space, or answer its asks.";
    const takeOut = () => change("membership.removed", { participant_id });
    const leave = () => confirmSheet(`Remove ${name}?`, warning, "Remove", takeOut);
    const trail = owns && participant_id !== me && iconButton("close", `Remove ${name}`, leave);
    return row({ lead: avatar(name), title: name, detail: capital(role), trail });
  };
  const outsiders = [...session.people.values()]
    .filter((each) => !(each.id in members))
    .map(({ id, name, kind }) => ({ value: id, title: name, detail: capital(kind) }));
  const add = ({ participant_id }) => {
    const role = session.people.get(participant_id).role === "guest" ? "guest" : "member";
    return change("membership.added", { participant_id, role });
  };
  const dialog = sheet("Members", [
    list(
      Object.entries(members)
        .filter(([id]) => session.people.has(id))
        .map(memberRow),
    ),
    owns &&
      outsiders.length > 0 &&
      form(choice("Who to add", "participant_id", outsiders), {
        label: "Add to this space",
        submit: add,
      }),
  ]);
}

export default async function showSpace(view, space_id) {
  const top = h("div");
  const timeline = new Timeline({ space_id, type: TYPES.join() });
  const matters = (event) =>
    changesSpaces(event) || (event.space_id === space_id && TYPES.includes(event.type));
  const redraw = await view.keep(matters, async () => {
    const [{ spaces }] = await Promise.all([get("/spaces"), timeline.read()]);
    const space = spaces.find((each) => each.space_id === space_id);
    if (!space) throw new Refusal(404, "There is no such space, or you are not in it.");
    const members = count(othersIn(space).length + 1, "member");
    const action = button(members, () => showMembers(space), { glyph: "people", look: "small" });
    fill(
      top,
      heading(titleOf(space), {
        back: { href: "#/spaces", title: "Spaces" },
        action,
        look: "long",
      }),
      timeline.isEmpty &&
        empty("message", "Nothing here yet", "Messages and runs will appear here."),
    );
  });
  const eventFor = ({ text }) => ["message.post", { space_id, text }];
  view.show(
    top,
    timeline.element,
    composer({ draft: space_id, placeholder: "Write a message", eventFor, sent: redraw }),
  );
  if (!view.signal.aborted) showLatest();
}
