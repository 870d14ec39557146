// The empty inbox: first steps until a harness is connected, and the test approval.

import { get, newId, post, remove } from "../api.js";
import { fill, h } from "../dom.js";
import { logo } from "../icons.js";
import { everyone, session } from "../live.js";
import { button, complain, copyable, empty, toast } from "../widgets.js";

const TEST_HARNESS = "Test agent";
const TEST_SECONDS = 300;

const isMyTrial = (each) => each.trial && each.owner_id === session.me.participant_id;

/** Plays a harness, with a real token on the real routes: it asks, waits, and reports. */
async function playHarness({ token, space_id }) {
  const [run_id, approval_id] = [newId("run"), newId("apr")];
  const send = (type, fields) => post(`/runs/${run_id}/events`, { type, ...fields }, { token });
  await send("run.started", { space_id, goal: "Show how Chips works" });
  let ask = await send("approval.request", {
    approval_id,
    action: { kind: "shell.exec", input: { command: "git status && git push origin main" } },
    question: "This is a test, and nothing will run. I am blocked until you answer.",
    person_only: true,
    expires_in: TEST_SECONDS,
  });
  while (!ask.resolution) {
    ask = await get(`/approvals/${approval_id}/wait`, { timeout: 25 }, { token });
  }
  toast(`The test agent woke up and heard “${ask.resolution}”. That is the whole loop.`);
  await send("run.completed", { summary: `The test approval was ${ask.resolution}.` });
}

async function sendTestApproval() {
  // A page that was closed in the middle of a test left its harness behind.
  const leftovers = everyone("harness").filter(isMyTrial);
  await Promise.all(leftovers.map(({ id }) => remove(`/harnesses/${id}`)));
  const harness = await post("/harnesses", { name: TEST_HARNESS, trial: true }, { retry: false });
  await playHarness(harness).catch(complain);
  await remove(`/harnesses/${harness.harness_id}`);
}

const offerTest = (look) =>
  button("Send a test approval", sendTestApproval, { look, glyph: "play" });

export const connectCommands = () => [
  copyable("chips connect claude-code"),
  h(
    "p.caption",
    [
      "Or ",
      ["codex", "gemini", "copilot", "opencode"].map((name) => [h("code", name), ", "]),
      "or ",
    ],
    [h("code", "custom --name NAME"), " for anything with hooks."],
  ),
];

function firstSteps() {
  const step = (title, text, ...content) =>
    h("li", h("div.step", h("h3", title), h("p.soft", text), content));
  return h(
    "div.welcome",
    h("div.welcome-top", logo(), h("h2", "Your agents ask. You decide.")),
    h(
      "ol.steps",
      step("See how it works", "Answer a pretend agent.", offerTest("primary wide")),
      step("Connect your agent", "Run this where the agent works.", connectCommands()),
      step(
        "Take it with you",
        "Be notified on your phone.",
        h("a.button.wide", { href: "#/devices" }, "Set up devices"),
      ),
    ),
  );
}

export function drawEmptyInbox(place) {
  const isNew = session.me.role !== "guest" && everyone("harness").every((each) => each.trial);
  if (place.firstChild?.matches(".welcome") === isNew) return;
  const text = "Your agents are getting on with it. When one needs you, it shows up here.";
  const connect = h("a.button.quiet", { href: "#/harnesses" }, "Connect a harness");
  const actions = session.me.role !== "guest" && [offerTest(), connect];
  fill(place, isNew ? firstSteps() : empty("check", "All clear", text, actions));
}
