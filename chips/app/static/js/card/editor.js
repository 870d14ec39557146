// Edit and approve. What is not edited goes back exactly as it came.

import { fill, h } from "../dom.js";
import { parse, stringify } from "../exact.js";
import { count } from "../format.js";
import { formSheet, labelled, VERBATIM } from "../forms.js";
import { hasHidden, visible } from "../visible.js";
import { button } from "../widgets.js";
import { guardSheet } from "./steady.js";

const MOST_FIELDS = 12;
const MOST_CHARACTERS_AT_ONCE = 100_000;

/** A text box drops carriage returns and hides what is invisible, so such text is edited as JSON. */
function box(label, value, asJson = typeof value !== "string" || hasHidden(value)) {
  const text = asJson ? visible(stringify(value, "  ")) : value;
  const rows = Math.min(12, text.split("\n", 12).length + Math.floor(text.length / 32));
  const area = h("textarea.mono", { ...VERBATIM, rows, value: text });
  const read = () => {
    if (hasHidden(area.value)) {
      throw new Error(
        `${label} holds a hidden character. Remove it, or write it as a JSON escape.`,
      );
    }
    try {
      return asJson ? parse(area.value, true) : area.value;
    } catch (error) {
      throw new Error(`${label} is not JSON: ${error.message}.`);
    }
  };
  return { element: labelled(asJson ? `${label} (JSON)` : label, area), read };
}

/** A text box takes seconds to lay out megabytes, so a huge value gets one only on request. */
function boxOnRequest(label, value) {
  const { length } = stringify(value);
  if (length < MOST_CHARACTERS_AT_ONCE) return box(label, value);
  let opened;
  const open = () => {
    opened = box(label, value);
    element.replaceWith(opened.element);
  };
  const element = button(`Edit ${label} too (${count(length, "character")})`, open);
  return { element, read: () => (opened ? opened.read() : value) };
}

function byField(input) {
  const boxes = [...input].map(([name, value]) => [name, boxOnRequest(name, value)]);
  return {
    element: boxes.map(([, each]) => each.element),
    read: () => new Map(boxes.map(([name, each]) => [name, each.read()])),
  };
}

export function edit({ action: { input } }, decide) {
  const hasFields = input instanceof Map && input.size > 0 && input.size <= MOST_FIELDS;
  let editor = hasFields ? byField(input) : box("Input", input, true);
  const showJson = () => {
    editor = box("Input", editor.read(), true);
    fill(boxes, editor.element);
  };
  const boxes = h(
    "div.form",
    editor.element,
    hasFields && button("Edit as JSON", showJson, { look: "quiet" }),
  );
  const submit = () => {
    const edited = editor.read();
    if (stringify(edited) === stringify(input)) return decide({ decision: "approved" });
    return decide({ decision: "edited", updated_input: edited });
  };
  const dialog = formSheet("Edit and approve", boxes, { label: "Approve this version", submit });
  guardSheet(dialog);
  dialog.querySelector("textarea")?.focus();
}
