// Where an ask stands. The server says how one ended; this adds only an icon and a colour.

import { isMine } from "../asks.js";
import { session } from "../live.js";

const LOOKS = {
  abandoned: ["moon", "plain"],
  allowed: ["check", "plain"],
  answered: ["check", "good"],
  approved: ["check", "good"],
  blocked: ["close", "bad"],
  denied: ["close", "bad"],
  edited: ["edit", "good"],
  expired: ["clock", "plain"],
  stopped: ["stop", "plain"],
  unapproved: ["alert", "bad"],
  unanswerable: ["alert", "bad"],
};

const EVENT_LOOKS = {
  "run.cancel": ["stop", "bad"],
  "run.completed": ["check", "good"],
  "run.failed": ["alert", "bad"],
  "run.pause": ["pause", "warn"],
  "run.plan": ["file", "plain"],
  "run.resume": ["play", "plain"],
  "run.started": ["play", "plain"],
  "stop.lifted": ["play", "plain"],
};

/** An icon's name and a tone. An ask with no ending is waiting. */
const lookOf = (ending) => (ending ? (LOOKS[ending.code] ?? ["dash", "plain"]) : ["clock", "warn"]);

/** The same for a row of a timeline. */
export function lookOfRow({ type, ask_id, ending, failed }) {
  if (failed) return ["alert", "bad"];
  return ask_id || ending ? lookOf(ending) : (EVENT_LOOKS[type] ?? ["tool", "plain"]);
}

function waitingFor(ask) {
  if (isMine(ask)) return "Waiting for you";
  const names = ask.waiting_for.map(({ name }) => name);
  const mine = ask.agreed?.some(({ id }) => id === session.me.participant_id) ? "You agreed. " : "";
  return `${mine}Waiting for ${names.join(", ")}`;
}

/** `{text, tone, glyph}` */
export function stateOf(ask) {
  const [glyph, tone] = lookOf(ask.ending);
  return { text: ask.ending?.words ?? waitingFor(ask), tone, glyph };
}
