// The open asks, approvals and questions alike, kept level with the log.

import { get, getAll } from "./api.js";
import { announce, session } from "./live.js";

const MOST_READ_SINGLY = 12;

/** By id. A record from a list may be abridged: a card reads the whole one. */
export const openAsks = new Map();

export const idOf = (ask) => ask.approval_id ?? ask.ask_id;
export const isQuestion = (ask) => "ask_id" in ask;
export const isMine = (ask) => ask.waiting_for.some(({ id }) => id === session.me.participant_id);
export const isEdited = (ask) => (ask.updated_input ?? null) !== null;
export const pathOf = (id) => `/${/^qst/i.test(id) ? "questions" : "approvals"}/${id}`;
export const myAsks = () => [...openAsks.values()].filter(isMine).sort((a, b) => a.seq - b.seq);

/** A yes names the edit that it is for, so that it never counts towards another. */
export const yesTo = (ask) =>
  isEdited(ask)
    ? { decision: "edited", updated_input: ask.updated_input }
    : { decision: "approved" };

/** The whole record, or null if this person may not read it. */
export async function readAsk(id) {
  try {
    return await get(pathOf(id));
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

export async function readAll() {
  const lists = ["approvals", "questions"].map((name) => getAll(name, { state: "pending" }));
  const asks = (await Promise.all(lists)).flat();
  openAsks.clear();
  for (const ask of asks) openAsks.set(idOf(ask), ask);
  announce("asks");
}

/** The asks that these events change, less those that policy settled as they arrived. */
function touchedBy(events) {
  const ids = new Set();
  for (const event of events) {
    const id = idOf(event);
    if (id && !openAsks.has(id) && /\.(resolved|answered|executed)$/.test(event.type))
      ids.delete(id);
    else if (id) ids.add(id);
  }
  return [...ids];
}

export async function readChanges(events) {
  const ids = touchedBy(events);
  const changesAccess = events.some(({ type }) => /^(membership|person|group)\./.test(type));
  if (changesAccess || ids.length > MOST_READ_SINGLY) return readAll();
  if (!ids.length) return;
  const asks = await Promise.all(ids.map(readAsk));
  ids.forEach((id, index) => {
    if (asks[index]?.state === "pending") openAsks.set(id, asks[index]);
    else openAsks.delete(id);
  });
  announce("asks");
}
