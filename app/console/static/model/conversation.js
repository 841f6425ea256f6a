// A whole conversation, with its requests marked.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { button } from "../widgets/controls.js";
import { formDialog } from "../widgets/dialog.js";

/** A row's text, which opens its conversation where the model has any. */
export function opener(workspace, rowId, text) {
  const shown = h("span.utterance", text);
  if (!workspace.model.n_conversations) return shown;
  return button(shown, () => open(workspace, rowId), { look: "opener", title: "Open the conversation" });
}

async function open(workspace, rowId) {
  const [turns, rows] = await Promise.all([
    api.all(`v1/corpora/${workspace.corpus.id}/turns`, { utterance_id: rowId }),
    api.all(`${workspace.path}/utterances`, { conversation_of: rowId }),
  ]);
  const requests = new Map(rows.filter(({ is_request }) => is_request).map((row) => [row.id, row]));
  const turnView = ({ id, role, text }) =>
    h(
      `li.turn.${role}${requests.has(id) ? ".request" : ""}`,
      { style: { "--color": workspace.colorOf(requests.get(id)?.intent_id) } },
      h("small.muted", role === "agent" ? "Agent" : "Customer"),
      h("span.utterance", text),
      requests.has(id) && h("div.row", h("small.muted", "Request"), workspace.tag(requests.get(id).intent_id)),
    );
  const [{ conversation_id, timestamp }] = turns;
  formDialog({
    title: conversation_id ? `Conversation ${conversation_id}` : "Conversation",
    body: [timestamp && h("p.muted", moment(timestamp)), h("ol.turns", turns.map(turnView))],
  });
}
