// One edit to many intents.

import { fill, h } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { field, searchBox, select } from "../../widgets/controls.js";
import { formDialog } from "../../widgets/dialog.js";
import { groupField } from "./editing.js";

const ACTIONS = [
  ["dismiss", "Dismiss"],
  ["accept", "Accept as known"],
  ["merge", "Merge"],
  ["group", "Put in a group"],
];

export function organize(workspace) {
  const chosen = new Set();
  const action = select("kind", ACTIONS);
  const details = h("div");
  const tally = h("span.muted", { role: "status" });

  function showChoice() {
    const targets = [...workspace.byId.keys()].filter((id) => chosen.has(id)).map((id) => [id, workspace.nameOf(id)]);
    const into = () => field("Into", select("into", targets), "That intent keeps its id and name.");
    fill(tally, `${count(chosen.size, "intent")} chosen`);
    if (action.value !== "group") fill(details, action.value === "merge" && into());
    else if (!details.querySelector("[name=group]")) fill(details, groupField(workspace));
  }

  function row(intent) {
    const onchange = ({ target }) => {
      chosen[target.checked ? "add" : "delete"](intent.id);
      showChoice();
    };
    const box = h("input", { type: "checkbox", "aria-label": intent.name, onchange });
    const element = h("label.row", box, workspace.tag(intent.id), h("span.muted", number(workspace.sizeOf(intent))));
    element.dataset.words = [intent.name, intent.group, ...intent.keywords].join(" ").toLowerCase();
    return element;
  }

  function submit({ kind, into, group }) {
    if (chosen.size < (kind === "merge" ? 2 : 1)) throw new Error("Choose more intents first.");
    const change = { merge: { into }, group: { group: group || null } }[kind];
    return workspace.edit({ kind, intent_ids: [...chosen], ...change }, into && workspace.hrefOf(into));
  }

  const rows = workspace.intents.map(row);
  const narrow = (words) => rows.forEach((each) => (each.hidden = !each.dataset.words.includes(words.toLowerCase())));
  action.onchange = showChoice;
  showChoice();
  return formDialog({
    title: "Edit several intents",
    body: [searchBox("Find intents", narrow), h("div.checklist", rows), tally, field("Action", action), details],
    action: "Apply",
    submit,
  });
}
