// How an ask ended, in words: what was decided, and by whom.

import { isMine, isQuestion } from "../asks.js";
import { nameOf, session } from "../live.js";

export const ELSEWHERE = ", on another device";
const BY_POLICY = { level: "its level", rule: "a rule", standing: "a standing answer" };

function decider(ask) {
  if (ask.decided_by === "harness") return `in ${ask.harness_name} itself`;
  if (ask.decided_by !== "person") return `by ${BY_POLICY[ask.decided_by] ?? "policy"}`;
  if (ask.resolved_by !== session.me.participant_id) {
    return `by ${ask.resolved_by_name ?? nameOf(ask.resolved_by)}`;
  }
  const elsewhere = ask.resolved_on && ask.resolved_on !== session.me.device_id;
  return elsewhere ? `by you${ELSEWHERE}` : "by you";
}

/** `{text, tone, glyph}` */
export function verdictOf(ask) {
  const say = (text, tone, glyph) => ({ text, tone, glyph });
  if (ask.state === "pending") {
    const who = isMine(ask) ? "you" : ask.approvers.map(nameOf).join(", ");
    return say(`Waiting for ${who}`, "warn", "clock");
  }
  if (ask.decided_by === "expiry") {
    const after = ask.fallback === "allow" ? ", so its fallback allowed it" : "";
    return say(`Nobody answered in time${after}`, "plain", "clock");
  }
  if (ask.decided_by === "cancel") return say("Its run was stopped", "plain", "stop");
  if (isQuestion(ask)) {
    return ask.answers?.length
      ? say(`Answered ${decider(ask)}`, "good", "check")
      : say(`Withdrawn ${decider(ask)}`, "plain", "close");
  }
  if (ask.resolution === "denied") return say(`Denied ${decider(ask)}`, "bad", "close");
  if (ask.resolution === "edited")
    return say(`Edited and approved ${decider(ask)}`, "good", "edit");
  return say(
    `${ask.decided_by in BY_POLICY ? "Allowed" : "Approved"} ${decider(ask)}`,
    "good",
    "check",
  );
}
