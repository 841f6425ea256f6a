// One short message at a time, at the foot of the window.

import { fill, h } from "../core/dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = 8000;
const region = document.getElementById("toasts");

export function toast(message, action) {
  const element = show("div.toast", icon("check"), h("span", message), action);
  setTimeout(() => element.matches(":hover, :focus-within") || element.remove(), SHOWN_MS);
}

/** An error stays until it is closed. */
export function toastError(error) {
  show("div.toast.error", icon("alert"), h("span", error.message));
}

function show(selector, ...content) {
  const close = h("button.button.quiet.square", { "aria-label": "Close", onclick: () => fill(region) }, icon("close"));
  return fill(region, h(selector, content, close)).firstChild;
}
