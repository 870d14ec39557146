// The box in which a person writes to a run or a space.

import { emit } from "../api.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { busy } from "../widgets.js";
import { showLatest } from "./timeline.js";

/** `eventFor(text)` gives the type and fields to send. `above` goes over the text box. */
export function composer({ placeholder, eventFor, sent, above }) {
  const text = h("textarea", { rows: 1, placeholder, "aria-label": placeholder });
  const send = h("button.button.round.primary", { "aria-label": "Send" }, icon("send"));
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = text.value;
    if (!typed.trim()) return;
    busy(send, async () => {
      await emit(...eventFor(typed.trim()));
      if (text.value.startsWith(typed)) text.value = text.value.slice(typed.length);
      await sent();
      showLatest();
    });
  };
  const element = h("form.composer", { onsubmit }, above, h("div.composer-line", text, send));
  text.addEventListener("keydown", (event) => {
    const hasKeyboard = matchMedia("(pointer: fine)").matches;
    if (event.key === "Enter" && hasKeyboard && !event.shiftKey && !event.isComposing)
      onsubmit(event);
  });
  return element;
}
