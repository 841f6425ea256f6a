// The corpus's decisions: labels, and edits to any of its models. Each can be undone.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { refresh } from "../core/router.js";
import { button } from "../widgets/controls.js";
import { badge, card, table } from "../widgets/display.js";
import { empty } from "../widgets/states.js";

export async function historyTab(workspace) {
  const path = `v1/corpora/${workspace.corpus.id}/decisions`;
  const decisions = await api.all(path);
  const held = new Set(workspace.model.decisions);

  function undo({ number, model_id, model_revision }) {
    if (model_id === workspace.model.id) return workspace.undo({ revision: model_revision });
    return api.post(`${path}/${number}/undo`).then(refresh);
  }

  function reach({ number, kind, model_id, undone_at }) {
    if (kind === "label" || model_id === workspace.model.id) return null;
    if (undone_at) return held.has(number) && "This model keeps it; the next job will not";
    return held.has(number) ? "Inherited" : "Made on another model, and not in this one";
  }

  const summary = (each) => [h("div", h(each.undone_at ? "s.muted" : "span", each.summary)), h("small", reach(each))];
  const action = (each) =>
    each.undone_at
      ? badge("Undone")
      : button("Undo", () => undo(each), { icon: "undo", "aria-label": `Undo: ${each.summary}` });
  const columns = [
    ["Decision", summary],
    ["When", (each) => moment(each.created_at), "number muted optional"],
    ["", action, "actions"],
  ];
  const none = empty("No decisions yet", "Edit intents on the Intents tab, or label rows under Review.");
  return card({ title: "History" }, decisions.length ? table(columns, decisions) : none);
}
