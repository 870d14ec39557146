// What surrounds every screen: the navigation, the count of open asks, and the state of the link.

import { myAsks } from "./asks.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";
import { icon, logo } from "./icons.js";
import { on, session } from "./live.js";
import { currentTab } from "./router.js";

/** `key` follows G on a keyboard. A phone keeps the `extra` ones under More. */
export const TABS = [
  { path: "", title: "Inbox", glyph: "inbox", key: "i" },
  { path: "runs", title: "Runs", glyph: "runs", key: "r" },
  { path: "spaces", title: "Spaces", glyph: "message", key: "s" },
  { path: "history", title: "History", glyph: "history", key: "h" },
  { path: "harnesses", title: "Harnesses", glyph: "harness", key: "a", extra: true },
  { path: "policy", title: "Policy", glyph: "shield", key: "o", extra: true },
  { path: "spend", title: "Spend", glyph: "spend", key: "c", extra: true },
  { path: "people", title: "People", glyph: "people", key: "p", extra: true },
  { path: "devices", title: "Devices", glyph: "phone", key: "d", extra: true },
  { path: "more", title: "More", glyph: "more", key: "m" },
];

function navigation() {
  const badge = h("span.badge");
  const links = TABS.map(({ path, title, glyph, extra }) =>
    h("a.tab", { href: `#/${path}`, class: extra && "extra" }, icon(glyph), title, !path && badge),
  );
  const light = () => {
    const current = TABS.findIndex((tab) => tab.path === currentTab());
    links.forEach((link, index) => {
      link.ariaCurrent = index === current ? "page" : null;
    });
    links.at(-1).classList.toggle("holds-current", Boolean(TABS[current].extra));
  };
  window.addEventListener("hashchange", light);
  light();
  on("asks", () => fill(badge, myAsks().length || null));
  const brand = h("span.brand", logo(), "Chips");
  const hint = h("span.keys-hint", "Press ", h("kbd", "?"), " for shortcuts");
  return h("nav.tabs", { "aria-label": "Main" }, brand, links, hint);
}

/** Floats over the page, so that losing the signal moves nothing. */
function connection() {
  const banner = h("div.connection", { role: "status" });
  on("status", () => {
    const offline = session.status === "offline";
    fill(banner, offline && h("p", h("strong", "Offline."), " Reconnecting…"));
  });
  return banner;
}

function counter() {
  const spoken = h("div.unseen", { role: "status" });
  on("asks", () => {
    const waiting = myAsks().length;
    const text = waiting ? `${count(waiting, "ask")} waiting` : "";
    document.title = waiting ? `(${waiting}) Chips` : "Chips";
    if (spoken.textContent !== text) fill(spoken, text);
    // Browsers refuse a badge to a site that is not installed.
    navigator.setAppBadge?.(waiting).catch(() => {});
  });
  return spoken;
}

/** Gives the element that screens draw in. */
export function drawFrame() {
  const main = h("main", h("div.screen"));
  fill(document.body, navigation(), main, connection(), counter());
  return main;
}
