// Calls to the server, signed by this device and timed by the server's clock.

import { hex, loadDevice, sign } from "./device.js";
import { parse, stringify } from "./exact.js";
import { Refusal } from "./refusal.js";

const PATIENCE_MS = 35_000;
const WRITE_PATIENCE_MS = 8000;
const SLOWEST_BYTES_PER_MS = 30;
const RETRY_PAUSES_MS = [0, 400, 1500];
const SKEW_TO_CORRECT_MS = 60_000;
const CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

let skew = 0;

/** The server's time. A phone's own clock may be minutes out. */
export const now = () => Date.now() + skew;
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export function setClock(serverTime) {
  skew = Date.parse(serverTime) - Date.now();
}

export function newId(prefix) {
  const random = crypto.getRandomValues(new Uint8Array(26));
  return `${prefix}_${Array.from(random, (byte, at) => CROCKFORD[byte % (at ? 32 : 8)]).join("")}`;
}

function address(path, query = {}) {
  const url = new URL(`/v1${path}`, location.origin);
  for (const [name, value] of Object.entries(query)) {
    if ((value ?? "") !== "") url.searchParams.set(name, value);
  }
  return url.pathname + url.search;
}

async function exchange(call) {
  const { method, target, key, body, token } = call;
  const timestamp = now();
  const device = token ? undefined : await loadDevice();
  const headers = device ? await sign(device, { ...call, timestamp }) : {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (key) headers["Idempotency-Key"] = key;
  if (body) headers["Content-Type"] = "application/json";

  const signal = call.signal ?? AbortSignal.timeout(PATIENCE_MS);
  let response, answer;
  try {
    const options = { method, headers, signal, body: body || undefined, cache: "no-store" };
    response = await fetch(target, options);
    answer = parse(await response.text());
  } catch {
    throw new Refusal(0, "Chips cannot be reached. Check the connection and try again.");
  }
  if (response.ok) return answer;

  const serverTime = response.headers.get("Date");
  const clockIsOut = Math.abs(Date.parse(serverTime) - timestamp) > SKEW_TO_CORRECT_MS;
  if (response.status === 401 && device && clockIsOut && !call.clockWasSet) {
    setClock(serverTime);
    return exchange({ ...call, clockWasSet: true });
  }
  const { message = `Error ${response.status}.`, issues } = answer.error ?? {};
  throw new Refusal(response.status, message, issues);
}

/** Every attempt carries one idempotency key, so a write whose answer was lost happens once. */
async function write(method, path, fields, { token, retry = true } = {}) {
  const key = hex(crypto.getRandomValues(new Uint8Array(16)));
  const call = { method, target: address(path), key, body: fields ? stringify(fields) : "", token };
  if (!retry) return exchange(call);
  const patience = WRITE_PATIENCE_MS + call.body.length / SLOWEST_BYTES_PER_MS;
  for (const pause of RETRY_PAUSES_MS) {
    if (pause) await sleep(pause);
    try {
      return await exchange({ ...call, signal: AbortSignal.timeout(Math.ceil(patience)) });
    } catch (error) {
      if (error.status !== 0 && error.status !== 503) throw error;
    }
  }
  throw new Refusal(0, "Chips did not answer, so this may not have gone through.");
}

export const get = (path, query, options) =>
  exchange({ method: "GET", target: address(path, query), key: "", body: "", ...options });
export const post = (path, fields = {}, options = {}) => write("POST", path, fields, options);
export const put = (path, fields) => write("PUT", path, fields);
export const remove = (path) => write("DELETE", path);
export const emit = (type, fields) => post("/events", { type, ...fields });

/** Every page of the list at `/name`. */
export async function getAll(name, query) {
  const records = [];
  let cursor;
  do {
    const page = await get(`/${name}`, { ...query, limit: 1000, cursor });
    records.push(...page[name]);
    cursor = page.next_cursor;
  } while (cursor);
  return records;
}
