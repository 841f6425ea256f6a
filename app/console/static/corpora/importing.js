// Shows how a file would be read, lets the user correct that, and then imports it.

import * as api from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, day } from "../core/format.js";
import { refresh } from "../core/router.js";
import { field, whileBusy } from "../widgets/controls.js";
import { STAY_OPEN, formDialog } from "../widgets/dialog.js";
import { badge, figures, table } from "../widgets/display.js";
import { notice, spinner } from "../widgets/states.js";
import { toast } from "../widgets/toast.js";
import { readerOptions } from "./options.js";
import { reportView } from "./report.js";

const SAMPLE_ROWS = 6;

/** Without a `corpusId`, the first file makes a corpus and the others join it. */
export async function importFiles(files, corpusId) {
  for (const file of files) {
    const corpus = await importFile(file, corpusId);
    if (!corpus) continue;
    toast(outcome(corpus.report));
    if (corpusId) refresh();
    else location.hash = `#/corpora/${corpus.id}`;
    corpusId = corpus.id;
  }
}

async function importFile(file, corpusId) {
  const options = await readerOptions();
  const [problem, preview, action] = [h("div.problem"), h("div.stack"), h("button.button.primary", "Import")];
  const nameInput = h("input", { name: "name", placeholder: file.name, maxlength: 200 });
  let previewed, corpus;

  function send(values) {
    const form = new FormData();
    for (const [name, value] of api.given({ ...values, file })) form.set(name, value);
    return api.post(corpusId ? `v1/corpora/${corpusId}/files` : "v1/corpora", form);
  }

  // Only what has been seen is imported: once an option changes, the button reads the file again.
  const isSeen = () => previewed === JSON.stringify(options.values());
  const nameAction = () => fill(action, isSeen() ? "Import" : "Read again");

  async function read() {
    const values = options.values();
    previewed = null;
    fill(problem);
    fill(preview, spinner("Reading the file…"));
    try {
      fill(preview, previewView(await send({ ...values, dry_run: true })));
      previewed = JSON.stringify(values);
      if (isSeen() && document.activeElement !== nameInput) action.focus();
    } catch (error) {
      fill(preview);
      fill(problem, notice("error", error.message));
      options.bringForward(error.message);
    }
    nameAction();
    return STAY_OPEN;
  }

  async function store({ name }) {
    corpus = await send({ ...options.values(), name });
  }

  options.element.addEventListener("input", nameAction);

  const closed = formDialog({
    title: `Import ${file.name}`,
    body: [problem, preview, options.element, !corpusId && field("Corpus name", nameInput)],
    action,
    submit: (values) => (isSeen() ? store(values) : read()),
    wide: true,
  });
  whileBusy(action, read);
  await closed;
  return corpus;
}

function previewView({ n_utterances, n_labeled, n_labels, report, sample }) {
  const columns = [
    ["First utterances", (row) => h("span.utterance", row.text)],
    ["Label", (row) => row.label && badge(row.label)],
    ["Date", (row) => row.timestamp && day(row.timestamp), "number muted optional"],
  ];
  const counts = {
    Utterances: n_utterances,
    Labeled: n_labeled,
    Labels: n_labels,
    "Skipped rows": report.n_rows - report.n_utterances,
  };
  return [figures(counts), h("div.card", table(columns, sample.slice(0, SAMPLE_ROWS))), reportView(report)];
}

function outcome({ duplicate_of, n_utterances, n_duplicates, n_erased }) {
  if (duplicate_of) return "The corpus already has this file, so nothing was added.";
  const repeats = n_duplicates ? `; ${count(n_duplicates, "duplicate")} counted once` : "";
  const erased = n_erased ? `; ${count(n_erased, "erased row")} left out` : "";
  return `Read ${count(n_utterances, "utterance")}${repeats}${erased}.`;
}
