// Maps the address's fragment to a screen. A screen's code is loaded when it is first opened.

import { sleep } from "./api.js";
import { fill, h } from "./dom.js";
import { on } from "./live.js";
import inbox from "./screens/inbox.js";
import { isPressing } from "./steady.js";
import { button, empty, heading } from "./widgets.js";

const REDRAW_GAP_MS = 300;
const LONGEST_GAP_MS = 5000;
const REST_PER_DRAW = 3;

/** By the first part of the path: the list's module, one item's module, and the tab to light. */
const ROUTES = new Map([
  ["approvals", { one: "ask", tab: "" }],
  ["questions", { one: "ask", tab: "" }],
  ["runs", { all: "runs", one: "run" }],
  ["spaces", { all: "spaces", one: "space" }],
  ["history", { all: "history" }],
  ["harnesses", { all: "harnesses", one: "harness" }],
  ["policy", { all: "policy" }],
  ["spend", { all: "spend" }],
  ["people", { all: "people" }],
  ["devices", { all: "devices" }],
  ["more", { all: "more" }],
]);

let leaving = new AbortController();
let failed = false;
/** The screens that led here, this one last. Each is `{hash, scrollY, memory}`. */
const trail = [];

export function currentTab() {
  const name = location.hash.split("/")[1];
  return ROUTES.has(name) ? (ROUTES.get(name).tab ?? name) : "";
}

/**
 * What a screen is given: where to draw, a signal that fires when the person leaves, and a `memory`
 * that is still there when they come back.
 */
class View {
  constructor(root, signal) {
    this.root = root;
    this.signal = signal;
    this.memory = trail.at(-1).memory;
    this.cameFrom = trail.at(-2)?.hash ?? "#/";
  }

  show(...content) {
    fill(this.root, content);
  }

  async #keepingFocus(draw) {
    const focused = document.activeElement;
    await draw();
    if (focused.isConnected || document.activeElement !== document.body) return;
    const isTwin = (each) =>
      focused.hash ? each.hash === focused.hash : each.isEqualNode(focused);
    [...this.root.querySelectorAll(focused.tagName)].find(isTwin)?.focus({ preventScroll: true });
  }

  /**
   * Draws now, and again after events for which `matters` holds, one draw at a time.
   * What the log does not tell of is drawn `everySeconds`. Gives a function that draws again.
   */
  async keep(matters, draw, { everySeconds } = {}) {
    let drawing = draw();
    let queued = false;
    let gap = REDRAW_GAP_MS;
    const redraw = () => {
      if (queued) return drawing;
      queued = true;
      const again = async () => {
        // Replacing a button between a finger's fall and its lift would lose the tap.
        while (isPressing()) await sleep(REDRAW_GAP_MS);
        queued = false;
        const started = performance.now();
        if (!this.signal.aborted) await this.#keepingFocus(draw);
        // What is slow to read, such as a long run's story, is read less often.
        const rest = REST_PER_DRAW * (performance.now() - started);
        gap = Math.min(Math.max(REDRAW_GAP_MS, rest), LONGEST_GAP_MS);
      };
      drawing = drawing.then(again, again);
      return drawing;
    };
    let timer;
    const soon = () => {
      if (timer) return;
      timer = setTimeout(() => {
        timer = undefined;
        // The frame says when Chips is out of reach, and coming back draws again.
        redraw().catch((error) => error.status === undefined && reportError(error));
      }, gap);
    };
    on("synced", soon, this.signal);
    const renames = ({ type }) => type.startsWith("person.");
    on("events", (events) => (events.some(matters) || events.some(renames)) && soon(), this.signal);
    let ticks = 0;
    on("tick", () => ++ticks % everySeconds === 0 && !document.hidden && soon(), this.signal);
    await drawing;
    return redraw;
  }
}

function showFailure(view, error) {
  if (error.status === undefined) reportError(error);
  const home = h("a.button", { href: "#/" }, "Back to the inbox");
  // Reloading also mends a page that is older than the server, whose files are gone.
  const retry = button("Try again", () => location.reload());
  view.show(
    [403, 404].includes(error.status)
      ? [heading("Not found"), empty("search", "Nothing here", error.message, home)]
      : [heading("Not loaded"), empty("alert", "This did not load", error.message, retry)],
  );
}

/** Gives the trail's step for the address: the one before, if the person has gone back. */
function arrive() {
  const hash = location.hash || "#/";
  if (trail.length) trail.at(-1).scrollY = window.scrollY;
  if (trail.at(-2)?.hash === hash) trail.pop();
  else if (trail.at(-1)?.hash !== hash) trail.push({ hash, scrollY: 0, memory: {} });
  return trail.at(-1);
}

async function open(main) {
  const { scrollY } = arrive();
  leaving.abort();
  leaving = new AbortController();
  failed = false;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  const [, name, id] = /^#\/(\w+)(?:\/(\w+))?$/.exec(location.hash) ?? [];
  const module = ROUTES.get(name)?.[id ? "one" : "all"];
  const view = new View(h("div.screen"), leaving.signal);
  fill(main, view.root);
  window.scrollTo(0, 0);
  try {
    const screen = module ? (await import(`./screens/${module}.js`)).default : inbox;
    if (!view.signal.aborted) await screen(view, id);
    // The inbox is dealt afresh, so the same place in it would hold another card.
    if (module && scrollY && !view.signal.aborted) window.scrollTo(0, scrollY);
  } catch (error) {
    failed = !view.signal.aborted;
    showFailure(view, error);
  }
  if (!view.root.contains(document.activeElement)) {
    view.root.querySelector("h1")?.focus({ preventScroll: true });
  }
}

export function startRouting(main) {
  history.scrollRestoration = "manual";
  window.addEventListener("hashchange", () => open(main));
  on("synced", () => failed && open(main));
  return open(main);
}
