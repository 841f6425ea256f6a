// Downloads a model's assignments, or training data for a bot.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { field } from "../widgets/controls.js";
import { formDialog } from "../widgets/dialog.js";

const FORMATS = [
  { value: "csv", name: "CSV", holds: "Every row with its intent, for a spreadsheet" },
  { value: "jsonl", name: "JSON Lines", holds: "Every row with its intent, for a program" },
  { value: "rasa", name: "Rasa", holds: "Training data, as nlu.yml", trains: true },
  { value: "dialogflow", name: "Dialogflow", holds: "Training phrases, as CSV", trains: true },
];

export function exportModel(workspace) {
  const language = h("fieldset", field("Language", h("input", { name: "language", value: "en" })));
  const training = h(
    "fieldset.stack",
    h(
      "div.fields",
      field(
        "Least confidence",
        h("input", { name: "min_confidence", type: "number", min: 0, max: 1, step: "any", value: 0.8 }),
      ),
      field(
        "Examples per intent",
        h("input", { name: "max_per_intent", type: "number", min: 1, max: 1000, value: 100 }),
      ),
      language,
    ),
    h(
      "label.row",
      h("input", { type: "checkbox", name: "include_labeled" }),
      "Include the rows that came with a label",
    ),
  );

  function choose({ value, trains }) {
    training.hidden = training.disabled = !trains;
    language.hidden = language.disabled = value !== "dialogflow";
  }

  function option(format, index) {
    const radio = h("input", {
      type: "radio",
      name: "format",
      value: format.value,
      checked: index === 0,
      onchange: () => choose(format),
    });
    return h("label", radio, h("strong", format.name), h("span.muted", format.holds));
  }

  choose(FORMATS[0]);
  return formDialog({
    title: "Export",
    body: [h("fieldset.choices", { "aria-label": "Format" }, FORMATS.map(option)), training],
    action: "Download",
    submit: (query) => api.download(`${workspace.path}/export`, { ...workspace.filter, ...query }),
  });
}
