// Rows of a model, with a selection to move or to make an intent of.

import { fill, h } from "../../core/dom.js";
import { day, number } from "../../core/format.js";
import { button } from "../../widgets/controls.js";
import { badge, card, meter, table } from "../../widgets/display.js";
import { icon } from "../../widgets/icons.js";
import { opener } from "../conversation.js";
import { create, move } from "./editing.js";
import { pages } from "./pages.js";

/** Without an `intent`, each row names its own, or its nearest. */
export async function memberCard(workspace, { title, path, search, intent }) {
  const chosen = new Map();
  const moveButton = button(null, () => move(workspace, [...chosen.values()], intent), { id: "move" });

  function choose(row, isChosen) {
    if (isChosen) chosen.set(row.id, row);
    else chosen.delete(row.id);
    showChoice();
  }

  function showChoice() {
    moveButton.disabled = !chosen.size;
    fill(moveButton, icon("move"), chosen.size ? `Move ${number(chosen.size)}` : "Move");
  }

  const show = (rows) => memberTable(workspace, rows, { chosen, choose, named: !intent });
  const { results, box } = await pages(path, workspace.filter, search, show);
  const found = () => ({ path, q: box.querySelector("input").value.trim() });
  const createButton = button("New intent", () => create(workspace, [...chosen.keys()], found()), {
    id: "create",
    icon: "plus",
    title: "From the chosen rows, or from all that the search finds",
  });
  const element = card({ title, aside: [box, createButton, moveButton] }, results);
  element.classList.add("members");
  showChoice();
  return element;
}

function memberTable(workspace, rows, { chosen, choose, named }) {
  const checkbox = (label, checked, change) =>
    h("input", { type: "checkbox", "aria-label": label, checked, onchange: ({ target }) => change(target.checked) });
  const boxes = new Map(
    rows.map((row) => [row, checkbox(row.text, chosen.has(row.id), (checked) => choose(row, checked))]),
  );

  function chooseAll(checked) {
    for (const [row, box] of boxes) choose(row, (box.checked = checked));
  }

  function placeOf({ intent_id, nearest_intent_id, is_request }) {
    if (intent_id) return workspace.link(intent_id);
    if (!is_request) return h("span.near", "set aside");
    return workspace.byId.has(nearest_intent_id)
      ? h("span.near", "near", workspace.link(nearest_intent_id))
      : h("span.near", "dismissed");
  }

  const utterance = (row) =>
    h("div.row", opener(workspace, row.id, row.text), row.label && badge([icon("tag"), row.label]));
  const columns = [
    [checkbox("Select this page", false, chooseAll), (row) => boxes.get(row), "narrow"],
    ["Utterance", utterance],
    named && ["Intent", placeOf],
    rows.some((row) => row.timestamp) && [
      "Date",
      (row) => row.timestamp && day(row.timestamp),
      "number muted optional",
    ],
    ["Confidence", (row) => row.is_request && meter(row.confidence), "number optional"],
  ];
  return table(columns.filter(Boolean), rows);
}
