// The review queue. Enter saves a row's label and goes on to the next, so a queue can be worked without the mouse.

import * as api from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { NO_INTENT, count } from "../core/format.js";
import { button, form, suggestions } from "../widgets/controls.js";
import { badge, tabs } from "../widgets/display.js";
import { icon } from "../widgets/icons.js";
import { empty, loadInto } from "../widgets/states.js";
import { opener } from "./conversation.js";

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
  const corpus = `v1/corpora/${workspace.corpus.id}`;
  // Read first, so that whatever others label after it is unseen.
  const { revision } = await api.get(corpus);
  const offered = await workspace.get("review", {
    kind,
    limit: Math.min(BATCH + skipped.size, LONGEST_QUEUE),
  });
  const items = offered.items.filter(({ id }) => !skipped.has(id)).slice(0, BATCH);
  if (!offered.items.length) return empty(KINDS[kind].done, "Labels take effect in the next job.");
  if (!items.length) return empty("Only skipped rows are left", null, button("Show them again", startOver));
  const saved = new Set();
  const tally = h("span.muted", { role: "status" }, "Labels take effect in the next job.");

  const seen = new Map();
  const showTally = () => fill(tally, `${count(saved.size, "label")} saved for the next job.`);

  /** Gives the way to undo it. Once someone else's answer has been shown, saving again replaces that. */
  async function setLabel({ id }, answer) {
    const body = { labels: [{ utterance_id: id, ...answer }], model_id: workspace.model.id };
    const headers = { "If-Match": `"${seen.get(id) ?? revision}"` };
    const { revision: decision } = await api.put(`${corpus}/labels`, body, { headers }).catch(async (error) => {
      if (error.status !== 412) throw error;
      seen.set(id, (await api.get(corpus)).revision);
      throw new Error(`${error.message} Save again to replace it.`);
    });
    saved.add(id);
    showTally();
    return async () => {
      await api.post(`${corpus}/decisions/${decision}/undo`);
      saved.delete(id);
      showTally();
    };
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
      items.map((item) => row(workspace, item, setLabel)),
    ),
    h("footer.row.spread", tally, h("div.row", next)),
  ];
}

function row(workspace, item, setLabel) {
  const answer = h("div.answer");
  const element = h(
    "li",
    h(
      "div",
      h("div", { id: `text-${item.id}` }, opener(workspace, item.id, item.text)),
      item.label && badge([icon("tag"), item.label]),
    ),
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
        button("None", () => save(null), { look: "quiet", "aria-label": NO_INTENT, title: NO_INTENT }),
        other,
      ),
    );
    return input;
  }

  async function save(label) {
    const takeBack = await setLabel(item, label === null ? { none_of_these: true } : { label });
    const undo = () => takeBack().then(() => ask().focus());
    if (element.contains(document.activeElement)) goOn();
    fill(answer, badge([icon("check"), label ?? NO_INTENT], "live"), button("Undo", undo, { look: "quiet" }));
  }

  function skip() {
    skipped.add(item.id);
    element.classList.add("muted");
    goOn();
  }

  function goOn() {
    const stops = [...element.closest(".card").querySelectorAll("input, footer button")];
    stops.find((stop) => element.compareDocumentPosition(stop) === Node.DOCUMENT_POSITION_FOLLOWING).focus();
  }

  ask();
  return element;
}
