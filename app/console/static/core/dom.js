// Builds elements. A string child is always a text node, so users' text stays text.

const SVG = "http://www.w3.org/2000/svg";

/** As in h("a.button", { href, onclick }, "Open"). The attributes are optional; null and false are left out. */
export function h(selector, ...contents) {
  return build((tag) => document.createElement(tag), selector, contents);
}

export function svg(selector, ...contents) {
  return build((tag) => document.createElementNS(SVG, tag), selector, contents);
}

/** Replaces an element's children. Arrays are flattened. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

/** Focuses the element that has taken over `id`, or else the page's heading. */
export function refocus(id) {
  (document.getElementById(id) ?? document.querySelector("h1"))?.focus({ preventScroll: true });
}

function build(create, selector, contents) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = contents[0]?.constructor === Object ? contents.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (isPresent(value)) assign(element, name, value);
  }
  return fill(element, contents);
}

function assign(element, name, value) {
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name === "style") Object.entries(value).forEach((property) => element.style.setProperty(...property));
  else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}
