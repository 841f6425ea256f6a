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
    submit: ({ name }) => switchAlias(name, servedBy(name, aliases), model.id),
  });
}

export function rollBack({ name, model_id, previous_model_id }) {
  return formDialog({
    title: `Roll back ${name}?`,
    body: h("p", `Its clients go back to ${previous_model_id} at once.`),
    action: "Roll back",
    submit: () => switchAlias(name, model_id, previous_model_id),
  });
}

function servedBy(name, aliases) {
  return aliases.find((alias) => alias.name === name)?.model_id;
}

/** Only an alias that still serves the model `from` is switched. The API wants a loss of edits confirmed. */
async function switchAlias(name, from, to) {
  async function attempt(confirm) {
    const now = servedBy(name, await api.all("v1/aliases"));
    if (now !== from) {
      refresh();
      const theirs = now ? `pointed \`${name}\` at \`${now}\`` : `deleted \`${name}\``;
      throw new Error(`Someone has ${theirs} since this page loaded. Cancel, and start again if you still want this.`);
    }
    await api.put(`v1/aliases/${name}`, { model_id: to, confirm });
    toast(`${name} now serves ${to}.`);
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
