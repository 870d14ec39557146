// Keeps a tap from landing on something that it was not meant for. Whatever has just appeared or
// moved takes no tap for a moment, nor one from a finger that came down within that moment.

const SETTLE_MS = 600;
const SCROLL_REST_MS = 1000;
const GUARDED = "footer button, form > button, .guarded button";

const readyAt = new WeakMap();
let pressedAt = 0;
let pressing = false;
let scrolledAt = 0;

const listen = (types, listener) => {
  for (const type of types) window.addEventListener(type, listener, true);
};
listen(["pointerdown"], () => {
  pressing = true;
  pressedAt = performance.now();
});
listen(["pointerup", "pointercancel", "blur"], ({ type, target }) => {
  if (type !== "blur" || target === window) pressing = false;
});
listen(["scroll"], () => {
  scrolledAt = performance.now();
});
// Coming back to the app, or a sheet closing, puts cards where the person was not looking.
listen(["visibilitychange", "close"], () => {
  for (const card of document.querySelectorAll(".card")) holdTaps(card);
});

export const isPressing = () => pressing;
export const isScrolling = () => performance.now() - scrolledAt < SCROLL_REST_MS;

/** Where the page ends for the eye: on a phone, the tab bar covers the rest. */
export const visibleBottom = () =>
  document.querySelector(".tabs")?.getBoundingClientRect().top || window.innerHeight;

export function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < visibleBottom();
}

export function holdTaps(element, ms = SETTLE_MS) {
  const until = Math.max(performance.now() + ms, readyAt.get(element) ?? 0);
  const mark = (disabled) => {
    for (const button of element.querySelectorAll(GUARDED)) button.ariaDisabled = disabled;
  };
  readyAt.set(element, until);
  mark("true");
  setTimeout(() => readyAt.get(element) === until && mark(null), until - performance.now() + 20);
}

/** Swallows taps on the element's buttons that began before it was at rest. A key goes by focus. */
export function guard(element) {
  const check = (event) => {
    const byPointer = event.detail > 0;
    if (byPointer && event.target.closest(GUARDED) && pressedAt < readyAt.get(element)) {
      event.preventDefault();
      event.stopPropagation();
    }
  };
  element.addEventListener("click", check, true);
  holdTaps(element);
  return element;
}

/** Makes a change to the page, and holds the taps of each card whose answers it moves or reveals. */
export function steadily(change) {
  const places = () =>
    new Map(
      [...document.querySelectorAll(".card > footer")].map((footer) => [
        footer,
        Math.round(footer.getBoundingClientRect().top),
      ]),
    );
  // A page that got shorter would scroll back, and so move what is in view.
  const isAimedAt = [...document.querySelectorAll("main .answerable")].some(isInView);
  const height = isAimedAt ? `${window.scrollY + window.innerHeight}px` : "";
  document.querySelector(".screen")?.style.setProperty("min-height", height);
  const before = places();
  change();
  for (const [footer, top] of places()) {
    if (before.get(footer) !== top) holdTaps(footer.parentElement);
  }
}
