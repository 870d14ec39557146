// What the agents cost, by day, harness, project, person and model. Days are UTC, as budgets are.

import { get, now } from "../api.js";
import { fill, h } from "../dom.js";
import { compact, count, dollars, utcDay } from "../format.js";
import { choice } from "../forms.js";
import { harnessOf, nameOf } from "../live.js";
import { complain, empty, heading, list, meter, note, row, section } from "../widgets.js";

const DAY_MS = 86_400_000;
const FRESH_SECONDS = 15;
const COLOURS = 5;
const RANGES = [7, 30, 90].map((days) => ({ value: days, title: `${days} days` }));

const sum = (rows, name = "usd") =>
  rows.reduce((total, each) => total + Number(each[name] ?? 0), 0);
const amount = (rows) =>
  sum(rows) === 0 && sum(rows, "unpriced")
    ? "Unpriced"
    : dollars(sum(rows)) + (sum(rows, "unpriced") ? "+" : "");

/** `[key, rows]` for each value of the field, dearest first. */
function groupBy(rows, name) {
  const groups = new Map(rows.map((each) => [each[name], []]));
  for (const each of rows) groups.get(each[name]).push(each);
  return [...groups].sort(([, a], [, b]) => sum(b) - sum(a));
}

/** A round figure, at or above `value`, whose half is round too. */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 0.1)));
  return unit * [1, 2, 3, 4, 6, 8, 10].find((step) => step * unit >= value);
}

function chart(days, rows, colourOf) {
  const byDay = new Map(groupBy(rows, "day"));
  const [[dearestDay, dearest]] = byDay;
  const top = ceiling(sum(dearest));
  const resting = `Highest: ${amount(dearest)} on ${utcDay(dearestDay)}`;
  const readout = h("p.caption", resting);
  const column = (date) => {
    const spent = byDay.get(date) ?? [];
    const onpointerenter = () => fill(readout, `${amount(spent)} on ${utcDay(date)}`);
    const slices = groupBy(spent, "harness_id")
      .sort(([a], [b]) => colourOf(a).localeCompare(colourOf(b)))
      .map(([id, own]) => h("span", { class: colourOf(id), "--share": sum(own) / top }));
    return h("div.column", { onpointerenter }, slices);
  };
  const label = `Spend per day. ${resting}.`;
  return [
    readout,
    h(
      "div.chart",
      { role: "img", "aria-label": label },
      h(
        "div.scale",
        [top, top / 2, 0].map((value) => h("span", dollars(value).replace(/\.00$/, ""))),
      ),
      h("div.columns", days.map(column)),
      h(
        "div.dates",
        [days[0], days[days.length >> 1], days.at(-1)].map((date) => h("span", utcDay(date))),
      ),
    ),
  ];
}

function report(days, rows) {
  const total = sum(rows);
  const harnesses = groupBy(rows, "harness_id");
  const colourOf = (id) =>
    `series-${Math.min(
      COLOURS - 1,
      harnesses.findIndex(([each]) => each === id),
    )}`;
  const share = (title, own, href, colour = "plain") =>
    row({
      href,
      title,
      detail: meter(total ? sum(own) / total : 0, colour),
      trail: [
        h("strong", amount(own)),
        `${compact(sum(own, "input_tokens") + sum(own, "output_tokens"))} tokens`,
      ],
    });
  const harnessRow = ([id, own]) =>
    share(harnessOf(own[0]), own, `#/harnesses/${id}`, colourOf(id));
  const by = (title, parts, name, titleOf) =>
    section(title, list(groupBy(parts, name).map(([key, own]) => share(titleOf(key), own))));
  const models = rows.flatMap((each) => each.models);
  const unpriced = sum(rows, "unpriced");
  return [
    h("div.panel", h("strong.figure.large", amount(rows)), chart(days, rows, colourOf)),
    unpriced > 0 &&
      note(
        `Leaves out ${count(unpriced, "call")} to models with no price. Add one with `,
        h("code", "chips prices"),
        ".",
      ),
    section("By harness", list(harnesses.map(harnessRow))),
    by("By project", rows, "space_title", (title) => title ?? "No project"),
    by("By person", rows, "owner_id", nameOf),
    by("By model", models, "model", (model) => model ?? "Not named"),
  ];
}

export default async function showSpend(view) {
  const body = h("div");
  let length = 30;
  const redraw = await view.keep(
    (event) => event.type === "usage" || event.cost,
    async () => {
      const dateOf = (_, index) =>
        new Date(now() - (length - 1 - index) * DAY_MS).toISOString().slice(0, 10);
      const days = Array.from({ length }, dateOf);
      const { spend } = await get("/spend", { since: days[0] });
      const text = "When a harness reports the tokens it uses, their cost is charted here.";
      fill(body, spend.length ? report(days, spend) : empty("spend", "Nothing spent", text));
    },
    // An admin also sees the spend of spaces whose events they do not get.
    { everySeconds: FRESH_SECONDS },
  );
  const onchange = (days) => {
    length = Number(days);
    redraw().catch(complain);
  };
  const ranges = choice("Period", "days", RANGES, { look: "segments", chosen: length, onchange });
  view.show(heading("Spend"), h("div.toolbar", ranges), body);
}
