// The form that starts a job.

import * as api from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { refresh } from "../core/router.js";
import { field, form, select } from "../widgets/controls.js";
import { notice } from "../widgets/states.js";

const AFRESH = "afresh";
const GRANULARITIES = [
  ["coarser", "Coarser"],
  ["normal", "Normal"],
  ["finer", "Finer"],
];
const UNITS = [
  ["auto", "Automatic"],
  ["conversation", "Conversations"],
  ["utterance", "Each row alone"],
];
const METHOD_HINTS = {
  neighbors: "Quick, and needs no GPU.",
  cocoid: "Fine-tunes the encoder, which is slow without a GPU.",
  cdac_plus: "Fine-tunes the encoder, which is slow without a GPU.",
};
const ENCODER_HINTS = {
  auto: "The base model's, or one that suits the language.",
  fast: "Small and quick, for English.",
  accurate: "Larger and slower, for English.",
  multilingual: "For other languages, or a mix.",
  bert: "As in the methods' papers.",
};

/** It opens with the choices of the `last` job. */
export function jobForm({ corpus, models, methods, encoders, last = { granularity: "normal" } }) {
  const problem = h("div.problem");

  async function submit({ n_intents, base, ...choices }) {
    const job = { corpus_id: corpus.id, n_intents: Number(n_intents) || null, ...choices };
    if (base) job.base_model_id = base === AFRESH ? null : base;
    try {
      await api.post("v1/jobs", job);
      await refresh();
    } catch (error) {
      fill(problem, notice("error", error.message));
    }
  }

  const intents = h("input", {
    name: "n_intents",
    type: "number",
    min: Math.max(corpus.n_labels, 1),
    placeholder: "Estimate",
  });
  return form(
    "form.stack.padded",
    submit,
    choice("Method", "method", methods, METHOD_HINTS, last.method),
    choice("Encoder", "encoder", encoders, ENCODER_HINTS, last.encoder),
    field("Number of intents", intents, "Known and new together. Too many splits them."),
    field(
      "Granularity",
      select("granularity", GRANULARITIES, last.granularity),
      "Steers the estimate to fewer or more.",
    ),
    corpus.n_conversations > 0 &&
      field("Unit", select("unit", UNITS), "By conversation, turns that ask for nothing are set aside."),
    models.length > 0 && baseField(models),
    problem,
    h("button.button.primary", { id: "start-job" }, "Start job"),
  );
}

/** A list whose hint follows the chosen item. */
function choice(label, name, items, hints, chosen) {
  const control = select(
    name,
    items.map((item) => [item.name, item.name]),
    chosen,
  );
  const hint = () => hints[control.value] ?? "Added by your operator.";
  const element = field(label, control, hint());
  control.addEventListener("change", () => fill(element.querySelector("small"), hint()));
  return element;
}

function baseField(models) {
  const options = [
    ["", "The newest that has been worked on"],
    ...models.map(({ id, n_edits }) => [id, `${id} (${count(n_edits, "edit")})`]),
    [AFRESH, "None: start afresh"],
  ];
  return field("Base model", select("base", options), "Its ids and names carry over, with the edits to every model.");
}
