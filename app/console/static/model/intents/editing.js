// The edits that can be made to an intent or its rows.

import * as api from "../../core/api.js";
import { h } from "../../core/dom.js";
import { NO_INTENT, count, sentence } from "../../core/format.js";
import { button, field, select, suggestions } from "../../widgets/controls.js";
import { formDialog } from "../../widgets/dialog.js";

const MAX_ROWS = 10_000;

export function editButtons(workspace, intent) {
  const direct = (kind) => () => workspace.edit({ kind, intent_id: intent.id });
  const action = (name, icon, act, options) =>
    button(sentence(name), () => act(workspace, intent), { id: `edit-${icon}`, icon, ...options });
  if (intent.dismissed) return action("restore as known", "check", direct("accept"));
  return [
    !intent.known && action("accept", "check", direct("accept"), { title: "Keep it as a known intent" }),
    action("rename", "rename", rename),
    action("describe", "lines", describe),
    action("group", "folder", group),
    action("merge", "merge", merge, { disabled: workspace.intents.length < 2 }),
    action("split", "split", split),
    action("dismiss", "dismiss", direct("dismiss"), { title: "Treat its texts as none of these" }),
  ];
}

function rename(workspace, intent) {
  return formDialog({
    title: `Rename ${intent.name}`,
    body: field(
      "Name",
      h("input", {
        name: "name",
        type: "text",
        value: intent.name,
        required: true,
        maxlength: 200,
        autocomplete: "off",
      }),
      "Its id stays the same.",
    ),
    action: "Rename",
    submit: ({ name }) => workspace.edit({ kind: "rename", intent_id: intent.id, name }),
  });
}

function describe(workspace, intent) {
  const input = h("input", { name: "description", type: "text", value: intent.description, maxlength: 1000 });
  return formDialog({
    title: `Describe ${intent.name}`,
    body: field("Description", input, "Leave it empty to bring back the made one."),
    action: "Save",
    submit: ({ description }) => workspace.edit({ kind: "describe", intent_id: intent.id, description }),
  });
}

function group(workspace, intent) {
  const siblings = workspace.groups.get(intent.group) ?? [];
  const forAll = h("label.row", h("input", { type: "checkbox", name: "all" }), `Rename all of ${intent.group}`);
  return formDialog({
    title: `Group ${intent.name}`,
    body: [groupField(workspace, intent.group), siblings.length > 1 && forAll],
    action: "Save",
    submit: ({ group, all }) =>
      workspace.edit({ kind: "group", intent_ids: (all ? siblings : [intent]).map(({ id }) => id), group: group || null }),
  });
}

export function groupField(workspace, value) {
  const input = h("input", { name: "group", type: "text", list: "groups", value, maxlength: 200, autocomplete: "off" });
  const hint = "One that exists, or a new one. Leave it empty to bring back the made one.";
  return h("div", field("Group", input, hint), suggestions("groups", workspace.groups.keys()));
}

/** From the rows with these ids, or else from those that a list's search finds. */
export async function create(workspace, ids, { path, q }) {
  if (!ids.length) {
    if (!q) throw new Error("Choose some rows, or search for them, first.");
    const { items, next_cursor } = await api.get(path, { ...workspace.filter, q, limit: MAX_ROWS });
    if (!items.length) throw new Error("The search finds no row.");
    if (next_cursor) throw new Error("The search finds too many rows for one edit. Narrow it.");
    ids = items.map(({ id }) => id);
  }
  const input = h("input", { name: "name", type: "text", required: true, maxlength: 200, autocomplete: "off" });
  return formDialog({
    title: `New intent from ${count(ids.length, "utterance")}`,
    body: field("Name", input, "It holds these texts at once, and takes in similar ones with the next job."),
    action: "Create",
    submit: ({ name }) => workspace.edit({ kind: "create", name, utterance_ids: ids }),
  });
}

function merge(workspace, intent) {
  const targets = otherIntents(
    workspace,
    intent,
    intent.nearest.map(({ id }) => id),
  );
  return formDialog({
    title: `Merge ${intent.name}`,
    body: field("Into", select("into", targets), "That intent keeps its id and name. The nearest come first."),
    action: "Merge",
    submit: ({ into }) => workspace.edit({ kind: "merge", intent_ids: [intent.id], into }, workspace.hrefOf(into)),
  });
}

function split(workspace, intent) {
  const parts = h("input", { name: "parts", type: "number", min: 2, max: 20, value: 2, required: true });
  return formDialog({
    title: `Split ${intent.name}`,
    body: field("Parts", parts, "One part keeps this id and name. The others become new intents."),
    action: "Split",
    submit: (values) => workspace.edit({ kind: "split", intent_id: intent.id, parts: Number(values.parts) }),
  });
}

/** `source` is the intent that the rows are in, if they share one. */
export function move(workspace, rows, source) {
  const likely = source ? source.nearest.map(({ id }) => id) : [rows[0].nearest_intent_id];
  const targets = [...otherIntents(workspace, source, likely), ["", NO_INTENT]];
  return formDialog({
    title: `Move ${count(rows.length, "utterance")}`,
    body: field("To", select("to", targets), "Every row with the same text goes along, and so does live traffic."),
    action: "Move",
    submit: ({ to }) =>
      workspace.edit({ kind: "move", utterance_ids: rows.map(({ id }) => id), intent_id: to || null }),
  });
}

/** Options for a list: the likely intents, then the rest by name. */
function otherIntents(workspace, own, likelyIds) {
  const byName = workspace.intents.toSorted((a, b) => a.name.localeCompare(b.name)).map(({ id }) => id);
  const ids = [...new Set([...likelyIds, ...byName])].filter((id) => id !== own?.id && workspace.byId.has(id));
  return ids.map((id) => [id, workspace.nameOf(id)]);
}
