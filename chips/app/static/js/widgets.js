// The pieces that screens are made of.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

const TOAST_MS = 5000;
const toasts = h("div.toasts", { role: "status" });

export function toast(message, tone = "good") {
  const note = h("p.toast", { class: tone }, icon(tone === "good" ? "check" : "alert"), message);
  // An open sheet makes the rest of the page inert, so the note goes inside it.
  (document.querySelector("dialog[open]") ?? document.body).append(toasts);
  fill(toasts, note);
  setTimeout(() => note.remove(), TOAST_MS);
}

export const complain = (error) => toast(error.message, "bad");

/** Runs `work` for a control, once at a time, and says so if it fails. */
export async function busy(control, work, onError = complain) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    onError(error);
  } finally {
    control.ariaBusy = null;
  }
}

export function button(label, work, { look, glyph, ...attributes } = {}) {
  const onclick = (event) => busy(element, () => work(event));
  const element = h(
    "button.button",
    { type: "button", class: look, onclick, ...attributes },
    glyph && icon(glyph),
    label,
  );
  return element;
}

export const iconButton = (glyph, label, work, attributes) =>
  button(null, work, { look: "round", glyph, "aria-label": label, title: label, ...attributes });

export const tag = (text, tone, glyph) =>
  h("span.tag", { class: tone }, glyph && icon(glyph), text);
export const tile = (glyph, tone) => h("span.tile", { class: tone }, icon(glyph));

const hueOf = (name) =>
  [...name].reduce((hue, letter) => (hue * 31 + letter.codePointAt(0)) % 360, 7);

export function avatar(name) {
  const [first = "?", second] = name.match(/[\p{L}\p{N}]+/gu) ?? [];
  const initials = [...first][0].toUpperCase() + ([...(second ?? "")][0] ?? "").toUpperCase();
  return h("span.avatar", { "--hue": hueOf(name), "aria-hidden": "true" }, initials);
}

/** One line of a list: a link with `href`, a button with `onclick`, else plain. */
export function row({ lead, title, detail, corner, trail, href, onclick }) {
  const content = [
    lead,
    h(
      "span.row-text",
      h("span.row-top", h("span.row-title", title), corner && h("span.row-corner", corner)),
      detail && h("span.row-detail", detail),
    ),
    trail && h("span.row-trail", trail),
  ];
  if (href) return h("a.row", { href }, content, !trail && !corner && icon("forward"));
  if (!onclick) return h("div.row", content);
  return button(content, onclick, { look: "row" });
}

export const list = (...rows) => h("div.list", rows);
export const note = (...text) => h("p.note", text);

export const section = (title, content, action) =>
  h("section.section", h("header", h("h2", title), action), content);

export const empty = (glyph, title, text, ...actions) =>
  h("div.empty", h("span.emblem", icon(glyph)), h("h2", title), h("p", text), actions);

export function heading(title, { back, detail, action, look } = {}) {
  return h(
    "header.heading",
    { class: look },
    back && h("a.back", { href: back.href }, icon("back"), back.title),
    h("div.heading-line", h("h1", { tabindex: -1 }, title), action),
    detail && h("p.heading-detail", detail),
  );
}

export function copyable(text) {
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    toast("Copied");
  };
  return h(
    "div.copyable",
    h("code", text),
    navigator.clipboard && iconButton("copy", "Copy", copy),
  );
}

export const stats = (figures) =>
  h(
    "dl.stats",
    figures.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );

/** `share` runs from 0 to 1. */
export const meter = (share, tone) =>
  h("span.meter", { class: tone, "--share": Math.min(1, share), "aria-hidden": "true" });
