// The screens that a phone's tab bar has no room for, and this person's presence.

import { emit } from "../api.js";
import { h } from "../dom.js";
import { capital, dotted } from "../format.js";
import { TABS } from "../frame.js";
import { session } from "../live.js";
import { avatar, busy, heading, list, note, row, section, tile } from "../widgets.js";

function awaySwitch() {
  const control = h("button.switch", {
    type: "button",
    role: "switch",
    "aria-label": "Away from the desk",
    "aria-checked": String(Boolean(session.me.away)),
    onclick: () => busy(control, () => emit("presence.updated", { away: !session.me.away })),
  });
  return row({
    lead: tile("moon", "plain"),
    title: "Away from the desk",
    detail: h("span.line", "A finished turn notifies you, and waits for your reply"),
    trail: control,
  });
}

export default (view) =>
  view.keep(
    ({ type }) => type === "presence.updated",
    async () => {
      const { name, role, version } = session.me;
      const links = TABS.filter((tab) => tab.extra).map(({ path, title, glyph }) =>
        row({ href: `#/${path}`, lead: tile(glyph, "good"), title }),
      );
      view.show(
        heading("More"),
        list(links),
        section(
          "You",
          list(row({ lead: avatar(name), title: name, detail: capital(role) }), awaySwitch()),
        ),
        note(dotted(`Chips ${version}`, location.host)),
      );
    },
  );
