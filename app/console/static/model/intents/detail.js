// What is shown beside the list: one intent, the unassigned rows, or every row.

import * as api from "../../core/api.js";
import { h } from "../../core/dom.js";
import { NO_INTENT, count, day, number, percent } from "../../core/format.js";
import { button } from "../../widgets/controls.js";
import { badge, card, facts, table } from "../../widgets/display.js";
import { opener } from "../conversation.js";
import { editButtons, move } from "./editing.js";
import { memberCard } from "./members.js";
import { pages } from "./pages.js";

const REPEATED_SHOWN = 10;

export async function intentView(workspace, intent, search) {
  const nearest = intent.nearest.filter(({ id }) => workspace.byId.has(id)).map(({ id }) => workspace.link(id));
  const summary = h(
    "section.card.stack.padded",
    h(
      "div.row.spread",
      h("div.row", h("h2.title", intent.name), status(workspace, intent)),
      h("div.row", editButtons(workspace, intent)),
    ),
    h("p.description", intent.description),
    h(
      "div.row",
      intent.keywords.map((keyword) => badge(keyword)),
    ),
    h(
      "ul.examples",
      intent.examples.map((text) => h("li.utterance", text)),
    ),
    facts([
      ["Size", !intent.dismissed && size(workspace, intent)],
      ["Group", intent.group],
      ["Cohesion", intent.cohesion.toFixed(2)],
      ["Nearest", nearest.length && h("div.row.loose", nearest)],
    ]),
  );
  const path = `${workspace.path}/intents/${intent.id}/utterances`;
  return [summary, !intent.dismissed && (await memberCard(workspace, { title: "Members", path, search, intent }))];
}

function size({ model, byConversation, isFiltered }, intent) {
  if (isFiltered) return `${count(intent.size, "row")} under the filter`;
  if (!byConversation) return `${count(intent.size, "row")} · ${percent(intent.size / (model.n_utterances || 1), 1)}`;
  const share = percent(intent.n_conversations / (model.n_conversations || 1), 1);
  return `${count(intent.n_conversations, "conversation")} · ${share} · ${count(intent.size, "request")}`;
}

function status({ model }, intent) {
  if (intent.dismissed) return badge("Dismissed");
  const appeared = model.changes?.new.some(({ id }) => id === intent.id);
  return [intent.known ? badge("Known", "known") : badge("New", "new"), appeared && badge("Not in the base model")];
}

export function unassignedView(workspace, search) {
  const path = `${workspace.path}/unassigned`;
  return withRepeats(workspace, { title: "Unassigned", path, search }, "Often said, yet in no intent");
}

export function setAsideView(workspace, search) {
  const path = `${workspace.path}/set-aside`;
  return withRepeats(workspace, { title: "Set aside", path, search }, "These ask for nothing. Move any that do");
}

async function withRepeats(workspace, list, aside) {
  const [repeated, members] = await Promise.all([
    api.get(`${list.path}/repeated`, { ...workspace.filter, limit: REPEATED_SHOWN }),
    memberCard(workspace, list),
  ]);
  const columns = [
    ["Utterance", (row) => h("span.utterance", row.text)],
    ["Rows", (row) => number(row.count), "number"],
    ["", (row) => button("Move", () => move(workspace, [row]), { icon: "move" }), "actions"],
  ];
  return [repeated.items.length > 0 && card({ title: "Repeated", aside }, table(columns, repeated.items)), members];
}

export async function conversationsView(workspace, search) {
  const reasons = ({ intent_ids, request_utterance_id }) =>
    intent_ids.length
      ? h("div.row.loose", intent_ids.map(workspace.link, workspace))
      : h("span.near", request_utterance_id ? NO_INTENT : "No request");
  const columns = [
    ["Request", (each) => opener(workspace, each.first_utterance_id, each.text)],
    ["Reasons", reasons],
    ["Date", (each) => each.timestamp && day(each.timestamp), "number muted optional"],
  ];
  const show = (items) => table(columns, items);
  const { results, box } = await pages(`${workspace.path}/conversations`, workspace.filter, search, show);
  return card({ title: "All conversations", aside: box }, results);
}

export function everyRowView(workspace, search) {
  return memberCard(workspace, { title: "All utterances", path: `${workspace.path}/utterances`, search });
}
