// The API key: asked for when the service wants one, and kept until the tab closes.

import { field } from "../widgets/controls.js";
import { formDialog } from "../widgets/dialog.js";
import { notice } from "../widgets/states.js";
import { h } from "./dom.js";

const STORED_AS = "intentscope.key";
let asking = null;
let forgetButton;

export const storedKey = () => sessionStorage.getItem(STORED_AS);

/** Whether a key was entered. Requests that are refused together share one prompt. */
export function askForKey(refusal) {
  asking ??= formDialog({
    title: "Enter an API key",
    body: [
      storedKey() && notice("error", refusal.status === 403 ? refusal.message : "The service refused that key."),
      field(
        "API key",
        h("input", { name: "key", type: "password", required: true, pattern: "[ -~]+", autocomplete: "off" }),
        "One of INTENTSCOPE_API_KEYS. It is kept until you close this tab.",
      ),
    ],
    action: "Continue",
    submit({ key }) {
      sessionStorage.setItem(STORED_AS, key.trim());
      forgetButton.hidden = false;
    },
  }).finally(() => (asking = null));
  return asking;
}

export function offerToForgetKey(button) {
  forgetButton = button;
  button.hidden = !storedKey();
  button.addEventListener("click", () => {
    sessionStorage.removeItem(STORED_AS);
    location.reload();
  });
}
