// The whole policy as a file: saving it, and applying one after seeing what it would change.

import { get, post } from "../api.js";
import { passage } from "../card/passage.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { form, formSheet, labelled, sheet, VERBATIM } from "../forms.js";
import { button, list, note, section, tag, toast } from "../widgets.js";

const FILE_NAME = "chips-policy.toml";
const SIGNS = { "+": ["Add", "good"], "-": ["Drop", "bad"], "~": ["Set", "warn"] };

async function save() {
  const { text } = await get("/policy/file");
  const href = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  h("a", { href, download: FILE_NAME }).click();
}

const changeRow = ({ sign, where, words }) =>
  h(
    "div.row.rule",
    tag(...SIGNS[sign]),
    h("div.row-text", passage(words), h("span.option-detail", where)),
  );

async function review(text, onApplied) {
  const { changes } = await post("/policy/file/diff", { text });
  if (!changes.length) return toast("That file would change nothing");
  formSheet("Apply these changes?", list(changes.map(changeRow)), {
    label: `Apply ${count(changes.length, "change")}`,
    submit: async () => {
      await post("/policy/file/apply", { text });
      onApplied();
    },
  });
}

async function edit() {
  const { text } = await get("/policy/file");
  const area = h("textarea.mono.file", { ...VERBATIM, name: "text", value: text });
  const picker = h("input", {
    type: "file",
    accept: ".toml,text/plain",
    onchange: async () => {
      area.value = (await picker.files[0]?.text()) ?? area.value;
    },
  });
  const content = [labelled("The file", area), labelled("Or open one", picker)];
  const submit = () => review(area.value, () => dialog.close());
  const dialog = sheet("Policy file", form(content, { label: "Show what would change", submit }));
}

export const drawPolicyFile = () =>
  section("As a file", [
    note("Keep the workspace's policy and groups in git, and apply the file when it changes."),
    h(
      "div.button-row",
      button("Export", save, { glyph: "share" }),
      button("Edit or apply", edit, { glyph: "edit" }),
    ),
  ]);
