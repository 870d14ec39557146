// Sheets, and the fields that go in them.

import { fill, h } from "./dom.js";
import { busy, iconButton } from "./widgets.js";

/** For text that a keyboard must not correct, capitalise or curl the quotes of. */
export const VERBATIM = {
  autocapitalize: "off",
  autocomplete: "off",
  autocorrect: "off",
  spellcheck: "false",
};

/** Rises from the bottom of a phone, where the thumb is. */
export function sheet(title, content) {
  const close = () => dialog.close();
  const dialog = h(
    "dialog.sheet",
    {
      "aria-label": title,
      onclose: () => dialog.remove(),
      onpointerdown: (event) => event.target === dialog && close(),
    },
    h("div.sheet-body", h("header", h("h2", title), iconButton("close", "Close", close)), content),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** `submit` gets the fields by name. If it throws, the form keeps what was typed and says why. */
export function form(content, { label, look = "primary", submit }) {
  const problem = h("p.problem", { role: "alert" });
  const go = h("button.button.wide", { class: look }, label);
  const onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    const fields = Object.fromEntries(new FormData(element));
    busy(
      go,
      () => submit(fields),
      (error) => fill(problem, error.message),
    );
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) element.requestSubmit();
  };
  const element = h("form.form", { onsubmit, onkeydown }, content, problem, go);
  return element;
}

export function formSheet(title, content, options) {
  const submit = async (fields) => {
    await options.submit(fields);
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

/** Radio buttons, as a list with details or, with the look "segments", in one strip. */
export function choice(label, name, options, { chosen = options[0].value, look, onchange } = {}) {
  const one = ({ value, title, detail }) =>
    h(
      "label.option",
      h("input", { type: "radio", name, value, checked: value === chosen }),
      h("span.option-text", h("span", title), detail && h("span.option-detail", detail)),
    );
  return h(
    "div",
    {
      class: look ?? "options",
      role: "radiogroup",
      "aria-label": label,
      onchange: onchange && ((event) => onchange(event.target.value)),
    },
    options.map(one),
  );
}
