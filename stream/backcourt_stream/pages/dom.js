// Elements are built from nodes and never from markup, so a name can only ever be text.

function fill(element, attributes, children) {
  set(element, attributes);
  element.append(...children.flat().filter((child) => child != null && child !== false));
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
