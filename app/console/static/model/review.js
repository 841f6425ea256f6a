// The review queue. Enter saves a row's label and goes on to the next, so a queue can be worked without the mouse.

import * as api from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { button, form, suggestions } from "../widgets/controls.js";
import { badge, tabs } from "../widgets/display.js";
import { icon } from "../widgets/icons.js";
import { empty, loadInto } from "../widgets/states.js";

const [BATCH, LONGEST_QUEUE] = [25, 1000];
const KINDS = {
  unlabeled: {
    name: "Worth labeling",
    purpose: "These labels would teach the next job most.",
    done: "Nothing is left to label",
  },
  mislabeled: {
    name: "Possibly mislabeled",
    purpose: "These look more like another intent than their own.",
    done: "No label looks wrong",
  },
};

/** Rows passed over in this visit, which the API would offer again. */
const skipped = new Set();

export function reviewTab(workspace, { selected }) {
  const kind = selected === "mislabeled" ? selected : "unlabeled";
  const views = Object.entries(KINDS).map(([each, { name }]) => [
    name,
    `${workspace.href}/review/${each}`,
    each === kind,
  ]);
  const labels = [...workspace.intents.map(({ name }) => name), ...Object.keys(workspace.corpus.labels)];
  const list = h("div.card");
  const load = () => loadInto(list, () => queue(workspace, kind, reload));

  async function reload() {
    await load();
    list.querySelector("input, button")?.focus();
  }

  load();
  return h(
    "div.stack",
    h(
      "div.row.spread",
      tabs("switch", "Queue", views),
      h("span.muted", KINDS[kind].purpose, " ", h("kbd", "Enter"), " saves, or skips an empty box."),
    ),
    list,
    suggestions("labels", labels),
  );
}

async function queue(workspace, kind, reload) {
  const offered = await api.get(`${workspace.path}/review`, {
    kind,
    limit: Math.min(BATCH + skipped.size, LONGEST_QUEUE),
  });
  const items = offered.items.filter(({ id }) => !skipped.has(id)).slice(0, BATCH);
  if (!offered.items.length) return empty(KINDS[kind].done, "Labels take effect in the next job.");
  if (!items.length) return empty("Only skipped rows are left", null, button("Show them again", startOver));
  const saved = new Set();
  const tally = h("span.muted", { role: "status" }, "Labels take effect in the next job.");

  async function setLabel(item, label, { undoing = false } = {}) {
    await api.put(`v1/corpora/${workspace.corpus.id}/labels`, { labels: [{ utterance_id: item.id, label }] });
    saved[undoing ? "delete" : "add"](item.id);
    fill(tally, `${count(saved.size, "label")} saved for the next job.`);
  }

  function nextBatch() {
    for (const { id } of items) if (!saved.has(id)) skipped.add(id);
    return reload();
  }

  function startOver() {
    skipped.clear();
    return reload();
  }

  const next = [
    button("Next batch", nextBatch),
    h("a.button", { href: `#/corpora/${workspace.corpus.id}` }, "Start a job"),
  ];
  return [
    h(
      "ul.review",
      items.map((item) => row(item, setLabel)),
    ),
    h("footer.row.spread", tally, h("div.row", next)),
  ];
}

function row(item, setLabel) {
  const answer = h("div.answer");
  const element = h(
    "li",
    h("div", h("span.utterance", { id: `text-${item.id}` }, item.text), item.label && badge([icon("tag"), item.label])),
    answer,
  );

  function ask() {
    const input = h("input", {
      name: "label",
      // A mere nearest intent is not filled in, or a quick Enter would teach the next job a wrong label.
      value: item.intent_id && item.suggestion?.name,
      placeholder: item.suggestion ? `Nearest: ${item.suggestion.name}` : "Label",
      list: "labels",
      maxlength: 200,
      autocomplete: "off",
      "aria-labelledby": `text-${item.id}`,
      onfocus: () => input.select(),
    });
    const other = item.label ? button("Keep", () => save(item.label)) : button("Skip", skip, { look: "quiet" });
    fill(
      answer,
      form(
        "form",
        ({ label }) => (label.trim() ? save(label.trim()) : skip()),
        input,
        h("button.button", item.label ? "Relabel" : "Save"),
        other,
      ),
    );
    return input;
  }

  async function save(label) {
    await setLabel(item, label);
    if (element.contains(document.activeElement)) goOn();
    fill(answer, badge([icon("check"), label], "live"), button("Undo", undo, { look: "quiet" }));
  }

  function skip() {
    skipped.add(item.id);
    element.classList.add("muted");
    goOn();
  }

  async function undo() {
    await setLabel(item, item.label, { undoing: true });
    ask().focus();
  }

  function goOn() {
    const stops = [...element.closest(".card").querySelectorAll("input, footer button")];
    stops.find((stop) => element.compareDocumentPosition(stop) === Node.DOCUMENT_POSITION_FOLLOWING).focus();
  }

  ask();
  return element;
}
