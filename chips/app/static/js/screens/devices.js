// Paired devices, and the ways that a notification reaches this person.

import { get, post, put, remove } from "../api.js";
import { h } from "../dom.js";
import { ago, clock, dotted, span } from "../format.js";
import { choice, confirmSheet, field, formSheet, VERBATIM } from "../forms.js";
import { nameOf, session } from "../live.js";
import { canPush, pushIsOn, sendTest, turnOffPush, turnOnPush } from "../notifications.js";
import {
  button,
  complain,
  heading,
  iconButton,
  list,
  note,
  row,
  section,
  tile,
  toast,
} from "../widgets.js";
import { showCode } from "./code.js";

// Deliveries and last uses are not in the log, so they are read again by the clock.
const FRESH_SECONDS = 5;
const FINISHES = [
  { value: "0", title: "Always" },
  { value: "120", title: "Over 2 min" },
  { value: "600", title: "Over 10 min" },
  { value: "never", title: "Never" },
];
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
      detail: h("span.line", "Asks that need you, and runs that end"),
      trail: isOn
        ? button("Turn off", andRedraw(turnOff), { look: "small" })
        : button("Turn on", andRedraw(turnOn), { look: "small primary" }),
    }),
  );
}

function whenFinished(seconds, redraw) {
  const chosen = String(seconds ?? "never");
  const isListed = FINISHES.some(({ value }) => value === chosen);
  const options = [
    ...FINISHES,
    ...(isListed ? [] : [{ value: chosen, title: span(seconds * 1000) }]),
  ];
  const onchange = (value) =>
    put("/push/settings", { finish_after_seconds: value === "never" ? null : Number(value) })
      .catch(complain)
      .finally(redraw);
  const title = "Tell me when a run finishes";
  return section(title, choice(title, "finish", options, { look: "segments", chosen, onchange }));
}

function rename({ id, name }) {
  formSheet("Rename", field("Name", "name", { value: name, required: true, autofocus: true }), {
    label: "Save",
    submit: (fields) => post(`/devices/${id}/name`, fields),
  });
}

/** A code that someone else made for this person's account is theirs to know of. */
const othersCodes = (codes) =>
  codes
    .filter((code) => code.participant_id === session.me.participant_id)
    .filter((code) => code.made_by !== code.participant_id)
    .map(({ made_by_name, expires_at }) =>
      h(
        "p.notice.warn",
        `A code made by ${made_by_name} opens your account until ${clock(expires_at)}.`,
      ),
    );

function draw(view, [{ devices }, { routes, finish_after_seconds }, { codes }], redraw) {
  const andRedraw = (work) => () => work().finally(redraw);
  const tester = (route, look = "small") => {
    const test = () => sendTest(route.id).then(() => toast("A test is on its way"));
    return button("Test", andRedraw(test), { look });
  };
  const routeOf = (id) =>
    routes.find((route) => route.kind === "webpush" && route.device_id === id);

  const deviceRow = ({ id, name, participant_id, last_used_at, created_at, code_by }) => {
    const route = routeOf(id);
    const isThis = id === session.me.device_id;
    const whose = isThis ? "This device" : ownerOf({ participant_id });
    const used = last_used_at ? `Last used ${ago(last_used_at)}` : "Not used yet";
    const byAnother = ![participant_id, "system"].includes(code_by ?? "system");
    const codeFrom = byAnother ? `, with a code from ${nameOf(code_by)}` : "";
    const warning = `${isThis ? "This device" : "It"} will need a new code to answer again, and the routes added from it will stop.`;
    const revoke = () =>
      confirmSheet(`Unpair ${name}?`, warning, "Unpair", () => remove(`/devices/${id}`));
    return row({
      lead: tile(/phone|android|ipad/i.test(name) ? "phone" : "desktop", "plain"),
      title: name,
      detail: [
        h("span.line", dotted(whose, !isThis && used)),
        h("span.line", `Paired ${ago(created_at)}${codeFrom}`),
        route && h("span.line", delivery(route), " ", tester(route, "link")),
      ],
      trail: h(
        "span.controls",
        iconButton("edit", `Rename ${name}`, () => rename({ id, name })),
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
    othersCodes(codes),
    section("Notifications", thisDevice(routeOf(session.me.device_id), andRedraw)),
    whenFinished(finish_after_seconds, redraw),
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
    ({ type }) => /^(device|code|route)\./.test(type),
    async () => {
      const lists = await Promise.all(
        ["/devices", "/push", "/pairing-codes"].map((each) => get(each)),
      );
      draw(view, lists, () => redraw());
    },
    { everySeconds: FRESH_SECONDS },
  );
}
