// Line icons on a 24-unit grid.

import { h, svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const box = (x, y, width, height, r) =>
  `M${x + r} ${y}h${width - 2 * r}q${r} 0 ${r} ${r}v${height - 2 * r}q0 ${r} ${-r} ${r}` +
  `h${2 * r - width}q${-r} 0 ${-r} ${-r}v${2 * r - height}q0 ${-r} ${r} ${-r}`;

const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.3v.1",
  back: "m14.5 5-7 7 7 7",
  bell: "M4.5 17h15L18 14.5V10a6 6 0 0 0-12 0v4.5zM10 20.5h4",
  branch: `${ring(7, 5.5, 2)}${ring(7, 18.5, 2)}${ring(17, 8, 2)}M7 7.5v9M17 10q0 4.5-10 5`,
  check: "m5 12.5 4.5 4.5L19 7.5",
  clock: `${ring(12, 12, 8.5)}M12 7.5V12l3 2`,
  close: "m6.5 6.5 11 11m0-11-11 11",
  copy: `${box(9, 9, 11, 11, 2.5)}M5.5 15Q4 14.5 4 13V6.5Q4 4 6.5 4H13q1.5 0 2 1.5`,
  dash: "M6 12h12",
  desktop: `${box(3, 4.5, 18, 12, 2.5)}M8.5 20h7`,
  edit: "m4 20 1-4.5L16 4.5 19.5 8l-11 11zM13.5 7l3.5 3.5",
  eye: `M2.5 12q9.5-13 19 0-9.5 13-19 0${ring(12, 12, 2.5)}`,
  file: "M6 3.5h7.5l5 5v12H6zM13 4v5h5",
  folder: "M3.5 7q0-2 2-2h4l2 2.5h7q2 0 2 2V17q0 2-2 2h-13q-2 0-2-2z",
  forward: "m9.5 5 7 7-7 7",
  globe: `${ring(12, 12, 8.5)}M3.5 12h17M12 3.5q-7 8.5 0 17 7-8.5 0-17`,
  hand: "m14 5 6 6-6 6M20 11h-9q-7 0-7 8",
  harness: `${box(4.5, 8, 15, 11.5, 3.5)}M12 8V4.5M9.3 13v1.5M14.7 13v1.5M2 13v2M22 13v2`,
  history: "M4 12a8.3 8.3 0 1 0 2.6-6L4 8.5M4 4v4.5h4.5M12.3 8v4.3l3 1.7",
  inbox: "M3.5 13 6 5h12l2.5 8v4q0 2-2 2h-13q-2 0-2-2zM3.5 13h5l1 2.5h5l1-2.5h5",
  key: `${ring(8, 15.5, 4)}M11 12.5 19.5 4M16.5 7l3 3`,
  lock: `${box(5, 10.5, 14, 10, 2.5)}M8 10.5V8a4 4 0 0 1 8 0v2.5`,
  message: "M4 7.5q0-3 3-3h10q3 0 3 3V14q0 3-3 3H9l-5 3.5z",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5",
  more: ring(5, 12, 1) + ring(12, 12, 1) + ring(19, 12, 1),
  pause: "M8.5 5.5v13M15.5 5.5v13",
  people: `${ring(9, 8.5, 3.5)}M2.5 20q.5-5 6.5-5t6.5 5M16 5.3q4.5 3.2 0 6.4M18 15.5q3 1 3.5 4.5`,
  phone: `${box(6.5, 2.5, 11, 19, 3)}M11 18h2`,
  play: "M7.5 5v14L19 12z",
  plus: "M12 5v14M5 12h14",
  query: "M8 9a4 4 0 1 1 6 3.5q-2 1-2 2.7M12 19.4v.1",
  question: `${ring(12, 12, 8.5)}M9.5 9.8a2.5 2.5 0 1 1 3.7 2.2q-1.2.6-1.2 1.7M12 16.6v.1`,
  runs: "M3 12h4l2.5-7 5 14 2.5-7h4",
  search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5 20 20`,
  send: "M12 19V5.5M6 11l6-6 6 6",
  share: "M12 14.5V3M8.5 6.5 12 3l3.5 3.5M8 10H5.5v10.5h13V10H16",
  shield: "M12 3.5 5 6v6q0 6 7 8.5 7-2.5 7-8.5V6z",
  spend: "M5.5 19.5v-6M12 19.5v-15M18.5 19.5V9",
  stop: box(6, 6, 12, 12, 2.5),
  terminal: "m5 7 5 5-5 5M13 17.5h6",
  tool: "M13 3 5 13.5h6.5L11 21l8-10.5h-6.5z",
  trash: "M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
};

export const icon = (name) =>
  svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );

export const logo = () =>
  h("img.logo", { src: new URL("../icons/chip.svg", import.meta.url).pathname, alt: "" });
