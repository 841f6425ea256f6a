// The log of edits, each of which can be undone.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { count, moment } from "../core/format.js";
import { button } from "../widgets/controls.js";
import { badge, card, table } from "../widgets/display.js";
import { empty } from "../widgets/states.js";

export async function historyTab(workspace) {
  const edits = await api.all(`${workspace.path}/edits`);
  const inherited = workspace.model.n_edits - edits.filter((edit) => edit.in_force).length;
  const isUndone = (edit) => !edit.in_force && edit.kind !== "undo";
  const undo = (edit) =>
    button("Undo", () => workspace.undo(edit), { icon: "undo", "aria-label": `Undo revision ${edit.revision}` });
  const columns = [
    ["Revision", (edit) => edit.revision, "muted narrow"],
    ["Edit", (edit) => h(isUndone(edit) ? "s.muted" : "span", edit.summary)],
    ["When", (edit) => moment(edit.created_at), "number muted optional"],
    ["", (edit) => (edit.in_force ? undo(edit) : isUndone(edit) && badge("Undone")), "actions"],
  ];
  const none = empty("No edits yet", "Rename, merge, split, move, dismiss or accept on the Intents tab.");
  const aside = inherited > 0 && `${count(inherited, "more edit")} came from the base model`;
  return card({ title: "History", aside }, edits.length ? table(columns, edits) : none);
}
