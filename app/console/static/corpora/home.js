// The first page: a place to drop a file, and the corpora.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { moment, number } from "../core/format.js";
import { card, pageHeader, table } from "../widgets/display.js";
import { dropZone } from "./drop.js";
import { importFiles } from "./importing.js";

const STEPS = [
  ["Upload a log", "Messages from your customers. Labels on a few of them help, and none are needed."],
  ["Find the intents", "Your labels are kept, and the rest is sorted into them or into new, named intents."],
  ["Correct and serve", "Rename, merge and split, then classify live text or export training data."],
];

export async function homePage() {
  const corpora = await api.all("v1/corpora");
  return [
    pageHeader({ title: "Corpora", details: ["Upload a conversation log to find out what people are asking for."] }),
    h("div.stack", dropZone("Drop a log here", importFiles), corpora.length ? corpusList(corpora) : steps()),
  ];
}

function corpusList(corpora) {
  const columns = [
    ["Name", ({ id, name }) => h("a.strong", { href: `#/corpora/${id}` }, name)],
    ["Utterances", (corpus) => number(corpus.n_utterances), "number"],
    ["Labeled", (corpus) => number(corpus.n_labeled), "number optional"],
    ["Labels", (corpus) => number(corpus.n_labels), "number optional"],
    ["Created", (corpus) => moment(corpus.created_at), "number muted optional"],
  ];
  return card({ title: "Your corpora" }, table(columns, corpora));
}

function steps() {
  return h(
    "ol.steps",
    STEPS.map(([title, text]) => h("li.card", h("strong", title), h("p.muted", text))),
  );
}
