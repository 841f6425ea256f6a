// Takes files by drag and drop, or from the file picker.

import { h } from "../core/dom.js";
import { icon } from "../widgets/icons.js";
import { toastError } from "../widgets/toast.js";

export function dropZone(title, take) {
  const hand = (files) => take([...files]).catch(toastError);

  function onchange({ target }) {
    hand(target.files);
    target.value = ""; // Or choosing the same file again would go unnoticed.
  }

  function ondrag(event) {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") hand(event.dataTransfer.files);
  }

  const zone = h(
    "label.drop-zone",
    { ondragover: ondrag, ondragleave: ondrag, ondrop: ondrag },
    h("input.unseen", { id: "files", type: "file", multiple: true, onchange }),
    icon("upload"),
    h("strong", title, ", or ", h("span.link", "choose one")),
    h("span.muted", "CSV, Excel, JSON, JSON Lines, Rasa YAML or plain text"),
  );
  return zone;
}
