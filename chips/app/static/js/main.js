// Starts the app: pairs this browser if need be, then follows the log.

import { get } from "./api.js";
import * as asks from "./asks.js";
import { loadDevice } from "./device.js";
import { fill, h } from "./dom.js";
import { dropAllDrafts } from "./drafts.js";
import { drawFrame } from "./frame.js";
import { listenToKeys } from "./keys.js";
import { follow, on, session } from "./live.js";
import { clearNotifications, pushIsOn, renewPush } from "./notifications.js";
import { startRouting } from "./router.js";
import { empty, heading, toast } from "./widgets.js";

const pairing = () => import("./screens/pair.js");

/** The code in a pairing link, which is taken out of the address and so out of the history. */
function takeCode() {
  const code = new URLSearchParams(location.hash.slice(1)).get("pair");
  if (code !== null) history.replaceState(null, "", "/");
  return code;
}

const isRevoked = () =>
  get("/me").then(
    () => false,
    (error) => error.status === 401,
  );

function showOffline(main) {
  const text = "Chips cannot be reached from here. Your inbox appears as soon as it can.";
  fill(main, h("div.screen", heading("Inbox"), empty("globe", "No connection", text)));
}

/** Tries each time that the link comes back, until it has worked once. */
function keepPushAlive() {
  const done = new AbortController();
  const renew = () =>
    renewPush().then(
      () => done.abort(),
      (error) => pushIsOn() && toast(`Notifications may not arrive. ${error.message}`, "bad"),
    );
  on("synced", renew, done.signal);
  renew();
}

async function run() {
  const main = drawFrame();
  const starting = new AbortController();
  on("status", () => session.status === "offline" && showOffline(main), starting.signal);
  on(
    "synced",
    async () => {
      starting.abort();
      listenToKeys();
      await startRouting(main);
      // Only now, so that keeping the other screens for later does not delay the first card.
      keepPushAlive();
      // Without this, a browser that is short of space may evict the key.
      navigator.storage?.persist?.();
    },
    starting.signal,
  );
  on("asks", () => clearNotifications((id) => !asks.openAsks.has(id)));
  await follow(asks);
}

async function start() {
  // A pairing link opened in a tab that already shows Chips changes only the fragment.
  window.addEventListener(
    "hashchange",
    () => location.hash.startsWith("#pair=") && location.reload(),
  );
  const code = takeCode();
  if (!window.isSecureContext) return (await pairing()).explainPlainHttp();
  const paired = (await loadDevice()) && !(code && (await isRevoked()));
  const news = paired
    ? code && "This device is already paired"
    : await (await pairing()).pair({ code });
  const running = run();
  if (news) toast(news);
  await running;
  dropAllDrafts();
  await (await pairing()).pair({ revoked: true });
  location.reload();
}

start();
