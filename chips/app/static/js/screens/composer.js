// The box in which a person writes to a run or a space. What is unsent stays in it.

import { emit } from "../api.js";
import { fill, h } from "../dom.js";
import { dropDraft, keepDraft, saveDraft } from "../drafts.js";
import { icon } from "../icons.js";
import { busy } from "../widgets.js";
import { showLatest } from "./timeline.js";

/** `eventFor(fields)` gives the type and fields to send. `above` goes over the text box. */
export function composer({ draft, placeholder, eventFor, sent, above }) {
  const text = h("textarea", { name: "text", rows: 1, placeholder, "aria-label": placeholder });
  const send = h("button.button.round.primary", { "aria-label": "Send" }, icon("send"));
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = text.value;
    if (!typed.trim()) return;
    const deliver = async () => {
      fill(problem);
      const fields = { ...Object.fromEntries(new FormData(element)), text: typed.trim() };
      await emit(...eventFor(fields));
      if (text.value.startsWith(typed)) text.value = text.value.slice(typed.length);
      if (text.value) saveDraft(draft, element);
      else dropDraft(draft);
      await sent(fields);
      showLatest();
    };
    busy(send, deliver, (error) => fill(problem, error.message));
  };
  const line = h("div.composer-line", text, send);
  const element = h("form.composer", { onsubmit }, problem, above, line);
  text.addEventListener("keydown", (event) => {
    const hasKeyboard = matchMedia("(pointer: fine)").matches;
    if (event.key === "Enter" && hasKeyboard && !event.shiftKey && !event.isComposing)
      onsubmit(event);
  });
  return keepDraft(draft, element);
}
