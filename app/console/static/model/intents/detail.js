// What is shown beside the list: one intent, the unassigned rows, or every row.

import * as api from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, number, percent } from "../../core/format.js";
import { button } from "../../widgets/controls.js";
import { badge, card, facts, table } from "../../widgets/display.js";
import { editButtons, move } from "./editing.js";
import { memberCard } from "./members.js";

const REPEATED_SHOWN = 10;

export async function intentView(workspace, intent, search) {
  const nearest = intent.nearest.filter(({ id }) => workspace.byId.has(id)).map(({ id }) => workspace.link(id));
  const share = intent.size / (workspace.model.n_utterances || 1);
  const summary = h(
    "section.card.stack.padded",
    h(
      "div.row.spread",
      h("div.row", h("h2.title", intent.name), status(workspace, intent)),
      h("div.row", editButtons(workspace, intent)),
    ),
    h(
      "div.row",
      intent.keywords.map((keyword) => badge(keyword)),
    ),
    h(
      "ul.examples",
      intent.examples.map((text) => h("li.utterance", text)),
    ),
    facts([
      ["Size", !intent.dismissed && `${count(intent.size, "row")} · ${percent(share, 1)}`],
      ["Cohesion", intent.cohesion.toFixed(2)],
      ["Nearest", nearest.length && h("div.row.loose", nearest)],
    ]),
  );
  const path = `${workspace.path}/intents/${intent.id}/utterances`;
  return [summary, !intent.dismissed && (await memberCard(workspace, { title: "Members", path, search, intent }))];
}

function status({ model }, intent) {
  if (intent.dismissed) return badge("Dismissed");
  const appeared = model.changes?.new.some(({ id }) => id === intent.id);
  return [intent.known ? badge("Known", "known") : badge("New", "new"), appeared && badge("Not in the base model")];
}

export async function unassignedView(workspace, search) {
  const path = `${workspace.path}/unassigned`;
  const [repeated, members] = await Promise.all([
    api.get(`${path}/repeated`, { limit: REPEATED_SHOWN }),
    memberCard(workspace, { title: "Unassigned", path, search }),
  ]);
  const columns = [
    ["Utterance", (row) => h("span.utterance", row.text)],
    ["Rows", (row) => number(row.count), "number"],
    ["", (row) => button("Move", () => move(workspace, [row]), { icon: "move" }), "actions"],
  ];
  const heading = { title: "Repeated", aside: "Often said, yet in no intent" };
  return [repeated.items.length > 0 && card(heading, table(columns, repeated.items)), members];
}

export function everyRowView(workspace, search) {
  return memberCard(workspace, { title: "All utterances", path: `${workspace.path}/utterances`, search });
}
