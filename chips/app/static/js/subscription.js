// This device's Web Push subscription. The page and the service worker both renew it.

import { get, put } from "./api.js";

const fromBase64Url = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));

/** `afresh` drops the browser's subscription first, for when the push service has forgotten it. */
export async function resubscribe({ pushManager }, afresh = false) {
  const applicationServerKey = fromBase64Url((await get("/push")).vapid_public_key);
  const held = await pushManager.getSubscription();
  const heldKey = new Uint8Array(held?.options.applicationServerKey ?? []);
  if (afresh || String(heldKey) !== String(applicationServerKey)) await held?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  const { endpoint, keys } = subscription.toJSON();
  await put("/push/subscription", { endpoint, keys });
}
