// JSON that survives the round trip. JSON.parse rounds long numbers and moves integer-like keys to
// the front, so a card would show, and an edit send back, something that nobody asked about.

/** A number that a double would change, kept as it was written. */
export class Numeral {
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }

  valueOf() {
    return Number(this.text);
  }
}

const TOOL_INPUT = new Set(["input", "updated_input"]);
const WORD = /[^\s,:\]}]+/y;
const BETWEEN = /[\s,:]*/y;

/** Objects within a tool's input become Maps, which keep their order; `ordered` makes them all so. */
export function parse(text, ordered = false) {
  JSON.parse(text); // Throws on bad syntax, so the reader below need not check any.
  let at = 0;

  function take(pattern) {
    pattern.lastIndex = at;
    const [taken] = pattern.exec(text);
    at += taken.length;
    return taken;
  }

  function string() {
    const start = at++;
    while (text[at] !== '"') at += text[at] === "\\" ? 2 : 1;
    return JSON.parse(text.slice(start, ++at));
  }

  function each(closer, readOne) {
    at++;
    for (take(BETWEEN); text[at] !== closer; take(BETWEEN)) readOne();
    at++;
  }

  function value(keepOrder) {
    take(BETWEEN);
    if (text[at] === '"') return string();
    if (text[at] === "[") {
      const items = [];
      each("]", () => items.push(value(keepOrder)));
      return items;
    }
    if (text[at] === "{") {
      const fields = new Map();
      each("}", () => {
        const key = string();
        if (fields.has(key)) throw new SyntaxError(`The key "${key}" is given twice`);
        fields.set(key, value(keepOrder || TOOL_INPUT.has(key)));
      });
      return keepOrder ? fields : Object.fromEntries(fields);
    }
    const word = take(WORD);
    const plain = JSON.parse(word);
    return String(plain) === word ? plain : new Numeral(word);
  }

  return value(ordered);
}

export function stringify(value, indent = "", margin = "\n") {
  if (value instanceof Numeral) return value.text;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const [inside, outside, colon] = indent ? [margin + indent, margin, ": "] : ["", "", ":"];
  const write = (item) => stringify(item, indent, inside);
  const wrap = (opener, items, closer) =>
    items.length ? opener + inside + items.join(`,${inside}`) + outside + closer : opener + closer;
  if (Array.isArray(value)) return wrap("[", value.map(write), "]");
  const fields = (value instanceof Map ? [...value] : Object.entries(value))
    .filter(([, item]) => item !== undefined)
    .map(([key, item]) => JSON.stringify(key) + colon + write(item));
  return wrap("{", fields, "}");
}
