// This device's Web Push subscription. The page and the service worker both renew it.

import { get, put } from "./api.js";
import { loadDevice } from "./device.js";

const fromBase64Url = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));

/** `afresh` drops the browser's subscription first. So does a push service that has forgotten it. */
export async function resubscribe({ pushManager }, afresh = false) {
  const [{ vapid_public_key, routes }, device] = await Promise.all([get("/push"), loadDevice()]);
  const route = routes.find((each) => each.kind === "webpush" && each.device_id === device.id);
  const forgotten = [404, 410].includes(route?.last_delivery?.status);
  const applicationServerKey = fromBase64Url(vapid_public_key);
  const held = await pushManager.getSubscription();
  const heldKey = new Uint8Array(held?.options.applicationServerKey ?? []);
  if (afresh || forgotten || String(heldKey) !== String(applicationServerKey))
    await held?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  const { endpoint, keys } = subscription.toJSON();
  await put("/push/subscription", { endpoint, keys });
}
