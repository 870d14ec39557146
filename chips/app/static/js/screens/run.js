// One run: where it stands, what it cost, what happened, and the means to pause, steer or stop it.

import { emit, get, now } from "../api.js";
import { openAsks } from "../asks.js";
import { askRow } from "../card/row.js";
import { fill, h } from "../dom.js";
import { compact, span } from "../format.js";
import { choice, confirmSheet, formSheet } from "../forms.js";
import { harnessOf, session } from "../live.js";
import { guard } from "../steady.js";
import { button, complain, heading, list, section, stats, tag } from "../widgets.js";
import { composer } from "./composer.js";
import { costOf, STATES } from "./runs.js";
import { storyPanel } from "./story.js";
import { showLatest, Timeline } from "./timeline.js";

const MODES = [
  { value: "steer", title: "Steer", hint: "The agent gets it with its next call." },
  { value: "followup", title: "Follow up", hint: "The agent gets it when its turn ends." },
  { value: "interrupt", title: "Interrupt", hint: "The agent gets it in place of its next call." },
  { value: "message", title: "Note", hint: "For people only. The agent does not get it." },
];
const FILTERS = [
  { value: "", title: "Everything" },
  { value: "calls", title: "Calls" },
  { value: "refusals", title: "Refusals" },
];
const LONGEST_TITLE = 90;

const isOpen = (run) => ["running", "waiting", "paused"].includes(run.state);

/** Which buttons the run offers this person. */
function offerOf(run) {
  if (session.me.role === "guest") return null;
  if (run.state === "cancelled" && !run.stop_lifted) return "lift";
  return isOpen(run) ? (run.state === "paused" ? "resume" : "pause") : null;
}

function lifter({ run_id, space_id }, redraw) {
  const warning = "The agent may go on with its work, in a new run, with no new prompt.";
  const lift = () =>
    formSheet("Let it work again?", h("p.soft", warning), {
      label: "Let it work",
      submit: () => emit("stop.lifted", { ended_run_id: run_id, space_id }).then(redraw),
    });
  return h("div.button-row", button("Let it work again", lift, { glyph: "play" }));
}

function controls({ run_id, state }, redraw) {
  const send = (type) => async () => {
    await emit(type, { run_id });
    await redraw();
  };
  const warning = "The agent's turn ends, and whatever it is waiting for is denied.";
  const stop = () => confirmSheet("Stop this run?", warning, "Stop the run", send("run.cancel"));
  const toggle =
    state === "paused"
      ? button("Resume", send("run.resume"), { look: "primary", glyph: "play" })
      : button("Pause", send("run.pause"), { glyph: "pause" });
  // Resume takes the place of Pause, where the second half of a double tap would land.
  return guard(
    h("div.button-row.guarded", toggle, button("Stop", stop, { look: "wary", glyph: "stop" })),
  );
}

function standing(run) {
  const { title, tone, glyph } = STATES[run.state];
  const goal = run.goal || "Untitled run";
  const isLong = goal.length > LONGEST_TITLE;
  const place = [
    h("a", { href: `#/harnesses/${run.harness_id}` }, harnessOf(run)),
    " in ",
    h("a", { href: `#/spaces/${run.space_id}` }, run.space_title || "its space"),
    run.repository && run.repository !== run.space_title && [" · ", h("code", run.repository)],
    run.branch && [" on ", h("code", run.branch)],
  ];
  const tokens = Number(run.input_tokens) + Number(run.output_tokens);
  const ended = run.ended_at ? Date.parse(run.ended_at) : now();
  return [
    heading(isLong ? `${[...goal].slice(0, LONGEST_TITLE).join("")}…` : goal, {
      back: { href: "#/runs", title: "Runs" },
      detail: place,
      look: "long",
    }),
    h(
      "p.state",
      tag(title, tone, glyph),
      run.unapproved > 0 && tag(`${run.unapproved} unapproved`, "bad", "alert"),
      isOpen(run) ? run.verb_phrase : run.agent_gone && "Its agent is gone",
    ),
    stats([
      ["Cost", costOf(run) ?? "None yet"],
      ["Tokens", compact(tokens)],
      ["Time", span(ended - Date.parse(run.started_at))],
    ]),
  ];
}

function outlook(run) {
  const asks = run.open_asks.map((id) => openAsks.get(id)).filter(Boolean);
  return [
    asks.length > 0 && section("Open asks", list(asks.map(askRow))),
    run.plan?.length > 0 &&
      section(
        "Plan",
        h(
          "ol.panel.plan",
          run.plan.map((step) => h("li", step.title)),
        ),
      ),
  ];
}

/** What is typed for the agent goes to the agent or nowhere: an ended run takes only notes. */
function runComposer(run, redraw) {
  const { run_id, space_id } = run;
  const modes = choice("Send as", "mode", MODES, { look: "segments" });
  const effect = h("p.caption");
  const above = h("div.sending", modes, effect);
  const explain = () => {
    const { hint } = MODES.find(({ value }) => value === modes.querySelector(":checked").value);
    fill(effect, hint);
  };
  const eventFor = ({ text, mode }) => {
    if (mode === "message")
      return ["message.post", { ...(isOpen(run) ? { run_id } : { space_id }), text }];
    if (isOpen(run)) return ["run.steer", { run_id, text, mode }];
    throw new Error("This run has ended, so the agent cannot get this. A Note goes to its space.");
  };
  const sent = ({ mode }) =>
    mode !== "message" || isOpen(run) ? redraw() : location.assign(`#/spaces/${space_id}`);
  const isForPeople = !isOpen(run) || session.me.role === "guest";
  if (isForPeople) modes.querySelector("[value=message]").checked = true;
  const placeholder = isForPeople ? "Write a note, for people" : `Write to ${run.harness_name}`;
  const element = composer({ draft: run_id, placeholder, eventFor, sent, above });
  modes.addEventListener("change", explain);
  explain();
  return element;
}

export default async function showRun(view, id) {
  const [top, buttons, ahead] = [h("div"), h("div"), h("div")];
  const { memory } = view;
  const readPage = async (query) => {
    const page = await get(`/runs/${id}/timeline`, { ...query, only: memory.only });
    // The final message is already at the top, formatted.
    for (const row of page.rows) if (row.type === "run.completed") row.detail = null;
    return page;
  };
  const [timeline, summary] = [new Timeline(readPage, memory), storyPanel()];
  const run = {};
  let offered, shownOnly;

  const redraw = await view.keep(
    (event) => (event.run_id ?? event.ended_run_id) === run.run_id,
    async () => {
      const story = await get(`/runs/${id}/story`);
      Object.assign(run, story.run);
      timeline.runIsOpen = isOpen(run);
      if (shownOnly !== undefined && shownOnly !== memory.only) timeline.forget();
      shownOnly = memory.only ??= "";
      await Promise.all([summary.draw(story), timeline.read()]);
      fill(top, standing(run));
      fill(ahead, outlook(run));
      // A busy run draws many times a second, and Stop must stay under the finger throughout.
      const offer = offerOf(run);
      const drawButtons = offer === "lift" ? lifter : controls;
      if (offer !== offered) fill(buttons, offer && drawButtons(run, () => redraw()));
      offered = offer;
    },
  );

  const onchange = (only) => {
    memory.only = only;
    redraw().catch(complain);
  };
  const filters = choice("Show", "only", FILTERS, {
    look: "segments",
    chosen: memory.only,
    onchange,
  });
  const latest = button("Latest", showLatest, { look: "quiet" });
  view.show(
    top,
    buttons,
    ahead,
    summary.element,
    section("Timeline", [h("div.toolbar", filters), timeline.element], latest),
    runComposer(run, redraw),
  );
}
