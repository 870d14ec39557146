// Why a call failed, in the screen's words. The server writes for programs, with ids and field names.

const NOUNS = {
  apr: "ask",
  dev: "device",
  hrn: "harness",
  qst: "question",
  run: "run",
  spc: "space",
  tok: "token",
  usr: "person",
};
const ID = "([a-z]{3})_[0-9A-Z]{26}";
const REWORDINGS = [
  [new RegExp(`\\bno ([a-z]+(?: answer)?) ${ID}`, "gi"), (_, noun) => `no such ${noun}`],
  [
    new RegExp(`(?:(?:the )?(?:${Object.values(NOUNS).join("|")}) )?${ID}`, "gi"),
    (_, prefix) => `this ${NOUNS[prefix] ?? "one"}`,
  ],
  [/ at \d{4}-\d\d-\d\dT[\d:.]+Z/g, () => ""],
  [/^\S+ is no \w+_id: .*/, () => "This address leads nowhere."],
  [/^this\b/, () => "This"],
];

const reworded = (message) =>
  REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), message);

/** `status` is 0 when no answer came from Chips. Each of `issues` is `{path, message}`. */
export class Refusal extends Error {
  constructor(status, message, issues = []) {
    super(reworded(message));
    Object.assign(this, { status, issues });
    if (issues.length) this.message = this.about(() => null);
  }

  /** Says what is wrong with each field. `labelOf(name)` gives what the screen calls one. */
  about(labelOf) {
    const sentence = ({ path, message }) => {
      const names = path.split(/[.[\]]+/).filter((name) => /\D/.test(name));
      const label = names.map(labelOf).findLast(Boolean);
      const subject =
        label ??
        names
          .at(-1)
          ?.replace(/_ids?$/, "")
          .replaceAll("_", " ");
      return `${subject ? `“${subject}”` : "This"} ${reworded(message).replace(/\.$/, "")}.`;
    };
    return this.issues.length ? this.issues.map(sentence).join(" ") : this.message;
  }
}
