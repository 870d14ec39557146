// Keeps a tap from landing on a card that it was not meant for. A card that has just appeared or
// moved takes no answer for a moment, nor from a finger that came down within that moment.

const SETTLE_MS = 600;

const ANSWERS = "footer button, form > button";

const readyAt = new WeakMap();
let pressedAt = 0;
let pressing = false;

const release = () => {
  pressing = false;
};
document.addEventListener(
  "pointerdown",
  () => {
    pressing = true;
    pressedAt = performance.now();
  },
  true,
);
for (const type of ["pointerup", "pointercancel", "blur"]) window.addEventListener(type, release);

export const isPressing = () => pressing;

function unsettle(card) {
  const until = performance.now() + SETTLE_MS;
  const mark = (disabled) => {
    for (const button of card.querySelectorAll(ANSWERS)) button.ariaDisabled = disabled;
  };
  readyAt.set(card, until);
  mark("true");
  setTimeout(() => readyAt.get(card) === until && mark(null), SETTLE_MS + 20);
}

// Coming back to the app, or a sheet closing, puts cards where the person was not looking.
for (const type of ["visibilitychange", "close"]) {
  document.addEventListener(type, () => document.querySelectorAll(".card").forEach(unsettle), true);
}

/** Swallows taps on `card`'s answers that began before it was at rest. A key goes by focus. */
export function guard(card) {
  const check = (event) => {
    const byPointer = event.detail > 0;
    if (byPointer && event.target.closest(ANSWERS) && pressedAt < readyAt.get(card)) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  card.addEventListener("click", check, true);
}

/** For a sheet that approves, whose button may rise just where the finger that opened it is. */
export function guardSheet(dialog) {
  guard(dialog);
  unsettle(dialog);
}

/** Makes a change to the page, and unsettles each card whose answers it moves or reveals. */
export function steadily(change) {
  const places = () =>
    new Map(
      [...document.querySelectorAll(".card > footer")].map((footer) => [
        footer,
        Math.round(footer.getBoundingClientRect().top),
      ]),
    );
  const before = places();
  change();
  for (const [footer, top] of places()) {
    if (before.get(footer) !== top) unsettle(footer.parentElement);
  }
}
