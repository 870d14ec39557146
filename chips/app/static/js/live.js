// Follows the log by long polls, which pass through any proxy. After sleep or lost signal it does
// not replay what it missed: it starts from the head, and everything on screen reads again.

import { get, setClock, sleep } from "./api.js";

const ROUND_SECONDS = 25;
const GRACE_MS = 8000;
const LONGEST_PAUSE_MS = 5000;
// Between rounds, so that a busy log arrives in batches.
const BREATH_MS = 100;
const TICK_MS = 1000;
const ASLEEP_AFTER_MS = 10_000;

const bus = new EventTarget();
let interruption = new AbortController();

/** `status` is connecting, live, offline or unpaired. */
export const session = { me: null, status: "connecting", people: new Map() };

export const announce = (topic, detail) => bus.dispatchEvent(new CustomEvent(topic, { detail }));

/** Topics: status, tick, asks, synced (read everything again) and events (a batch from the log). */
export function on(topic, listener, signal) {
  bus.addEventListener(topic, (event) => listener(event.detail), { signal });
}

/** A name that is told apart from an equal one, and says if its bearer is gone. */
export const nameOf = (id) =>
  session.people.get(id)?.label ?? (id.startsWith("hrn_") ? "A harness" : "Someone");
export const harnessOf = (work) => session.people.get(work.harness_id)?.label ?? work.harness_name;
/** Those who are still here, of one kind or of both. */
export const everyone = (kind) =>
  [...session.people.values()].filter((each) => !each.removed && (!kind || each.kind === kind));
export const isAdmin = () => ["owner", "admin"].includes(session.me.role);

function setStatus(status) {
  if (session.status === status) return;
  session.status = status;
  announce("status");
}

/** A connection that died silently never fails by itself, so every request has a deadline. */
function within(ms) {
  const request = new AbortController();
  const abort = () => request.abort();
  interruption.signal.addEventListener("abort", abort, { signal: request.signal });
  setTimeout(abort, interruption.signal.aborted ? 0 : ms);
  return { signal: request.signal };
}

async function readPeople() {
  const [me, { participants }] = await Promise.all([
    get("/me", {}, within(GRACE_MS)).then((answer) => {
      setClock(answer.now);
      return answer;
    }),
    get("/participants", { gone: true }, within(GRACE_MS)),
  ]);
  session.me = me;
  session.people = new Map(participants.map((each) => [each.id, each]));
}

const changesPeople = (event) => /^(person|harness|presence|membership)\./.test(event.type);

async function followFromHead(reader) {
  await readPeople();
  let since = session.me.head_seq;
  await reader.readAll();
  setStatus("live");
  announce("synced");
  for (;;) {
    const query = { since, timeout: ROUND_SECONDS, brief: true, limit: 500 };
    const round = await get("/events", query, within(ROUND_SECONDS * 1000 + GRACE_MS));
    // The log moved with nothing to show for it: access to a space was lost, perhaps, or a backup
    // was restored.
    if (!round.events.length && round.head_seq !== since) return;
    since = round.next_cursor ? round.events.at(-1).seq : round.head_seq;
    if (round.events.some(changesPeople)) await readPeople();
    await reader.readChanges(round.events);
    announce("events", round.events);
    await sleep(BREATH_MS);
  }
}

function watchForWaking() {
  const wake = () => interruption.abort();
  window.addEventListener("online", wake);
  window.addEventListener("offline", wake);
  document.addEventListener("visibilitychange", () => document.hidden || wake());
  let lastTick = Date.now();
  setInterval(() => {
    if (!document.hidden && Math.abs(Date.now() - lastTick) > ASLEEP_AFTER_MS) wake();
    lastTick = Date.now();
    announce("tick");
  }, TICK_MS);
}

/** Returns when this device is no longer paired. `reader` is up to date whenever status is live. */
export async function follow(reader) {
  watchForWaking();
  let pause = 0;
  for (;;) {
    interruption = new AbortController();
    try {
      await followFromHead(reader);
    } catch (error) {
      if (error.status === 401) return setStatus("unpaired");
      if (interruption.signal.aborted) continue;
      if (error.status === undefined) reportError(error);
      pause = session.status === "live" ? 250 : Math.min(2 * pause + 250, LONGEST_PAUSE_MS);
      setStatus("offline");
      await new Promise((resolve) => within(pause).signal.addEventListener("abort", resolve));
    }
  }
}
