// What surrounds every page but an overlay: the way between them, the token, and passing notes.

import { button, html, svg } from "./dom.js";
import { join } from "./join.js";
import { address } from "./server.js";
import { admission } from "./token.js";
import { sentence } from "./words.js";

const NOTE_MS = 5000;
const PLACES = [
  ["Live", "#live", "M2 6h20v12H2zM12 6v12M2 8.5a3.5 3.5 0 0 1 0 7M22 8.5a3.5 3.5 0 0 0 0 7"],
  ["Time-out", "#timeout", "M12 6a7.5 7.5 0 1 0 .01 0M12 10v4l2.5 1.5M9.5 2.5h5"],
  [
    "Passes",
    "#passes",
    "M5 15a2.5 2.5 0 1 0 .01 0M19 15a2.5 2.5 0 1 0 .01 0M12 3a2.5 2.5 0 1 0 .01 0M6.5 15l4-7M17.5 15l-4-7M8 17.5h8",
  ],
  ["Shots", "#shots", "M3 15V5h18v10M12 14a3 3 0 1 0 .01 0M9 5v5M15 5v5M3 9h18"],
  [
    "Playbook",
    "playbook/",
    "M12 6c-2-2-6-2-9-1.5v14c3-.5 7-.5 9 1.5 2-2 6-2 9-1.5v-14C18 4 14 4 12 6v14",
  ],
  ["Matches", "matches/", "M4 5h16v15H4zM4 10h16M8 3v4M16 3v4M10.5 12.5v5l4-2.5z"],
  ["On air", "operator/", "M3 5h18v12H3zM8 21h8M6 13.5h7"],
];
const JOIN = "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h3v3h3v3M14 20h.01M20 14h.01";

const icon = (d) => svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d }));
const note = html("p", { id: "note", role: "alert", popover: "manual" });
let noteTimer;

/** Say something for a few seconds, above any sheet. */
export function tell(text, kind = "") {
  clearTimeout(noteTimer);
  note.textContent = sentence(text);
  note.className = kind;
  note.hidePopover();
  note.showPopover();
  noteTimer = setTimeout(() => note.hidePopover(), NOTE_MS);
}

export const complain = (error) => tell(error.message, "alarm");

/** Point the navigation at the address's match, and mark the page that is open. */
export function markPlace() {
  const match = new URLSearchParams(location.search).get("match");
  document.querySelectorAll(".rail a").forEach((link, i) => {
    const url = address(PLACES[i][1], { match });
    const here = url.pathname === new URL(document.baseURI).pathname.replace(/\w+\.html$/, "");
    link.href = url;
    link.ariaCurrent = here && [location.hash || "#live", ""].includes(url.hash) ? "page" : null;
  });
}

/** Put up the navigation, and return what this device may do once it has a good token. */
export function openShell() {
  const admitted = admission(tell);
  document.body.prepend(
    html(
      "nav",
      { class: "rail", "aria-label": "Pages" },
      html("img", { src: address("icon.svg"), alt: "Backcourt" }),
      PLACES.map(([label, , d]) => html("a", {}, icon(d), label)),
      button([icon(JOIN), "Join"], () => admitted.then(join)),
    ),
    note,
  );
  markPlace();
  addEventListener("hashchange", markPlace);
  return admitted;
}
