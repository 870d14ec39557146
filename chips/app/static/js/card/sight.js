// Lets a card be answered only once the start of its action has been on screen. The rest of the
// action lies between there and the buttons.

import { h } from "../dom.js";
import { holdTaps, visibleBottom } from "../steady.js";
import { toast } from "../widgets.js";

// Scrolling past faster than this is not seeing.
const GLANCE_MS = 400;

export function requireSight(card, action, signal) {
  const start = h("span.action-start");
  action.prepend(start);
  let shownAt = null;
  let wasSeen = false;
  const isSeenBy = (time) => wasSeen || (shownAt !== null && time - shownAt >= GLANCE_MS);
  const observer = new IntersectionObserver(
    (changes) => {
      for (const { intersectionRatio, time } of changes) {
        wasSeen = isSeenBy(time);
        shownAt = intersectionRatio > 0.9 ? time : null;
      }
    },
    { threshold: 0.9, rootMargin: `0px 0px ${visibleBottom() - window.innerHeight}px` },
  );
  observer.observe(start);
  signal.addEventListener("abort", () => observer.disconnect());

  const isShown = () => {
    const { top, bottom } = start.getBoundingClientRect();
    return top >= 0 && bottom <= visibleBottom();
  };
  const check = (event) => {
    if (event.defaultPrevented || !event.target.closest(".answers, .minor-answers")) return;
    if (isSeenBy(performance.now()) || isShown()) return;
    event.stopPropagation();
    card.scrollIntoView({ block: "start" });
    if (!isShown()) start.scrollIntoView({ block: "center" });
    holdTaps(card);
    toast("Nothing was sent. Look at this first.", "bad");
  };
  card.addEventListener("click", check, true);
}
