// Rows of a model, a page at a time, with search and a selection to move.

import * as api from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { day, number } from "../../core/format.js";
import { remember } from "../../core/router.js";
import { button, searchBox } from "../../widgets/controls.js";
import { badge, card, meter, table } from "../../widgets/display.js";
import { icon } from "../../widgets/icons.js";
import { empty, loadInto } from "../../widgets/states.js";
import { move } from "./editing.js";

const PAGE = 50;

/** Without an `intent`, each row names its own, or its nearest. */
export async function memberCard(workspace, { title, path, search = "", intent }) {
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

  /** `cursors` lead to each page up to this one, since the API pages only forwards. */
  async function page(q, cursors = [null]) {
    const { items, next_cursor } = await api.get(path, { q, limit: PAGE, cursor: cursors.at(-1) });
    if (!items.length) return q ? empty("No match", `No text here contains “${q}”.`) : empty("No rows here");

    async function turn(to) {
      const turned = await page(q, to);
      if (!footer.isConnected) return; // A search has replaced this page meanwhile.
      fill(results, turned);
      results.focus({ preventScroll: true });
      results.parentNode.scrollIntoView();
    }

    const first = (cursors.length - 1) * PAGE;
    const footer = h(
      "footer.row.spread",
      h("span.muted", `Rows ${number(first + 1)}–${number(first + items.length)}`),
      h(
        "div.row",
        cursors.length > 1 && button("Previous", () => turn(cursors.slice(0, -1))),
        next_cursor && button("Next", () => turn([...cursors, next_cursor])),
      ),
    );
    return [memberTable(workspace, items, { chosen, choose, named: !intent }), footer];
  }

  function find(q) {
    remember(results, api.given({ q }));
    loadInto(results, () => page(q));
  }

  const results = h("div", { tabindex: -1 }, await page(search));
  const element = card({ title, aside: [searchBox("Search these rows", find, search), moveButton] }, results);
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

  function placeOf({ intent_id, nearest_intent_id }) {
    if (intent_id) return workspace.link(intent_id);
    return workspace.byId.has(nearest_intent_id)
      ? h("span.near", "near", workspace.link(nearest_intent_id))
      : h("span.near", "dismissed");
  }

  const columns = [
    [checkbox("Select this page", false, chooseAll), (row) => boxes.get(row), "narrow"],
    ["Utterance", (row) => h("div.row", h("span.utterance", row.text), row.label && badge([icon("tag"), row.label]))],
    named && ["Intent", placeOf],
    rows.some((row) => row.timestamp) && [
      "Date",
      (row) => row.timestamp && day(row.timestamp),
      "number muted optional",
    ],
    ["Confidence", (row) => meter(row.confidence), "number optional"],
  ];
  return table(columns.filter(Boolean), rows);
}
