// How much of the traffic the known intents cover, and what they miss.

import { h } from "../core/dom.js";
import { count, number, percent } from "../core/format.js";
import { button } from "../widgets/controls.js";
import { card, facts, table } from "../widgets/display.js";
import { empty, notice } from "../widgets/states.js";

const EXAMPLES_SHOWN = 2;

export async function coverageTab(workspace) {
  const { covered, unassigned, n_requests, n_training, gaps, unused, confused } = await workspace.get("coverage");
  const headline = [
    ["In known intents", percent(covered)],
    ["In new intents", percent(gaps.reduce((sum, { share }) => sum + share, 0))],
    ["In none", percent(unassigned)],
    ["Requests", number(n_requests)],
  ];
  const declare = h("a.button", { href: `#/corpora/${workspace.corpus.id}` }, "Declare intents");
  const links = (intents) => h("div.row.loose", intents.map(({ intent_id }) => workspace.link(intent_id)));
  const pairs = [
    ["Intents", (pair) => [links(pair.intents), quotes(pair.examples)]],
    ["Texts between them", (pair) => percent(pair.share), "number"],
  ];
  return h(
    "div.stack",
    !workspace.knownIntents.length &&
      notice("info", "No intent is known yet. Upload the bot's training data, or declare its intents by name.", declare),
    facts(headline, "figures"),
    card(
      { title: "Gaps", aside: n_training > 0 && `Without ${count(n_training, "training phrase")}` },
      gaps.length ? gapTable(workspace, gaps) : empty("No gaps", "No request is in a new intent."),
    ),
    unused.length > 0 && card({ title: "Nobody asks for" }, h("div.padded", links(unused))),
    confused.length > 0 && card({ title: "Confused" }, table(pairs, confused)),
  );
}

function gapTable(workspace, gaps) {
  const accept = ({ intent_id }) => workspace.edit({ kind: "accept", intent_id });
  const columns = [
    ["New intent", (gap) => [workspace.link(gap.intent_id), quotes(gap.examples)]],
    ["Requests", (gap) => number(gap.count), "number optional"],
    ["Share", (gap) => percent(gap.share, 1), "number"],
    ["", (gap) => button("Accept", () => accept(gap), { icon: "check" }), "actions"],
  ];
  return table(columns, gaps);
}

function quotes(texts) {
  return texts.slice(0, EXAMPLES_SHOWN).map((text) => h("div.utterance.muted", text));
}
