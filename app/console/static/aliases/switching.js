// Points an alias at another model.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/router.js";
import { field, suggestions } from "../widgets/controls.js";
import { formDialog } from "../widgets/dialog.js";
import { toast } from "../widgets/toast.js";

const NAME_PATTERN = "[A-Za-z0-9][A-Za-z0-9_.\\-]{0,63}";

export function promote(model, aliases) {
  const input = h("input", {
    name: "name",
    type: "text",
    value: "production",
    list: "aliases",
    required: true,
    pattern: NAME_PATTERN,
  });
  return formDialog({
    title: "Promote this model",
    body: [
      h(
        "p",
        "An alias stands wherever a model id does. Clients that use it switch at once, and no request is dropped.",
      ),
      field("Alias", input, "Letters, digits, dots, dashes and underscores."),
      suggestions(
        "aliases",
        aliases.map(({ name }) => name),
      ),
    ],
    action: "Promote",
    submit: ({ name }) => switchAlias((confirm) => api.put(`v1/aliases/${name}`, { model_id: model.id, confirm })),
  });
}

export function rollBack({ name, previous_model_id }) {
  return formDialog({
    title: `Roll back ${name}?`,
    body: h("p", `Its clients go back to ${previous_model_id} at once.`),
    action: "Roll back",
    submit: () => switchAlias((confirm) => api.post(`v1/aliases/${name}/rollback`, null, { query: { confirm } })),
  });
}

/** The API refuses a switch that would lose edits, until it is confirmed. */
async function switchAlias(send) {
  async function attempt(confirm) {
    const alias = await send(confirm);
    toast(`${alias.name} now serves ${alias.model_id}.`);
    refresh();
  }

  try {
    await attempt(false);
  } catch (error) {
    if (error.status !== 409) throw error;
    const [cause] = error.message.split(". ");
    await formDialog({
      title: "Switch without these edits?",
      body: [h("p", `${cause}.`), h("p", "To keep them, start a job with the alias's present model as its base.")],
      action: "Switch anyway",
      danger: true,
      submit: () => attempt(true),
    });
  }
}
