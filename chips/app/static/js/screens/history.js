// Every ask that is over.

import { askRow } from "../card/row.js";
import { listing } from "./listing.js";

const over = { state: "resolved", order: "answered" };

export default (view) =>
  listing(view, {
    title: "History",
    placeholder: "Search actions and answers",
    drawRow: askRow,
    matters: ({ type }) => /^approval\.(resolved|executed)$|^question\./.test(type),
    filters: [
      {
        title: "For people",
        name: "approvals",
        query: { ...over, for_people: true },
        nothing: ["history", "No answers yet", "What you approve or deny is kept here for good."],
      },
      {
        title: "All actions",
        name: "approvals",
        query: over,
        nothing: ["history", "No actions yet", "This also lists what policy decided by itself."],
      },
      {
        title: "Questions",
        name: "questions",
        query: over,
        nothing: ["question", "No questions yet", "An agent's questions end up here."],
      },
    ],
  });
