// Classifies a sentence as a bot's request would be.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { percent } from "../core/format.js";
import { storedKey } from "../core/key.js";
import { form } from "../widgets/controls.js";
import { card, meter, table } from "../widgets/display.js";
import { empty, loadInto } from "../widgets/states.js";

export function tryTab(workspace) {
  const answer = h(
    "div",
    { "aria-live": "polite" },
    empty("Ask as a customer would", "Nothing that you type here is stored."),
  );
  const input = h("input", {
    name: "text",
    required: true,
    "aria-label": "Sentence",
    placeholder: "Type a sentence",
    autocomplete: "off",
  });

  async function classify(text) {
    const { results } = await api.post(`${workspace.path}/classify`, { texts: [text] });
    return resultView(workspace, results[0]);
  }

  const ask = form(
    "form.ask.padded",
    ({ text }) => loadInto(answer, () => classify(text)),
    input,
    h("button.button.primary", "Classify"),
  );
  return h(
    "div.with-side.even",
    card({ title: "Try a sentence" }, ask, answer),
    card({ title: "From your own code" }, h("pre", { tabindex: 0 }, curl(workspace))),
  );
}

function resultView(workspace, { intent, ranking }) {
  const { threshold } = workspace.model;
  const reason = intent
    ? `${percent(intent.confidence)} confident`
    : `No intent reaches the threshold of ${percent(threshold)}, or the nearest was dismissed.`;
  const columns = [
    ["Ranking", ({ id, name }) => (workspace.byId.has(id) ? workspace.link(id) : name)],
    ["Confidence", ({ confidence }) => meter(confidence), "number"],
  ];
  return [
    h("div.verdict", h("strong", intent?.name ?? workspace.nameOf(null)), h("span.muted", reason)),
    table(columns, ranking),
  ];
}

function curl({ path }) {
  const lines = [
    `curl ${new URL(`${path}/classify`, location.href)}`,
    storedKey() && '-H "Authorization: Bearer $KEY"',
    '-H "Content-Type: application/json"',
    `-d '{"texts": ["Where is my order?"]}'`,
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}
