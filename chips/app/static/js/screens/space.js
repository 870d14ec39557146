// One space: its messages and runs, and who is in it.

import { emit, get } from "../api.js";
import { fill, h } from "../dom.js";
import { capital, count } from "../format.js";
import { choice, confirmSheet, form, sheet } from "../forms.js";
import { everyone, session } from "../live.js";
import { Refusal } from "../refusal.js";
import { avatar, button, empty, heading, iconButton, list, row } from "../widgets.js";
import { composer } from "./composer.js";
import { changesSpaces, othersIn } from "./spaces.js";
import { showLatest, Timeline } from "./timeline.js";

const VERBS = {
  "message.post": "Wrote",
  "run.started": "Started a run",
  "run.completed": "Finished",
  "run.failed": "Failed",
  "run.cancel": "Stopped a run",
};
const TYPES = Object.keys(VERBS);
const MOST_EVENTS = 1000;

const asRow = ({ actor, run_id, ...event }) => ({
  ...event,
  verb: VERBS[event.type],
  detail: event.text ?? event.goal ?? event.summary ?? event.error ?? event.reason,
  by: actor.id,
  href: run_id && `#/runs/${run_id}`,
});

/** The log is read from its end, so going back takes all that one request may give. */
async function readPage(space_id, { before, limit }) {
  const last = before ? MOST_EVENTS : limit;
  const query = { space_id, type: TYPES.join(), brief: true, last, limit: last };
  const { events } = await get("/events", query);
  const rows = events.filter(({ seq }) => !before || seq < before).map(asRow);
  return { rows, next_cursor: !before && events.length === last ? events[0].seq : null };
}

function showMembers({ space_id, members }) {
  const me = session.me.participant_id;
  const owns = members[me] === "owner";
  const change = async (type, fields) => {
    await emit(type, { space_id, ...fields });
    dialog.close();
  };
  const mayMove = ({ id, owner_id }) => id !== me && (owns || owner_id === me);
  const memberRow = (member) => {
    const { id, label, kind } = member;
    const warning =
      kind === "person"
        ? "They and their harnesses will no longer read this space, or answer its asks."
        : "It will no longer work in this space, and its open asks here will close.";
    const takeOut = () => change("membership.removed", { participant_id: id });
    const leave = () => confirmSheet(`Remove ${label}?`, warning, "Remove", takeOut);
    const trail = mayMove(member) && iconButton("close", `Remove ${label}`, leave);
    return row({ lead: avatar(label), title: label, detail: capital(members[id]), trail });
  };
  const outsiders = everyone()
    .filter((each) => !(each.id in members) && mayMove(each))
    .map(({ id, label, kind }) => ({ value: id, title: label, detail: capital(kind) }));
  const add = ({ participant_id }) => {
    const role = session.people.get(participant_id).role === "guest" ? "guest" : "member";
    return change("membership.added", { participant_id, role });
  };
  const dialog = sheet("Members", [
    list(
      everyone()
        .filter(({ id }) => id in members)
        .map(memberRow),
    ),
    outsiders.length > 0 &&
      form(choice("Who to add", "participant_id", outsiders), {
        label: "Add to this space",
        submit: add,
      }),
  ]);
}

export default async function showSpace(view, space_id) {
  const top = h("div");
  const timeline = new Timeline((page) => readPage(space_id, page), view.memory);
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
      heading(space.label, {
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
