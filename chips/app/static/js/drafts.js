// What a person has typed and not yet sent. It outlasts the screen, and the page if there is room.

const STORED = "drafts";
const KEPT_MS = 7 * 86_400_000;

function load() {
  const stored = Object.entries(JSON.parse(localStorage.getItem(STORED) ?? "{}"));
  return stored.filter(([, { at }]) => Date.now() - at < KEPT_MS);
}

const drafts = new Map(load());

/** Changes one draft only, since another tab may have stored others. */
function store(key, draft) {
  try {
    localStorage.setItem(STORED, JSON.stringify({ ...Object.fromEntries(load()), [key]: draft }));
  } catch (error) {
    if (error.name !== "QuotaExceededError") throw error;
  }
}

/** Whether there is such a draft, and with `name`, whether it holds that control. */
export const hasDraft = (key, name) =>
  drafts.get(key)?.fields.some(([each]) => name === undefined || each === name);

export function saveDraft(key, form) {
  drafts.set(key, { at: Date.now(), fields: [...new FormData(form)] });
  store(key, drafts.get(key));
}

export function dropDraft(key) {
  if (drafts.delete(key)) store(key, undefined);
}

export const dropAllDrafts = () => localStorage.removeItem(STORED);

/** Puts the draft back in the form's named controls, and keeps it as they change. */
export function keepDraft(key, form) {
  const fields = drafts.get(key)?.fields;
  for (const control of fields ? form.querySelectorAll("[name]") : []) {
    const values = fields.filter(([name]) => name === control.name).map(([, value]) => value);
    if (["radio", "checkbox"].includes(control.type))
      control.checked = values.includes(control.value);
    else if (values.length) [control.value] = values;
  }
  form.addEventListener("input", () => saveDraft(key, form));
  return form;
}
