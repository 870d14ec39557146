// Markdown as formatted text. The server reads it into a tree, of which only known tags are drawn.

import { post } from "../api.js";
import { h } from "../dom.js";
import { fold, passage } from "./passage.js";

const LONGEST = 20_000;
const PLAIN = "blockquote br code em hr li ol p pre strong table tbody td th thead tr ul".split(
  " ",
);
const SELECTORS = new Map([
  ...PLAIN.map((tag) => [tag, tag]),
  // An agent's headings must not pass for the screen's own.
  ...[1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, "p.markdown-heading"]),
  ["number", "span.markdown-number"],
  ["info", "span.markdown-info"],
]);

const draw = (node) =>
  typeof node === "string" ? node : h(SELECTORS.get(node[0]) ?? "span", node.slice(1).map(draw));

/** Falls back on the text as it was written, which `withSource` offers in any case. */
export async function markdown(text, { withSource } = {}) {
  const read = () => post("/markdown", { text }, { retry: false }).catch(() => ({}));
  const { nodes } = text.length > LONGEST ? {} : await read();
  if (!nodes) return passage(text);
  const source = withSource && fold("As it was written", () => passage(text));
  return h("div.markdown", nodes.map(draw), source);
}
