// The page's side of push: the service worker, permission, and notifications that have gone stale.

import { post } from "./api.js";
import { resubscribe } from "./subscription.js";

const OFF = "notifications-off";

export const canPush = () => "PushManager" in window && "Notification" in window;
export const pushIsOn = () =>
  canPush() && Notification.permission === "granted" && !localStorage.getItem(OFF);

const policy = window.trustedTypes?.createPolicy("worker", { createScriptURL: () => "/sw.js" });

/** Gives the registration, once its worker is active. */
async function startWorker() {
  const { serviceWorker } = navigator;
  serviceWorker.onmessage = ({ data }) => location.assign(data.hash || "#/");
  await serviceWorker.register(policy?.createScriptURL("") ?? "/sw.js", { type: "module" });
  return serviceWorker.ready;
}

/** Sends the subscription again, since a browser may change it without saying so. */
export async function renewPush() {
  const registration = await startWorker();
  if (pushIsOn()) await resubscribe(registration);
}

/** Must be called from a tap. Ends with a test push. */
export async function turnOnPush() {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("Notifications are blocked. Allow them for Chips in this device's settings.");
  }
  await resubscribe(await startWorker(), true);
  localStorage.removeItem(OFF);
  await sendTest();
}

export async function turnOffPush() {
  localStorage.setItem(OFF, "yes");
  const { pushManager } = await startWorker();
  await (await pushManager.getSubscription())?.unsubscribe();
}

export async function sendTest(routeId) {
  const { deliveries } = await post("/push/test", { route_id: routeId }, { retry: false });
  const failed = deliveries.find((delivery) => !delivery.ok);
  if (failed) throw new Error(`The test was not delivered. ${failed.detail ?? failed.status}`);
}

/** Closes the notifications of asks for which `isOver(id)` holds. */
export async function clearNotifications(isOver) {
  const registration = await navigator.serviceWorker?.getRegistration();
  for (const notification of (await registration?.getNotifications?.()) ?? []) {
    const { kind, id } = notification.data ?? {};
    if ((kind === "approval" || kind === "question") && isOver(id)) notification.close();
  }
}
