// This browser's identity. Its key cannot be exported, and lives in IndexedDB, where the service
// worker finds it too.

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

async function withStore(mode, use) {
  const opening = indexedDB.open("chips");
  opening.onupgradeneeded = () => opening.result.createObjectStore("device");
  const database = await settled(opening);
  try {
    return await settled(use(database.transaction("device", mode).objectStore("device")));
  } finally {
    database.close();
  }
}

/** `{id, key}`, or undefined before pairing. */
export const loadDevice = () => withStore("readonly", (store) => store.get("this"));
export const saveDevice = (device) => withStore("readwrite", (store) => store.put(device, "this"));

const base64 = (buffer) => btoa(String.fromCharCode(...new Uint8Array(buffer)));

export const hex = (buffer) =>
  Array.from(new Uint8Array(buffer), (byte) => byte.toString(16).padStart(2, "0")).join("");

export async function newKey() {
  const pair = await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]);
  const publicKey = base64(await crypto.subtle.exportKey("raw", pair.publicKey));
  return { key: pair.privateKey, publicKey };
}

export async function sign(device, { method, target, timestamp, key, body }) {
  const encoder = new TextEncoder();
  const digest = hex(await crypto.subtle.digest("SHA-256", encoder.encode(body)));
  const text = [method, target, timestamp, key, digest].join("\n");
  return {
    "X-Chips-Device": device.id,
    "X-Chips-Timestamp": String(timestamp),
    "X-Chips-Signature": base64(
      await crypto.subtle.sign("Ed25519", device.key, encoder.encode(text)),
    ),
  };
}
