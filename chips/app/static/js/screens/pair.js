// Everything before the inbox: installing on an iPhone, pairing, and turning notifications on.

import { post } from "../api.js";
import { newKey, saveDevice } from "../device.js";
import { fill, h } from "../dom.js";
import { field, form, VERBATIM } from "../forms.js";
import { icon, logo } from "../icons.js";
import { canPush, turnOnPush } from "../notifications.js";
import { button, copyable, note } from "../widgets.js";

const PLATFORMS = ["iPhone", "iPad", "Android", "Mac", "Windows", "Linux"];
const BROWSERS = [["Edg", "Edge"], ["Firefox"], ["Chrome"], ["CriOS", "Chrome"], ["Safari"]];

function platform() {
  const name = PLATFORMS.find((each) => navigator.userAgent.includes(each));
  // An iPad calls itself a Mac.
  return name === "Mac" && navigator.maxTouchPoints > 1 ? "iPad" : name;
}

function deviceName() {
  const browser = BROWSERS.find(([mark]) => navigator.userAgent.includes(mark))?.at(-1);
  return [!navigator.standalone && browser, platform()].filter(Boolean).join(" on ") || "Browser";
}

const isInstalled = () => navigator.standalone || matchMedia("(display-mode: standalone)").matches;
const mustInstall = () => ["iPhone", "iPad"].includes(platform()) && !isInstalled();

function show(title, text, ...content) {
  const top = h("header", logo(), h("h1", title), h("p.soft", text));
  fill(document.body, h("main.gate", top, content));
}

const steps = (...items) =>
  h(
    "ol.steps",
    items.map((item) => h("li", h("div.step", item))),
  );

export function explainPlainHttp() {
  const port = location.port || 80;
  show(
    "Chips needs HTTPS here",
    "Over plain HTTP a browser cannot keep a signing key or receive notifications, so this device cannot be paired at this address.",
    steps(
      [
        h("p", "Give the server an HTTPS address. With Tailscale on it and on this device:"),
        copyable(`tailscale serve --bg ${port}`),
      ],
      [
        h("p", "Start Chips with the address that it prints:"),
        copyable("chips up --public-url https://NAME.ts.net"),
      ],
      [h("p", "Scan a new code:"), copyable("chips pair")],
    ),
    note(
      "Caddy or your own certificate files work too: see docs/phone.md. On the server itself, open ",
      h("code", `http://localhost:${port}`),
      ".",
    ),
  );
}

/** Resolves only if the person would rather pair Safari, which spends the code. */
function explainInstalling(code) {
  return new Promise((resolve) => {
    show(
      "Add Chips to your Home Screen",
      `An ${platform()} gives notifications only to an app that is installed.`,
      steps(
        h("p", "Tap ", h("strong", "Share "), icon("share"), " in Safari."),
        h("p", "Choose ", h("strong", "Add to Home Screen"), "."),
        code
          ? [
              h("p", "Open Chips from there, and enter this code. It is still unused."),
              copyable(code),
            ]
          : h("p", "Open Chips from there, and enter your pairing code."),
      ),
      button("Stay in Safari, without notifications", resolve, { look: "quiet" }),
    );
  });
}

/** An installed app keeps its key apart from the browser's, in which links from elsewhere open. */
function explainLink() {
  return new Promise((resolve) => {
    show(
      "Open the Chips app",
      "This link opened in a browser that is not paired. If Chips is on your Home Screen, open it from there: whatever waits for you is in its inbox.",
      button("Pair this browser too", resolve, { look: "wide" }),
    );
  });
}

/** The key that this browser has is replaced only once the new one works. */
async function spend(code, name) {
  const made = await newKey().catch(() => {
    throw new Error(
      "This browser cannot make an Ed25519 key. That takes iOS 17, Chrome 137 or later.",
    );
  });
  const fields = { code, name, public_key: made.publicKey };
  const account = await post("/pair", fields, { retry: false });
  await saveDevice({ id: account.device_id, key: made.key });
  return account;
}

function askForCode(problem) {
  return new Promise((resolve) => {
    const fields = [
      field("Pairing code", "code", {
        ...VERBATIM,
        class: "pairing-code",
        autocapitalize: "characters",
        placeholder: "XXXX-XXXX-XXXX",
        required: true,
      }),
      field("Name of this device", "name", { value: deviceName(), required: true }),
    ];
    const submit = async ({ code, name }) =>
      resolve(await spend(code.split("#pair=").at(-1).trim(), name));
    const pairing = form(fields, { label: "Pair", submit });
    fill(pairing.querySelector(".problem"), problem);
    show(
      "Pair this device",
      "A code opens one person's account. Get yours under Devices on a device that you have paired, or ask an admin for a new code in your name.",
      pairing,
      note("If this server is your own, run ", h("code", "chips pair"), " on it."),
    );
  });
}

function offerNotifications({ name }) {
  return new Promise((resolve) => {
    const turnOn = form([], {
      label: "Turn on notifications",
      submit: async () => {
        await turnOnPush();
        show(
          "A test is on its way",
          "The push service has taken it. If nothing appears, look at this device's notification and focus settings.",
          button("Open the inbox", resolve, { look: "primary wide" }),
        );
      },
    });
    show(
      `Paired as ${name}`,
      "Let Chips tell you when an agent is waiting. Only asks that need a person, failures and the end of a long run will notify you.",
      turnOn,
      button("Not now", resolve, { look: "quiet" }),
    );
  });
}

/** Resolves once this browser is a paired device, with any news that it has not yet shown. */
export async function pair({ code, revoked }) {
  const followedLink = !revoked && /^#\/\w+\/\w/.test(location.hash) && !isInstalled();
  if (followedLink) await explainLink();
  else if (mustInstall() && !revoked) await explainInstalling(code);
  const account = code
    ? await spend(code, deviceName()).catch((error) => askForCode(error.message))
    : await askForCode(revoked && "This device is no longer paired.");
  // Whoever just ran `chips up` goes straight to the inbox, which offers notifications later.
  const atTheServer = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  if (!canPush() || atTheServer) return `Paired as ${account.name}`;
  await offerNotifications(account);
}
