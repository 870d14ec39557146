// Shows a pairing code, with a QR only if a phone could open the address in it.

import { h, svg } from "../dom.js";
import { clock } from "../format.js";
import { sheet } from "../forms.js";
import { on, session } from "../live.js";
import { copyable, note, toast } from "../widgets.js";

const LOOPBACK = /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost\.?)$/;

const reachesPhones = ({ protocol, hostname }) => protocol === "https:" && !LOOPBACK.test(hostname);

async function qr(text) {
  const response = await fetch("/app/qr", { method: "POST", body: text });
  if (!response.ok) return null;
  const rows = (await response.text()).split("\n");
  const dark = (line, y) =>
    [...line.matchAll(/1+/g)].map((run) => `M${run.index} ${y}h${run[0].length}v1H${run.index}z`);
  const side = rows.length + 8;
  return svg(
    "svg",
    {
      class: "qr",
      viewBox: `-4 -4 ${side} ${side}`,
      role: "img",
      "aria-label": "QR code of the link",
    },
    svg("path", { d: rows.flatMap(dark).join("") }),
  );
}

const unreachable = () => [
  h("p", "A phone cannot reach this address. Give Chips an HTTPS one, most easily with Tailscale:"),
  copyable(`tailscale serve --bg ${location.port || 80}`),
  note(
    "Then start ",
    h("code", "chips up"),
    " with ",
    h("code", "--public-url"),
    " and the address that it prints. Another browser on this machine can use the code as it is.",
  ),
];

export async function showCode(title, { code, url, expires_at, name, participant_id }) {
  const link = [new URL(url), new URL(`/#pair=${code}`, location.origin)].find(reachesPhones);
  const isOwn = participant_id === session.me.participant_id;
  const dialog = sheet(title, [
    h(
      "p.centred",
      ["This code opens the account of ", h("strong", name)],
      isOwn ? ", which is yours. Give it to nobody else." : ". Give it only to them.",
    ),
    link
      ? [await qr(link.href), h("p.soft.centred", `Scan it, or open ${link.host} and enter:`)]
      : unreachable(),
    h("p.pairing-code", code),
    h("p.caption.centred", `It works once, until ${clock(expires_at)}.`),
    link && copyable(link.href),
  ]);
  const closed = new AbortController();
  dialog.addEventListener("close", () => closed.abort());
  const greet = (events) => {
    const paired = events.find(({ type }) => type === "device.paired");
    if (paired) toast(`${paired.name} is paired`);
  };
  on("events", greet, closed.signal);
}
