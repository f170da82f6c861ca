// The QR code by which a tablet joins.

import { choice, html, redraw, svg } from "./dom.js";
import { get } from "./server.js";
import { sheet } from "./sheet.js";
import { sentence } from "./words.js";

const QUIET = 4; // modules of white that a scanner needs around the code
const SCOPES = [
  ["broadcast", "Broadcast"],
  ["bench", "Watch"],
  ["write", "Watch and correct"],
];

function code(rows) {
  const side = rows.length + 2 * QUIET;
  const dark = rows.flatMap((row, y) =>
    [...row].map((module, x) => (module === "1" ? `M${x + QUIET} ${y + QUIET}h1v1h-1z` : "")),
  );
  const attributes = { class: "qr", viewBox: `0 0 ${side} ${side}`, role: "img" };
  return svg("svg", { ...attributes, "aria-label": "QR code" }, svg("path", { d: dark.join("") }));
}

export function join(scopes) {
  const [options, picture] = [html("div"), html("div", { class: "stack" })];
  const field = html("input", { spellcheck: false, autocapitalize: "off" });
  const where = html("label", {}, "This server's address on the hall's network", field);
  sheet("Join a tablet", "narrow").body.append(options, picture, where);
  let scope = scopes.includes("bench") ? "bench" : "broadcast";

  async function draw() {
    const offered = SCOPES.filter(([each]) => scopes.includes(each));
    redraw(
      options,
      choice("It may", offered, scope, (next) => draw((scope = next))),
    );
    const match = new URLSearchParams(location.search).get("match");
    const guest = { scope, match, address: field.value.trim(), origin: location.origin };
    try {
      const { qr, address, reachable } = await get("api/invitation", guest);
      if (guest.scope !== scope) return;
      field.placeholder = address;
      const advice = reachable
        ? "Point the tablet's camera at this. The code holds a token, so keep it off television."
        : "Only this machine can connect. To let a tablet in, start the server with tokens and --host 0.0.0.0 or, behind a proxy, open this page through the proxy.";
      redraw(picture, code(qr), html("p", { class: reachable ? "muted" : "caution" }, advice));
    } catch (error) {
      redraw(picture, html("p", { class: "caution" }, sentence(error.message)));
    }
  }

  field.addEventListener("change", draw);
  draw();
}
