// One run: where it stands, what it cost, what happened, and the means to pause, steer or stop it.

import { emit, get, now } from "../api.js";
import { openAsks } from "../asks.js";
import { askRow } from "../card/row.js";
import { fill, h } from "../dom.js";
import { compact, span } from "../format.js";
import { choice, confirmSheet } from "../forms.js";
import { session } from "../live.js";
import { guard } from "../steady.js";
import { button, heading, list, section, stats, tag } from "../widgets.js";
import { composer } from "./composer.js";
import { costOf, STATES } from "./runs.js";
import { showLatest, Timeline } from "./timeline.js";

const MODES = [
  { value: "steer", title: "Steer" },
  { value: "followup", title: "Follow up" },
  { value: "interrupt", title: "Interrupt" },
  { value: "message", title: "Note" },
];
const LONGEST_TITLE = 90;

const isOpen = (run) => ["running", "waiting", "paused"].includes(run.state);
const mayControl = (run) => isOpen(run) && session.me.role !== "guest";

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

function summary(run) {
  const { title, tone, glyph } = STATES[run.state];
  const goal = run.goal || "Untitled run";
  const isLong = goal.length > LONGEST_TITLE;
  const place = [
    h("a", { href: `#/harnesses/${run.harness_id}` }, run.harness_name),
    " in ",
    h("a", { href: `#/spaces/${run.space_id}` }, run.space_title || "its space"),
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
    h("p.state", tag(title, tone, glyph), isOpen(run) && run.verb_phrase),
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

export default async function showRun(view, id) {
  const [top, buttons, ahead] = [h("div"), h("div"), h("div")];
  const timeline = new Timeline({ run_id: id });
  let run, offered;
  let mode = "steer";
  const modes = choice("Send as", "mode", MODES, {
    look: "segments",
    onchange: (value) => {
      mode = value;
    },
  });

  const redraw = await view.keep(
    (event) => event.run_id === run?.run_id,
    async () => {
      [run] = await Promise.all([get(`/runs/${id}`), timeline.read()]);
      fill(top, summary(run));
      fill(ahead, outlook(run));
      // A busy run draws many times a second, and Stop must stay under the finger throughout.
      const offer = mayControl(run) && (run.state === "paused" ? "resume" : "pause");
      if (offer !== offered) fill(buttons, offer && controls(run, () => redraw()));
      offered = offer;
      modes.hidden = !mayControl(run);
    },
  );

  function eventFor({ text }) {
    // An ended run takes nothing more, so the message goes to its space.
    if (!isOpen(run)) return ["message.post", { space_id: run.space_id, text }];
    if (mode === "message" || modes.hidden) return ["message.post", { run_id: id, text }];
    return ["run.steer", { run_id: id, text, mode }];
  }
  const sent = () => (isOpen(run) ? redraw() : location.assign(`#/spaces/${run.space_id}`));
  const placeholder = isOpen(run) ? `Write to ${run.harness_name}` : "Write in its space";
  view.show(
    top,
    buttons,
    ahead,
    section("Timeline", timeline.element, button("Latest", showLatest, { look: "quiet" })),
    composer({ draft: id, placeholder, eventFor, sent, above: modes }),
  );
}
