// A sheet over the page. Escape, its button or a tap beside it closes it.

import { button, html } from "./dom.js";

export function sheet(title, kind = "") {
  const heading = html("h2", { class: "clip" }, title);
  const body = html("div", { class: "body" });
  const close = button("Close", () => element.close());
  const element = html(
    "dialog",
    { class: `sheet ${kind}`, "aria-label": title },
    html("header", {}, heading, close),
    body,
  );
  element.addEventListener("close", () => element.remove());
  element.addEventListener("click", (event) => event.target === element && element.close());
  document.body.appendChild(element).showModal();
  return { element, heading, body };
}
