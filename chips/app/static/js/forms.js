// Sheets, and the fields that go in them.

import { fill, h } from "./dom.js";
import { dropDraft, keepDraft } from "./drafts.js";
import { Numeral } from "./exact.js";
import { guard } from "./steady.js";
import { busy, iconButton } from "./widgets.js";

/** For text that a keyboard must not correct, capitalise or curl the quotes of. */
export const VERBATIM = {
  autocapitalize: "off",
  autocomplete: "off",
  autocorrect: "off",
  spellcheck: "false",
};

/**
 * Rises from the bottom of a phone, where the thumb is, so its button waits a moment for a new tap.
 * A tap outside closes it, unless something has been typed in it.
 */
export function sheet(title, content) {
  const opener = document.activeElement;
  const around = opener.closest(".card");
  let isTypedIn = false;
  const close = () => dialog.close();
  const dialog = h(
    "dialog.sheet",
    {
      "aria-label": title,
      onclose: () => {
        dialog.remove();
        if (!opener.isConnected) around?.focus({ preventScroll: true });
      },
      oninput: ({ target }) => {
        isTypedIn ||= target.type !== "radio";
      },
      onpointerdown: (event) => event.target === dialog && !isTypedIn && close(),
    },
    h("div.sheet-body", h("header", h("h2", title), iconButton("close", "Close", close)), content),
  );
  document.body.append(dialog);
  dialog.showModal();
  return guard(dialog);
}

/** What the screen calls the control that has this name. */
function labelIn(element, name) {
  const control = element.querySelector(`[name="${CSS.escape(name)}"]`);
  const label = control?.closest(".field")?.firstChild.textContent;
  return (label ?? control?.closest("[role$=group]")?.ariaLabel)?.replace(/, .*| \(.*/, "");
}

/**
 * `submit` gets the fields by name, and as FormData. If it throws, the form keeps what was typed and
 * says why. With a `draft` key, what was typed also outlasts the form.
 */
export function form(content, { label, look = "primary", submit, draft }) {
  const problem = h("p.problem", { role: "alert" });
  const go = h("button.button.wide", { class: look }, label);
  const explain = (error) => {
    fill(problem, error.about?.((name) => labelIn(element, name)) ?? error.message);
    problem.scrollIntoView({ block: "nearest" });
  };
  const onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    const send = async () => {
      const all = new FormData(element);
      await submit(Object.fromEntries(all), all);
      dropDraft(draft);
    };
    busy(go, send, explain);
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) element.requestSubmit();
  };
  const element = h("form.form", { onsubmit, onkeydown }, content, problem, go);
  return draft ? keepDraft(draft, element) : element;
}

export function formSheet(title, content, options) {
  const submit = async (...fields) => {
    await options.submit(...fields);
    dialog.close();
  };
  const dialog = sheet(title, form(content, { ...options, submit }));
  return dialog;
}

export const confirmSheet = (title, text, label, submit) =>
  formSheet(title, h("p.soft", text), { label, look: "danger", submit });

export const labelled = (label, control, hint) =>
  h("label.field", h("span.field-label", label), control, hint && h("span.field-hint", hint));

export const field = (label, name, { hint, ...attributes } = {}) =>
  labelled(label, h("input", { name, autocomplete: "off", ...attributes }), hint);

export function readAmount(text) {
  // A comma before one or two digits is a decimal point; before three it could be either.
  const [, whole, cents] = /^\$?\s*0*(\d+)(?:[.,](\d\d?))?$/.exec(text.trim()) ?? [];
  if (!whole) throw new Error("Write an amount such as 50 or 12.50, with no thousands separator.");
  return new Numeral(cents ? `${whole}.${cents}` : whole);
}

/** Options as a list with details or, with the look "segments", in one strip. */
export function choice(label, name, options, { multiple, chosen, look, onchange } = {}) {
  const checked = [chosen ?? (multiple ? [] : options[0].value)].flat();
  const type = multiple ? "checkbox" : "radio";
  const one = ({ value, title, detail }) =>
    h(
      "label.option",
      h("input", { type, name, value, checked: checked.includes(value) }),
      h("div.option-text", h("span", title), detail && h("div.option-detail", detail)),
    );
  return h(
    "div",
    {
      class: look ?? "options",
      role: multiple ? "group" : "radiogroup",
      "aria-label": label,
      onchange: onchange && ((event) => onchange(event.target.value)),
    },
    options.map(one),
  );
}

export const checkbox = (title, name) =>
  choice(title, name, [{ value: "yes", title }], { multiple: true });
