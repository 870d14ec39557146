// Maps the address's fragment to a screen. A screen's code is loaded when it is first opened.

import { sleep } from "./api.js";
import { fill, h } from "./dom.js";
import { on } from "./live.js";
import inbox from "./screens/inbox.js";
import { isPressing } from "./steady.js";
import { button, empty, heading } from "./widgets.js";

const REDRAW_GAP_MS = 300;

/** By the first part of the path: the list's module, one item's module, and the tab to light. */
const ROUTES = new Map([
  ["approvals", { one: "ask", tab: "" }],
  ["questions", { one: "ask", tab: "" }],
  ["runs", { all: "runs", one: "run" }],
  ["spaces", { all: "spaces", one: "space" }],
  ["history", { all: "history" }],
  ["harnesses", { all: "harnesses", one: "harness" }],
  ["spend", { all: "spend" }],
  ["people", { all: "people" }],
  ["devices", { all: "devices" }],
  ["more", { all: "more" }],
]);

let leaving = new AbortController();
let failed = false;
let cameFrom = "#/";

export function currentTab() {
  const name = location.hash.split("/")[1];
  return ROUTES.has(name) ? (ROUTES.get(name).tab ?? name) : "";
}

/** What a screen is given: where to draw, and a signal that fires when the person leaves. */
class View {
  constructor(root, signal) {
    this.root = root;
    this.signal = signal;
    this.cameFrom = cameFrom;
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
   * Gives a function that draws again.
   */
  async keep(matters, draw) {
    let drawing = draw();
    let queued = false;
    const redraw = () => {
      if (queued) return drawing;
      queued = true;
      const again = async () => {
        // Replacing a button between a finger's fall and its lift would lose the tap.
        while (isPressing()) await sleep(REDRAW_GAP_MS);
        queued = false;
        if (!this.signal.aborted) await this.#keepingFocus(draw);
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
      }, REDRAW_GAP_MS);
    };
    on("synced", soon, this.signal);
    on("events", (events) => events.some(matters) && soon(), this.signal);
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
    error.status === 404
      ? [heading("Not found"), empty("search", "Nothing here", error.message, home)]
      : [heading("Not loaded"), empty("alert", "This did not load", error.message, retry)],
  );
}

async function open(main) {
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
  } catch (error) {
    failed = !view.signal.aborted;
    showFailure(view, error);
  }
  if (!view.root.contains(document.activeElement)) {
    view.root.querySelector("h1")?.focus({ preventScroll: true });
  }
}

export function startRouting(main) {
  window.addEventListener("hashchange", ({ oldURL }) => {
    cameFrom = new URL(oldURL).hash || "#/";
    open(main);
  });
  on("synced", () => failed && open(main));
  return open(main);
}
