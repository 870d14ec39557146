// A list that can be searched and filtered, pages on request, and follows the log.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { choice, VERBATIM } from "../forms.js";
import { icon } from "../icons.js";
import { button, complain, empty, heading, list } from "../widgets.js";

const PAGE = 40;
const TYPING_PAUSE_MS = 200;

/** By title: the search and the filter, so that going back finds a list as it was left. */
const remembered = new Map();

/** Each filter is `{title, name, query, nothing}`: `name` is the list's route. */
export async function listing(view, { title, placeholder, filters, drawRow, matters }) {
  if (!remembered.has(title)) remembered.set(title, { q: "", filter: "0" });
  const state = remembered.get(title);
  const results = h("div");
  const { memory } = view;
  memory.pages ??= 1;
  let typing;

  async function draw() {
    const { name, query, nothing } = filters[state.filter];
    const q = state.q.trim();
    const records = [];
    let cursor;
    for (let page = 0; page < memory.pages && cursor !== null; page++) {
      const answer = await get(`/${name}`, { ...query, q, limit: PAGE, cursor });
      records.push(...answer[name]);
      cursor = answer.next_cursor;
    }
    const older = () => {
      memory.pages++;
      return redraw();
    };
    const none = q ? ["search", "No match", `Nothing here mentions “${q}”.`] : nothing;
    fill(
      results,
      records.length ? list(records.map(drawRow)) : empty(...none),
      cursor && h("div.more", button("Show older", older, { look: "wide" })),
    );
  }

  function narrow(change, pause) {
    Object.assign(state, change);
    memory.pages = 1;
    clearTimeout(typing);
    typing = setTimeout(() => redraw().catch(complain), pause);
  }

  const search = h("input", {
    ...VERBATIM,
    type: "search",
    placeholder,
    "aria-label": placeholder,
    value: state.q,
    oninput: () => narrow({ q: search.value }, TYPING_PAUSE_MS),
  });
  const options = filters.map((filter, index) => ({ value: String(index), title: filter.title }));
  const segments = choice("Show", "filter", options, {
    look: "segments",
    chosen: state.filter,
    onchange: (filter) => narrow({ filter }, 0),
  });
  const redraw = await view.keep(matters, draw);
  view.show(
    heading(title),
    h("div.toolbar", h("div.search", icon("search"), search), segments),
    results,
  );
}
