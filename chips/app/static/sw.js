// Shows pushes, answers from their buttons, and keeps the app's files for when there is no signal.

import { post } from "/app/__VERSION__/js/api.js";
import { resubscribe } from "/app/__VERSION__/js/subscription.js";

const ROOT = "/app/__VERSION__/";
const ASSETS = ["__ASSETS__"];
const PATIENCE_MS = 3000;
const BUTTONS = [
  { action: "approved", title: "Approve" },
  { action: "denied", title: "Deny" },
];

async function install() {
  const cache = await caches.open(ROOT);
  await cache.addAll(["/", ...ASSETS.map((name) => ROOT + name)]);
  await self.skipWaiting();
}

async function activate() {
  const stale = (await caches.keys()).filter((name) => name !== ROOT);
  await Promise.all(stale.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** The server's page if it comes promptly, else the kept one, which will say that it is offline. */
async function page() {
  const fresh = await fetch("/", { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  return fresh && fresh.status < 500 ? fresh : ((await caches.match("/")) ?? fetch("/"));
}

function notify(title, options) {
  const images = { icon: `${ROOT}icons/chip-192.png`, badge: `${ROOT}icons/badge.png` };
  return self.registration.showNotification(title, { ...images, ...options });
}

function show(push) {
  const asks = push.kind === "approval" || push.kind === "question";
  return notify(push.title, {
    body: push.body,
    tag: push.tag,
    // A reminder replaces its ask's notification, and must still be heard.
    renotify: asks && Boolean(push.tag),
    data: push,
    requireInteraction: asks,
    actions: push.kind === "approval" && push.decidable === true ? BUTTONS : [],
  });
}

async function decide(push, decision) {
  try {
    await post(`/approvals/${push.id}/decision`, { decision });
  } catch (error) {
    await notify("Your answer was not confirmed", { body: error.message, data: push });
  }
}

async function open(push) {
  // Only the fragment is taken, so that no push can lead out of the app.
  const { hash } = new URL(push.url, self.location.origin);
  const [client] = await self.clients.matchAll({ type: "window" });
  if (!client) return self.clients.openWindow(`/${hash}`);
  client.postMessage({ hash });
  return client.focus();
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("push", (event) => event.waitUntil(show(event.data.json())));
self.addEventListener("pushsubscriptionchange", (event) =>
  event.waitUntil(resubscribe(self.registration)),
);

self.addEventListener("notificationclick", (event) => {
  const { action, notification } = event;
  notification.close();
  event.waitUntil(action ? decide(notification.data, action) : open(notification.data));
});

self.addEventListener("fetch", (event) => {
  const { pathname } = new URL(event.request.url);
  if (pathname === "/") event.respondWith(page());
  else if (pathname.startsWith(ROOT)) {
    event.respondWith(caches.match(pathname).then((kept) => kept ?? fetch(event.request)));
  }
});
