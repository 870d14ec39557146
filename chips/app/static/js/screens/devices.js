// Paired devices, and the ways that a notification reaches this person.

import { get, post, remove } from "../api.js";
import { h } from "../dom.js";
import { ago, dotted } from "../format.js";
import { choice, confirmSheet, field, formSheet, VERBATIM } from "../forms.js";
import { nameOf, session } from "../live.js";
import { canPush, pushIsOn, sendTest, turnOffPush, turnOnPush } from "../notifications.js";
import { button, heading, iconButton, list, note, row, section, tile, toast } from "../widgets.js";
import { showCode } from "./code.js";

const KINDS = [
  { value: "ntfy", title: "ntfy" },
  { value: "webhook", title: "Webhook" },
];

const ownerOf = ({ participant_id }) =>
  participant_id !== session.me.participant_id && nameOf(participant_id);

function delivery({ last_delivery: last }) {
  if (!last) return "Nothing sent yet";
  if (last.ok) return `Last sent ${ago(last.at)}`;
  return h("span.failure", dotted(`Failed ${ago(last.at)}`, last.detail ?? last.status));
}

function addRoute(redraw) {
  const content = [
    choice("Kind", "kind", KINDS, { look: "segments" }),
    field("Address", "url", {
      ...VERBATIM,
      type: "url",
      required: true,
      placeholder: "https://",
      hint: "An ntfy topic's address, or a Slack-compatible incoming webhook.",
    }),
    field("Name, if you like", "label"),
    field("Access token, if the topic needs one", "token", { ...VERBATIM, type: "password" }),
    note("These carry a link to the card, and nothing that could decide it."),
  ];
  formSheet("Add a route", content, {
    label: "Add",
    submit: async ({ kind, url, label, token }) => {
      await post("/push/routes", {
        kind,
        url: url.trim(),
        label: label.trim() || undefined,
        token: token.trim() || undefined,
      });
      await redraw();
    },
  });
}

/** `andRedraw` wraps an action, so that the screen shows its outcome even if it fails. */
function thisDevice(route, andRedraw) {
  if (!canPush()) {
    return note(
      "This browser takes no notifications. On an iPhone, add Chips to the Home Screen first.",
    );
  }
  const isOn = route && pushIsOn();
  const turnOn = async () => {
    await turnOnPush();
    toast("A test is on its way");
  };
  const turnOff = async () => {
    await turnOffPush();
    await remove(`/push/routes/${route.id}`);
  };
  return list(
    row({
      lead: tile("bell", isOn ? "good" : "plain"),
      title: isOn ? "On for this device" : "Off for this device",
      detail: h("span.line", "Asks that need you, and failed runs"),
      trail: isOn
        ? button("Turn off", andRedraw(turnOff), { look: "small" })
        : button("Turn on", andRedraw(turnOn), { look: "small primary" }),
    }),
  );
}

function draw(view, devices, routes, redraw) {
  const andRedraw = (work) => () => work().finally(redraw);
  const tester = (route) => {
    const test = () => sendTest(route.id).then(() => toast("A test is on its way"));
    return button("Test", andRedraw(test), { look: "small" });
  };
  const routeOf = (id) =>
    routes.find((route) => route.kind === "webpush" && route.device_id === id);

  const deviceRow = ({ id, name, participant_id, created_at }) => {
    const route = routeOf(id);
    const isThis = id === session.me.device_id;
    const whose = isThis ? "This device" : ownerOf({ participant_id });
    const warning = `${isThis ? "This device" : "It"} will need a new code to answer again, and the routes added from it will stop.`;
    const revoke = () =>
      confirmSheet(`Unpair ${name}?`, warning, "Unpair", () => remove(`/devices/${id}`));
    return row({
      lead: tile(/phone|android|ipad/i.test(name) ? "phone" : "desktop", "plain"),
      title: name,
      detail: [
        h("span.line", dotted(whose, `Paired ${ago(created_at)}`)),
        route && h("span.line", delivery(route)),
      ],
      trail: h(
        "span.controls",
        route && tester(route),
        iconButton("trash", `Unpair ${name}`, revoke),
      ),
    });
  };
  const routeRow = (route) => {
    const drop = andRedraw(() => remove(`/push/routes/${route.id}`));
    const confirm = () => confirmSheet("Remove this route?", route.label, "Remove", drop);
    return row({
      lead: tile(route.kind === "ntfy" ? "bell" : "message", "plain"),
      title: route.label,
      detail: [h("span.line", ownerOf(route)), h("span.line", delivery(route))],
      trail: h(
        "span.controls",
        tester(route),
        iconButton("trash", `Remove ${route.label}`, confirm),
      ),
    });
  };

  const pair = async () =>
    showCode("Pair a device", await post("/pairing-codes", {}, { retry: false }));
  const others = routes.filter((route) => route.kind !== "webpush");
  view.show(
    heading("Devices", { action: button("Pair", pair, { glyph: "plus", look: "small" }) }),
    section("Notifications", thisDevice(routeOf(session.me.device_id), andRedraw)),
    section("Paired", list(devices.map(deviceRow))),
    section(
      "Other routes",
      others.length
        ? list(others.map(routeRow))
        : note("Be told through ntfy, or in a team's chat."),
      button("Add", () => addRoute(redraw), { look: "quiet" }),
    ),
  );
}

export default async function showDevices(view) {
  const redraw = await view.keep(
    ({ type }) => type.startsWith("device."),
    async () => {
      const [{ devices }, { routes }] = await Promise.all([get("/devices"), get("/push")]);
      draw(view, devices, routes, () => redraw());
    },
  );
}
