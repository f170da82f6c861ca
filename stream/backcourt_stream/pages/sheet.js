// A sheet over the page. Escape, its button or a tap beside it closes it, if it is closable.

import { button, html } from "./dom.js";

export function sheet(title, kind = "", { closable = true } = {}) {
  const heading = html("h2", { class: "clip" }, title);
  const body = html("div", { class: "body" });
  const element = html(
    "dialog",
    { class: `sheet ${kind}`, "aria-label": title },
    html("header", {}, heading, closable && button("Close", () => element.close())),
    body,
  );
  element.addEventListener("close", () => (closable ? element.remove() : element.showModal()));
  // The second half of the double tap that opened it must not close it.
  element.addEventListener("click", ({ target, detail }) => {
    if (closable && target === element && detail < 2) element.close();
  });
  document.body.appendChild(element).showModal();
  return { element, heading, body };
}
