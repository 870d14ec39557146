// The body of a question's card.

import { remove } from "../api.js";
import { pathOf } from "../asks.js";
import { h } from "../dom.js";
import { dropDraft, keepDraft } from "../drafts.js";
import { confirmSheet } from "../forms.js";
import { button } from "../widgets.js";
import { passage } from "./passage.js";

const UNANSWERED = {
  use_default: "If nobody answers, the default is used.",
  cancel: "If nobody answers, the agent gives up.",
};

function drawQuestion(ask, question, index) {
  const given = ask.answers?.find((answer) => answer.question_id === question.question_id);
  const options = question.options ?? [];
  const option = ({ value, label, description }, place) => {
    const input = h("input", {
      type: question.multi_select ? "checkbox" : "radio",
      name: `choice-${index}`,
      value: place,
      checked: given?.values?.includes(value),
    });
    // The label is the agent's wording; the value is what it will be sent.
    const details = [
      description,
      label && label !== value && h("code", value),
      value === question.default_value && "The default",
    ];
    const detail = details.filter(Boolean).map((each) => h("span.option-detail", each));
    return h("label.option", input, h("span.option-text", h("span", label || value), detail));
  };
  // Where one option may be chosen, words are an option too: the later of the two counts.
  const unchoose = () => {
    for (const radio of element.querySelectorAll("[type=radio]")) radio.checked = false;
  };
  const beside = question.multi_select ? "Anything to add" : "Or in your own words";
  const freeText =
    (question.allow_free_text || !options.length) &&
    h("textarea", {
      name: `words-${index}`,
      rows: options.length ? 1 : 3,
      "aria-label": "Your own answer",
      placeholder: options.length ? beside : "Your answer",
      oninput: ({ target }) => target.value.trim() && unchoose(),
    });
  const element = h(
    "fieldset.question",
    h("legend", passage(question.prompt)),
    options.length > 0 && h("div.options", options.map(option)),
    ask.state === "pending" && freeText,
  );
  return element;
}

function readAnswer({ question_id, options, multi_select }, index, fields) {
  const values = fields.getAll(`choice-${index}`).map((place) => options[place].value);
  const words = (multi_select || !values.length) && fields.get(`words-${index}`)?.trim();
  return { question_id, values, free_text: words || undefined };
}

export function questionBody(ask) {
  const questions = ask.questions.map((question, index) => drawQuestion(ask, question, index));
  const form = h("form.form.action", { onsubmit: (event) => event.preventDefault() }, questions);
  const isPending = ask.state === "pending";
  const hasDefault = ask.questions.some((each) => typeof each.default_value === "string");
  const applies = isPending && (hasDefault || ask.on_no_answer !== "use_default");
  const unanswered = applies && UNANSWERED[ask.on_no_answer];
  return [isPending ? keepDraft(ask.ask_id, form) : form, unanswered && h("p.caption", unanswered)];
}

export function questionAnswers(ask, send, card) {
  const submit = async () => {
    const fields = new FormData(card.querySelector("form"));
    const answers = ask.questions.map((question, index) => readAnswer(question, index, fields));
    if (answers.some((answer) => !answer.values.length && !answer.free_text)) {
      throw new Error(
        answers.length > 1 ? "Answer every question first." : "Give an answer first.",
      );
    }
    await send("answer", { answers });
    dropDraft(ask.ask_id);
  };
  return h("div.answers", button("Send answer", submit, { look: "primary", glyph: "send" }));
}

/** For a harness's owner or an admin, when a question is stuck with others. */
export function dismissButton(ask) {
  const warning = "The agent stops waiting, and gets no answer.";
  const dismiss = () => remove(pathOf(ask.ask_id));
  return button("Dismiss", () =>
    confirmSheet("Dismiss this question?", warning, "Dismiss", dismiss),
  );
}

/** What was chosen and written, for a question that has been answered. */
export function answerText(ask) {
  const said = (ask.answers ?? []).flatMap((answer) => [
    ...(answer.values ?? []),
    answer.free_text,
  ]);
  return said.filter(Boolean).join("; ");
}
