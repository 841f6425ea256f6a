// Buttons and form fields.

import { h } from "../core/dom.js";
import { icon } from "./icons.js";
import { toastError } from "./toast.js";

const TYPING_PAUSE_MS = 250;
let hints = 0;

// The second click of a double click would land on whatever has replaced the button, such as another edit's Undo.
// Icon buttons only zoom, close or open a dialog, so they may repeat.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:not(.square)")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/** `look` is a list of classes, such as "primary". While `act` runs, the button shows it and ignores presses. */
export function button(label, act, { look = "", icon: name, ...attributes } = {}) {
  const onclick = () => whileBusy(element, act).catch(toastError);
  const element = h(
    "button",
    { type: "button", class: `button ${look}`, onclick, ...attributes },
    name && icon(name),
    label,
  );
  return element;
}

export function iconButton(name, label, act) {
  return button(null, act, { look: "quiet square", icon: name, "aria-label": label, title: label });
}

/** Marks a control as busy. Disabling it instead would take the keyboard's focus away. */
export async function whileBusy(control, act) {
  if (control.ariaBusy === "true") return;
  control.ariaBusy = "true";
  try {
    await act();
  } finally {
    control.ariaBusy = null;
  }
}

/** Gives `submit` the fields' values by name. */
export function form(selector, submit, ...children) {
  function onsubmit(event) {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    whileBusy(event.submitter ?? event.target, () => submit(values)).catch(toastError);
  }
  return h(selector, { onsubmit }, children);
}

export function field(label, control, hint) {
  const id = `hint-${hints++}`;
  if (hint) control.setAttribute("aria-describedby", id);
  return h("div.field", h("label", h("span", label), control), hint && h("small", { id }, hint));
}

/** `options` are [value, text] pairs. */
export function select(name, options, chosen) {
  return h(
    "select",
    { name },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}

/** Values to offer in every input whose `list` is `id`. */
export function suggestions(id, values) {
  return h(
    "datalist",
    { id },
    [...new Set(values)].map((value) => h("option", { value })),
  );
}

/** Calls `search` when the typing pauses. */
export function searchBox(label, search, value = "") {
  let timer;
  function oninput({ target }) {
    clearTimeout(timer);
    timer = setTimeout(() => target.isConnected && search(target.value.trim()), TYPING_PAUSE_MS);
  }
  const input = h("input", { type: "search", "aria-label": label, placeholder: label, maxlength: 200, value, oninput });
  return h("div.search", icon("search"), input);
}
