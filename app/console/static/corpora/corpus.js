// One corpus: its jobs, models, files and labels.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { count, moment, number } from "../core/format.js";
import { refresh } from "../core/router.js";
import { button, iconButton } from "../widgets/controls.js";
import { confirmDeletion, formDialog } from "../widgets/dialog.js";
import { badge, card, pageHeader, table } from "../widgets/display.js";
import { empty } from "../widgets/states.js";
import { declaredCard } from "./declared.js";
import { dropZone } from "./drop.js";
import { importFiles } from "./importing.js";
import { jobForm } from "./job-form.js";
import { jobCards } from "./jobs.js";
import { reportView } from "./report.js";

const SOURCES = { api: "Sent through the API", traffic: "Unmatched traffic" };
const LABELS_SHOWN = 200;

export async function corpusPage({ corpusId }) {
  const path = `v1/corpora/${corpusId}`;
  // Jobs come before models, so a job that ends in between is still followed, or its model is listed.
  const jobs = await api.all("v1/jobs", { corpus_id: corpusId });
  const [corpus, imports, models, aliases, methods, encoders] = await Promise.all([
    api.get(path),
    api.all(`${path}/imports`),
    api.all("v1/models", { corpus_id: corpusId }),
    api.all("v1/aliases"),
    api.all("v1/methods"),
    api.all("v1/encoders"),
  ]);
  return [
    pageHeader({
      title: corpus.name,
      trail: [["Corpora", "#/"]],
      details: [
        ...(corpus.n_conversations ? [count(corpus.n_conversations, "conversation")] : []),
        count(corpus.n_utterances, "utterance"),
        `${number(corpus.n_labeled)} labeled`,
        h("code", corpus.id),
      ],
      actions: button("Delete corpus", () => deleteCorpus(corpus, models), { icon: "trash" }),
    }),
    h(
      "div.with-side",
      h(
        "div.stack",
        jobCards(jobs),
        modelList(models, aliases),
        fileList(corpus, imports),
        declaredCard(corpus),
        labelList(corpus),
      ),
      card({ title: "Find intents" }, jobForm({ corpus, models, methods, encoders, last: jobs[0] })),
    ),
  ];
}

function deleteCorpus(corpus, models) {
  const consequence = `Its ${count(corpus.n_utterances, "utterance")} and ${count(models.length, "model")} go with it, for good.`;
  return confirmDeletion(corpus.name, consequence, async () => {
    await api.remove(`v1/corpora/${corpus.id}`, { cascade: true });
    location.hash = "#/";
  });
}

function modelList(models, aliases) {
  const name = ({ id }) => [
    h("a.strong", { href: `#/models/${id}` }, id),
    aliases.filter((alias) => alias.model_id === id).map((alias) => badge(alias.name, "live")),
  ];
  const erase = ({ id }) =>
    confirmDeletion(id, "The model is removed for good. The corpus stays, and its history keeps the edits.", () =>
      api.remove(`v1/models/${id}`).then(refresh),
    );
  const columns = [
    [
      "Model",
      (model) => [
        h("div.row", name(model)),
        h("small", `${model.method} · ${model.encoder} · ${moment(model.created_at)}`),
      ],
    ],
    ["Intents", (model) => number(model.n_intents), "number"],
    ["New", (model) => badge(number(model.n_new), model.n_new ? "new" : "plain"), "number"],
    ["Edits", (model) => number(model.n_edits), "number optional"],
    ["", (model) => iconButton("trash", `Delete ${model.id}`, () => erase(model)), "actions"],
  ];
  const none = empty("No model yet", "A job sorts the utterances into intents, and its model appears here.");
  return card({ title: "Models" }, models.length ? table(columns, models) : none);
}

function fileList(corpus, imports) {
  const name = (each) => each.filename ?? SOURCES[each.source];
  const showReport = (each) => formDialog({ title: name(each), body: reportView(each.report) });
  const sharing = ({ n_utterances, n_exclusive }) =>
    n_utterances > n_exclusive ? ` Other files keep ${count(n_utterances - n_exclusive, "more row")} of it.` : "";
  const erase = (each) =>
    confirmDeletion(
      name(each),
      `This takes ${count(each.n_exclusive, "row")} from the corpus and its models, for good.${sharing(each)}`,
      () => api.remove(`v1/corpora/${corpus.id}/imports/${each.id}`).then(refresh),
    );
  const actions = (each) => [
    iconButton("file", `Report on ${name(each)}`, () => showReport(each)),
    iconButton("trash", `Delete ${name(each)}`, () => erase(each)),
  ];
  const columns = [
    ["File", (each) => [h("div", name(each)), h("small", moment(each.created_at))]],
    ["Rows", (each) => number(each.n_utterances), "number optional"],
    ["Added", (each) => number(each.n_added), "number"],
    ["Skipped", ({ report }) => number(report.n_rows - report.n_utterances), "number optional"],
    ["", actions, "actions"],
  ];
  const zone = dropZone("Drop another file here", (files) => importFiles(files, corpus.id));
  return card({ title: "Files" }, imports.length > 0 && table(columns, imports), h("div.padded", zone));
}

function labelList({ labels, n_labels }) {
  const commonest = Object.entries(labels)
    .sort(([, a], [, b]) => b - a)
    .slice(0, LABELS_SHOWN);
  const badges = commonest.map(([label, rows]) => badge([label, h("span.muted", number(rows))]));
  const aside = n_labels > LABELS_SHOWN && `The commonest ${LABELS_SHOWN} of ${number(n_labels)}`;
  return n_labels > 0 && card({ title: "Labels", aside }, h("div.row.padded", badges));
}
