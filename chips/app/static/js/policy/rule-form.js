// The form for a new rule.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { parse } from "../exact.js";
import { checkbox, choice, field, formSheet, readAmount, VERBATIM } from "../forms.js";
import { everyone } from "../live.js";

const option = ([value, title]) => ({ value, title });
const DECISIONS = Object.entries({ allow: "Allow", ask: "Ask", deny: "Deny" }).map(option);
const ACCESSES = Object.entries({ "file.write": "Writes", "file.read": "Reads", "file.*": "Both" });
const TESTS = Object.entries({
  equals: "Equals",
  matches: "Matches",
  over: "Is over",
  under: "Is under",
});

const exactly = (label, name, attributes) =>
  field(label, name, { ...VERBATIM, class: "mono", ...attributes });
const kindField = (value, hint) =>
  exactly("Kind of action", "match", { value, hint, required: true });
const listed = (text) =>
  text
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);

function readArgument({ argument, test, operand }) {
  if (!argument.trim()) return undefined;
  const isBound = test === "over" || test === "under";
  const value = isBound ? readAmount(operand) : test === "equals" ? jsonOrText(operand) : operand;
  return { arguments: [{ name: argument.trim(), [test]: value }] };
}

function jsonOrText(text) {
  try {
    return parse(text, true);
  } catch {
    return text;
  }
}

/** What a rule can be about: its fields, and the condition that they spell. */
const SUBJECTS = {
  Commands: {
    draw: () => [
      h("input", { type: "hidden", name: "match", value: "shell.exec" }),
      exactly("Commands starting with", "starts_with", {
        placeholder: "npm test",
        hint: "Leave it empty to cover every command.",
      }),
    ],
    read: ({ starts_with }) =>
      starts_with.trim() ? { starts_with: [starts_with.trim()] } : undefined,
  },
  Files: {
    draw: () => [
      choice("Access", "match", ACCESSES.map(option), { look: "segments" }),
      exactly("Paths", "paths", {
        placeholder: "docs/**",
        required: true,
        hint: "Within the project, unless one starts with / or ~. Put commas between several.",
      }),
    ],
    read: ({ paths }) => ({ paths: listed(paths) }),
  },
  Hosts: {
    draw: () => [
      kindField("web.fetch", "Or shell.exec, for curl and its kin."),
      exactly("Hosts", "hosts", { placeholder: "docs.python.org, *.github.com", required: true }),
    ],
    read: ({ hosts }) => ({ hosts: listed(hosts) }),
  },
  Tools: {
    draw: () => [
      kindField("", "Such as mcp.github.* or payments.refund"),
      exactly("Only when this argument", "argument", { placeholder: "usd" }),
      choice("Test", "test", TESTS.map(option), { look: "segments" }),
      exactly("This value", "operand", { placeholder: "100" }),
    ],
    read: readArgument,
  },
};

function whoAnswers(groups) {
  const approvers = [
    { value: "role:admin", title: "Admins" },
    ...groups.map(({ name }) => ({ value: `group:${name}`, title: `The group ${name}` })),
    ...everyone("person").map(({ id, label }) => ({ value: id, title: label })),
  ];
  const several = (label, name) => [
    h("p.field-label", label),
    choice(label, name, approvers, { multiple: true }),
  ];
  const whole = (label, name, placeholder) =>
    field(label, name, { type: "number", min: 1, inputmode: "numeric", placeholder });
  const fold = (title, ...content) =>
    h("details.fold", h("summary", title), h("div.form", content));
  return h(
    "div",
    fold(
      "Who answers",
      several("Approvers", "approvers"),
      whole("People who must agree", "quorum", "1"),
      checkbox("Never the agent's own person", "not_requester"),
    ),
    fold(
      "If nobody answers",
      whole("Remind after, in minutes", "remind_after"),
      whole("Escalate after, in minutes", "escalate_after"),
      several("Escalate to", "escalate_to"),
    ),
  );
}

function readWhoAnswers(fields, all) {
  const several = (name) => (all.has(name) ? all.getAll(name) : undefined);
  const seconds = (name) => Number(fields[name]) * 60 || undefined;
  return {
    approvers: several("approvers"),
    quorum: Number(fields.quorum) || undefined,
    not_requester: all.has("not_requester"),
    remind_after: seconds("remind_after"),
    escalate_after: seconds("escalate_after"),
    escalate_to: several("escalate_to"),
  };
}

export async function newRule(add) {
  const { groups } = await get("/groups");
  const [conditions, asking] = [h("div.form", SUBJECTS.Commands.draw()), whoAnswers(groups)];
  asking.hidden = true;
  const subjects = Object.keys(SUBJECTS).map((name) => option([name, name]));
  const content = [
    choice("Decision", "decision", DECISIONS, {
      look: "segments",
      onchange: (decision) => {
        asking.hidden = decision !== "ask";
      },
    }),
    choice("About", "subject", subjects, {
      look: "segments",
      onchange: (subject) => fill(conditions, SUBJECTS[subject].draw()),
    }),
    conditions,
    field("Reason, for the agent", "reason"),
    asking,
  ];
  const submit = (fields, all) =>
    add({
      match: fields.match.trim(),
      decision: fields.decision,
      when: SUBJECTS[fields.subject].read(fields),
      reason: fields.reason.trim() || undefined,
      ...(fields.decision === "ask" && readWhoAnswers(fields, all)),
    });
  formSheet("New rule", content, { label: "Add the rule", submit });
}
