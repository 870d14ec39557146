// The body of a question's card.

import { h } from "../dom.js";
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
      name: `${ask.ask_id}-${index}`,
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
  const freeText =
    (question.allow_free_text || !options.length) &&
    h("textarea", {
      rows: options.length ? 1 : 3,
      "aria-label": "Your own answer",
      placeholder: options.length ? "Or in your own words" : "Your answer",
    });
  const element = h(
    "fieldset.question",
    h("legend", passage(question.prompt)),
    options.length > 0 && h("div.options", options.map(option)),
    ask.state === "pending" && freeText,
  );
  const read = () => ({
    question_id: question.question_id,
    values: [...element.querySelectorAll(":checked")].map((input) => options[input.value].value),
    free_text: element.querySelector("textarea")?.value.trim() || undefined,
  });
  return { element, read };
}

export function questionParts(ask, send) {
  const questions = ask.questions.map((question, index) => drawQuestion(ask, question, index));
  const submit = () => {
    const answers = questions.map((question) => question.read());
    if (answers.some((answer) => !answer.values.length && !answer.free_text)) {
      throw new Error(
        answers.length > 1 ? "Answer every question first." : "Give an answer first.",
      );
    }
    return send("answer", { answers });
  };
  const hasDefault = ask.questions.some((each) => typeof each.default_value === "string");
  const applies = ask.state === "pending" && (hasDefault || ask.on_no_answer !== "use_default");
  const unanswered = applies && UNANSWERED[ask.on_no_answer];
  return {
    body: [questions.map((each) => each.element), unanswered && h("p.caption", unanswered)],
    answers: () =>
      h("div.answers", button("Send answer", submit, { look: "primary", glyph: "send" })),
  };
}

/** What was chosen and written, for a question that has been answered. */
export function answerText(ask) {
  const said = (ask.answers ?? []).flatMap((answer) => [
    ...(answer.values ?? []),
    answer.free_text,
  ]);
  return said.filter(Boolean).join("; ");
}
