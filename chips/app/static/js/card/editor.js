// Edit and approve. What is not edited goes back exactly as it came.

import { yesTo } from "../asks.js";
import { fill, h } from "../dom.js";
import { dropDraft, hasDraft, saveDraft } from "../drafts.js";
import { parse, stringify } from "../exact.js";
import { count } from "../format.js";
import { formSheet, labelled, VERBATIM } from "../forms.js";
import { hasHidden, visible } from "../visible.js";
import { button } from "../widgets.js";

const MOST_FIELDS = 12;
const MOST_CHARACTERS_AT_ONCE = 100_000;
const WHOLE = "updated_input";

/** A text box drops carriage returns and hides what is invisible, so such text is edited as JSON. */
function box(name, value, asJson = typeof value !== "string" || hasHidden(value)) {
  const label = name === WHOLE ? "Input" : name;
  const text = asJson ? visible(stringify(value, "  ")) : value;
  const rows = Math.min(12, text.split("\n", 12).length + Math.floor(text.length / 32));
  const area = h("textarea.mono", { ...VERBATIM, name, rows, value: text });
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
function boxOnRequest(name, value, draft) {
  const { length } = stringify(value);
  if (length < MOST_CHARACTERS_AT_ONCE || hasDraft(draft, name)) return box(name, value);
  let opened;
  const open = () => {
    opened = box(name, value);
    element.replaceWith(opened.element);
  };
  const element = button(`Edit ${name} too (${count(length, "character")})`, open);
  return { element, read: () => (opened ? opened.read() : value) };
}

function byField(input, draft) {
  const boxes = [...input].map(([name, value]) => [name, boxOnRequest(name, value, draft)]);
  return {
    element: boxes.map(([, each]) => each.element),
    read: () => new Map(boxes.map(([name, each]) => [name, each.read()])),
  };
}

export function edit(ask, decide) {
  const input = ask.updated_input ?? ask.action.input;
  const draft = `edit ${ask.approval_id}`;
  const hasFields =
    input instanceof Map &&
    input.size > 0 &&
    input.size <= MOST_FIELDS &&
    !input.has(WHOLE) &&
    !hasDraft(draft, WHOLE);
  let editor = hasFields ? byField(input, draft) : box(WHOLE, input, true);
  const showJson = () => {
    editor = box(WHOLE, editor.read(), true);
    fill(boxes, editor.element);
    saveDraft(draft, boxes.closest("form"));
  };
  const startAgain = () => {
    dropDraft(draft);
    dialog.close();
    edit(ask, decide);
  };
  const boxes = h(
    "div.form",
    editor.element,
    hasFields && button("Edit as JSON", showJson, { look: "quiet" }),
  );
  const kept =
    hasDraft(draft) &&
    h("p.kept", "Your unsent edit is back.", button("Discard it", startAgain, { look: "quiet" }));
  const submit = () => {
    const edited = editor.read();
    if (stringify(edited) === stringify(input)) return decide(yesTo(ask));
    return decide({ decision: "edited", updated_input: edited });
  };
  const label = "Approve this version";
  const dialog = formSheet("Edit and approve", [kept, boxes], { label, submit, draft });
  dialog.querySelector("textarea")?.focus();
}
