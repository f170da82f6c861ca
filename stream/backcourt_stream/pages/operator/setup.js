// The overlays' settings, and the addresses that they make. The browser keeps them, and this
// page's address can give others.

import { button, html, redraw } from "../dom.js";
import { address, get, ownToken } from "../server.js";
import { markPlace, tell } from "../shell.js";
import { sentence } from "../words.js";
import { launcher } from "./launcher.js";

const STORED = "backcourt-on-air";

export const GRAPHICS = {
  tactic: "Lower third",
  network: "Pass network",
  counts: "Tactic counts",
  forecast: "Forecast",
};

/** An address with its buttons. `file` is the name of a launcher for it, if it is to have one. */
function addressRow(label, url, file) {
  const field = html("input", { readonly: "", value: url, "aria-label": label });
  field.addEventListener("focus", () => field.select());

  function copy() {
    field.select();
    // `navigator.clipboard` is missing on plain HTTP, which is what a hall has.
    tell(document.execCommand("copy") ? "Copied" : "The address is selected: copy it by hand");
  }
  function save() {
    html("a", { download: file, href: URL.createObjectURL(launcher(url)) }).click();
  }
  return html(
    "div",
    {},
    field,
    button("Copy", copy, { "aria-label": `Copy: ${label}` }),
    file && button("File", save, { "aria-label": `File: ${label}` }),
  );
}

export class Setup {
  #invitation = null;
  #refusal = null;

  constructor(form, links) {
    Object.assign(this, { form, links });
    const given = new URLSearchParams(location.search);
    this.offer([given.get("match")].filter(Boolean));
    const stored = new URLSearchParams(localStorage.getItem(STORED) ?? "");
    for (const field of form.elements)
      field.value = given.get(field.name) ?? stored.get(field.name) ?? field.value;
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("change", () => form.reportValidity() && this.#apply());
    // An address that leaves this page carries the broadcast token, and never a stronger one.
    this.ready = get("api/invitation", { scope: "broadcast" })
      .then(
        (invitation) => (this.#invitation = invitation),
        (error) => (this.#refusal = error),
      )
      .then(() => this.#apply());
  }

  get manual() {
    return this.values.mode === "manual";
  }

  offer(matches) {
    const field = this.form.elements.match;
    const { value } = field;
    const ids = [...new Set(["", ...matches, value])];
    if (JSON.stringify(ids) === JSON.stringify([...field.options].map((option) => option.value)))
      return;
    redraw(
      field,
      ids.map((id) => html("option", { value: id }, id || "Current")),
    );
    field.value = value;
  }

  /** An overlay's address for this page's own monitors. */
  overlay(graphic, more = {}) {
    const token = ownToken();
    const url = address("overlay/", { graphic, ...this.values, ...more });
    return url + (token ? `#${new URLSearchParams({ token })}` : "");
  }

  #apply() {
    const entries = [...new FormData(this.form)];
    this.values = Object.fromEntries(entries);
    for (const kit of ["home", "away"])
      document.documentElement.style.setProperty(`--${kit}`, this.values[kit]);
    // A match is left out, or next week's overlays would wait for today's.
    localStorage.setItem(STORED, new URLSearchParams(entries.filter(([name]) => name !== "match")));
    history.replaceState(null, "", address("operator/", this.values));
    markPlace();
    if (this.#refusal)
      return redraw(this.links, html("p", { class: "caution" }, sentence(this.#refusal.message)));
    const { home, away, ...channel } = this.values;
    const colours = { home: home.slice(1), away: away.slice(1) };
    const link = (path, more) => address(path, { ...more, ...channel, token: this.#invitation.token });
    redraw(
      this.links,
      ["", "OBS, CasparCG", "vMix data"].map((title) => html("h3", {}, title)),
      Object.entries(GRAPHICS).map(([graphic, label]) => [
        html("span", {}, label),
        addressRow(label, link("overlay/", { graphic, ...colours }), `backcourt-${graphic}.html`),
        addressRow(`${label}, vMix data`, link("api/vmix", { graphic })),
      ]),
    );
  }
}
