// Elements are built from nodes and never from markup, so a name can only ever be text.

import { outcome } from "./words.js";

function fill(element, attributes, children) {
  set(element, attributes);
  element.append(
    ...children.flat(Infinity).filter((child) => child != null && child !== false && child !== ""),
  );
  return element;
}

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

/** Change an element's text, leaving selections and screen readers alone if it is the same. */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const part = (id) => document.getElementById(id);

export function button(label, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

/** Buttons of which one is pressed, from `[value, label]` pairs. */
export function choice(label, options, chosen, onChoose) {
  const buttons = options.map(([value, text]) =>
    button(text, () => onChoose(value), {
      "aria-pressed": value === chosen,
      "data-key": `${label} ${value}`,
    }),
  );
  return html("div", { class: "choice", role: "group", "aria-label": label }, buttons);
}

/** Replace an element's content. The keyboard's focus goes to the part with the same key. */
export function redraw(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren();
  fill(element, {}, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** A bar that is filled to a share. */
export function bar(share) {
  const element = html("span", { class: "bar" });
  element.style.setProperty("--share", share || 0);
  return element;
}

/** A team's shape and name. */
export function teamTitle({ name }) {
  return html("h2", {}, html("span", { class: "kit" }), html("span", { class: "clip" }, name));
}

export const outcomeTag = (code) =>
  html("span", { class: "outcome", "data-outcome": code }, outcome(code));

/** One mark for each time that a tactic was run, so that a small sample looks small. */
export const marks = (kinds) =>
  html(
    "span",
    { class: "marks", "aria-hidden": true },
    kinds.map((kind) => html("i", { "data-mark": kind })),
  );
