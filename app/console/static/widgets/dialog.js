// Modal dialogs. The browser keeps the focus inside one, closes it on Escape and gives the focus back.

import { fill, h, refocus } from "../core/dom.js";
import { button, form } from "./controls.js";
import { notice } from "./states.js";

export const STAY_OPEN = Symbol();

/**
 * Resolves to whether the form was submitted. An error from `submit` is shown in the dialog, which stays open.
 * `action` is the submit button, or its text. Without `submit`, the dialog only informs.
 */
export function formDialog({ title, body, action = "Close", submit, danger = false, wide = false }) {
  const problem = h("div.problem");
  const opener = document.activeElement;
  let submitted = false;
  let underWay;

  async function attempt(values) {
    fill(problem);
    try {
      if ((await submit?.(values)) === STAY_OPEN) return;
      submitted = true;
      dialog.close();
    } catch (error) {
      if (!dialog.open) throw error;
      fill(problem, notice("error", error.message));
    }
  }

  const footer = h(
    "footer",
    submit && button("Cancel", () => dialog.close()),
    action instanceof Element ? action : h(`button.button.${danger ? "danger" : "primary"}`, action),
  );
  const content = form(
    "form",
    (values) => (underWay = attempt(values)),
    h("h2", title),
    h("div.stack", body),
    problem,
    footer,
  );
  const dialog = h(wide ? "dialog.wide" : "dialog", { "aria-label": title }, content);
  document.body.append(dialog);
  dialog.showModal();
  if (!wide) dialog.querySelector("input[type=text]")?.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", async () => {
      dialog.remove();
      if (!opener.isConnected) refocus(opener.id); // The page was loaded again behind the dialog.
      await Promise.allSettled([underWay]); // Closing the dialog does not call back a request.
      resolve(submitted);
    });
  });
}

export function confirmDeletion(what, consequence, submit) {
  return formDialog({ title: `Delete ${what}?`, body: h("p", consequence), action: "Delete", danger: true, submit });
}
