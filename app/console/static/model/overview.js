// A model at a glance: the map, what is new, what is rising and what changed.

import { h } from "../core/dom.js";
import { count, days, duration, number, percent, sentence } from "../core/format.js";
import { sparkline } from "../widgets/charts.js";
import { card, facts, figures } from "../widgets/display.js";
import { empty, lazy, notice } from "../widgets/states.js";
import { mapCard } from "./map/card.js";
import { blankPeriod, changeView } from "./trends.js";

const NEW_SHOWN = 6;
const REASONS_SHOWN = 7;
const RISERS_SHOWN = 3;

export function overviewTab(workspace) {
  const { model, corpus } = workspace;
  const map = mapCard(workspace);
  const counts = {
    "New intents": model.n_new,
    "Known intents": model.n_known,
    ...(workspace.byConversation ? { Conversations: model.n_conversations } : { Utterances: model.n_utterances }),
    Unassigned: model.n_unassigned,
    ...(model.n_set_aside && { "Set aside": model.n_set_aside }),
  };
  const rerun = h("a.button", { href: `#/corpora/${corpus.id}` }, "Start a job");
  return h(
    "div.stack",
    model.n_utterances_since > 0 &&
      notice("info", `The corpus has gained ${count(model.n_utterances_since, "row")} since this model's job.`, rerun),
    h(
      "div.overview",
      h("div.stack", !workspace.isFiltered && figures(counts), map.element),
      h(
        "div.stack",
        workspace.byConversation ? reasons(workspace, map) : newIntents(workspace, map),
        card(
          { title: "Rising" },
          lazy("div", () => risers(workspace, map)),
        ),
      ),
    ),
    model.changes && changes(workspace),
    about(model),
  );
}

/** A link to an intent that picks it out on the map while it is pointed at. */
function entry(workspace, map, intentId, ...content) {
  const [pick, drop] = [() => map.highlight((point) => point.intent_id === intentId), () => map.highlight(null)];
  return h(
    "a.entry",
    { href: workspace.hrefOf(intentId), onpointerenter: pick, onfocus: pick, onpointerleave: drop, onblur: drop },
    workspace.tag(intentId),
    content,
  );
}

function reasons(workspace, map) {
  const every = [...workspace.byId.values()];
  const entries = every.slice(0, REASONS_SHOWN).map(({ id, n_conversations, examples }) => {
    const share = percent(n_conversations / (workspace.model.n_conversations || 1));
    const size = h("span.muted", number(n_conversations), !workspace.isFiltered && ` · ${share}`);
    return entry(workspace, map, id, size, h("span.example", examples[0]));
  });
  const all = h("a", { href: `${workspace.href}/intents` }, `See all ${number(every.length)}`);
  return card({ title: "Reasons for contact", aside: entries.length < every.length && all }, entries);
}

function newIntents(workspace, map) {
  const shown = workspace.newIntents.slice(0, NEW_SHOWN);
  // The fewer the intents, the more room each has for examples.
  const quote = (examples) => examples.slice(0, NEW_SHOWN / shown.length).map((text) => h("span.example", text));
  const entries = shown.map(({ id, size, examples }) =>
    entry(workspace, map, id, h("span.muted", number(size)), quote(examples)),
  );
  const all = h("a", { href: `${workspace.href}/intents` }, `See all ${number(workspace.newIntents.length)}`);
  const none = empty("Nothing new", "Every intent is a known one. A finer granularity may find more.");
  return card(
    { title: "New intents", aside: shown.length < workspace.newIntents.length && all },
    entries.length ? entries : none,
  );
}

async function risers(workspace, map) {
  const { period, baseline, items } = await workspace.get("trends");
  if (!period) return empty("No timestamps", "Rows with a time show what is rising.");
  const blank = blankPeriod({ period, baseline });
  if (blank) return empty("Nothing to compare with", blank);
  const rising = items.filter(({ is_rising }) => is_rising).slice(0, RISERS_SHOWN);
  if (!rising.length) return empty("Nothing is rising", `No intent gained more share in ${days(period)} than chance gives.`);
  const trend = (item) =>
    h(
      "span.trend",
      { style: { color: workspace.colorOf(item.intent_id) } },
      sparkline(item.counts),
      changeView(item.change),
    );
  return [
    rising.map((item) => entry(workspace, map, item.intent_id, trend(item))),
    h("footer.muted", `Share in ${days(period)}, against the week before`),
  ];
}

function changes(workspace) {
  const { base_model_id, changes } = workspace.model;
  const listed = (intents) => {
    const names = intents.map(({ id, name }) => (workspace.byId.has(id) ? workspace.link(id) : h("span", name)));
    return names.length ? h("div.row.loose", names) : "None";
  };
  return card(
    { title: "Since the base model", aside: h("a", { href: `#/models/${base_model_id}` }, base_model_id) },
    h(
      "div.padded",
      facts([
        ["Appeared", listed(changes.new)],
        ["Gone", listed(changes.gone)],
      ]),
    ),
  );
}

function about(model) {
  const curve = (values) => h("span.trend", sparkline(values), values.at(-1)?.toPrecision(3));
  const pairs = [
    ["Job time", `${duration(model.seconds)} on ${model.device}`],
    ["Distinct texts", number(model.n_texts)],
    ["Texts cut short", number(model.n_truncated)],
    ["Threshold", percent(model.threshold)],
    ["Seed", String(model.seed)],
    ["Edits", number(model.n_edits)],
    ...Object.entries(model.curves).map(([name, values]) => [sentence(name), curve(values)]),
  ];
  return card({ title: "About this model" }, h("div.padded", facts(pairs)));
}
