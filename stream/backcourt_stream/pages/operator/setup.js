// The overlays' settings, and the addresses that they make. They live in this page's address.

import { html, redraw } from "../dom.js";
import { address, get, ownToken } from "../server.js";
import { markPlace } from "../shell.js";
import { sentence } from "../words.js";

export const GRAPHICS = {
  tactic: "Lower third",
  network: "Pass network",
  counts: "Tactic counts",
  forecast: "Forecast",
};

export class Setup {
  #invitation = null;
  #refusal = null;

  constructor(form, links) {
    Object.assign(this, { form, links });
    const given = new URLSearchParams(location.search);
    this.offer([given.get("match")].filter(Boolean));
    for (const field of form.elements)
      if (given.has(field.name)) field.value = given.get(field.name);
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
    history.replaceState(null, "", address("operator/", this.values));
    markPlace();
    if (this.#refusal)
      return redraw(this.links, html("p", { class: "caution" }, sentence(this.#refusal.message)));
    const { home, away, ...channel } = this.values;
    const colours = { home: home.slice(1), away: away.slice(1) };
    const link = (label, path, more) => {
      const url = address(path, { ...more, ...channel, token: this.#invitation.token });
      const field = html("input", { readonly: "", value: url });
      field.addEventListener("focus", () => field.select());
      return html("label", {}, label, field);
    };
    redraw(
      this.links,
      Object.entries(GRAPHICS).map(([graphic, label]) =>
        link(label, "overlay/", { graphic, ...colours }),
      ),
      link("vMix data", "api/vmix", { graphic: "tactic" }),
    );
  }
}
