// What stands in for content that is loading, missing or failed.

import { fill, h } from "../core/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

export function spinner(label = "Loading…") {
  return h("div.state.loading", { role: "status" }, h("span.spinner"), label);
}

export function empty(title, explanation, action) {
  return h("div.state", h("strong", title), explanation && h("p", explanation), action);
}

export function failure(error, retry) {
  const title = error.status === 404 ? "Not found" : "This could not be loaded";
  return h(
    "div.state",
    { role: "alert" },
    icon("alert"),
    h("strong", title),
    h("p", prose(error.message)),
    button("Try again", retry),
  );
}

/** `tone` is "info", "warning" or "error". */
export function notice(tone, message, action) {
  return h(
    `div.notice.${tone}`,
    { role: tone === "error" && "alert" },
    icon(tone === "info" ? "info" : "alert"),
    h("p", prose(message)),
    action,
  );
}

/** Fills an element with what `produce` resolves to, unless a later load has begun meanwhile. */
export async function loadInto(element, produce, label) {
  const waiting = spinner(label);
  fill(element, waiting);
  const content = await produce().catch((error) => failure(error, () => loadInto(element, produce, label)));
  if (waiting.parentNode === element) fill(element, content);
}

/** An element that shows a spinner until its content has come. */
export function lazy(selector, produce, label) {
  const element = h(selector);
  loadInto(element, produce, label);
  return element;
}

/** The API's messages put names in backticks. */
function prose(message) {
  return message.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));
}
