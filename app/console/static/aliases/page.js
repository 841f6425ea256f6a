// The aliases: what each serves, and where it saves the traffic that no intent matched.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { moment } from "../core/format.js";
import { refresh } from "../core/router.js";
import { button, field, iconButton, select } from "../widgets/controls.js";
import { confirmDeletion, formDialog } from "../widgets/dialog.js";
import { badge, pageHeader, table } from "../widgets/display.js";
import { empty } from "../widgets/states.js";
import { rollBack } from "./switching.js";

export async function aliasesPage() {
  const [aliases, corpora] = await Promise.all([api.all("v1/aliases"), api.all("v1/corpora")]);

  function savedTo(alias) {
    const corpus = corpora.find(({ id }) => id === alias.save_unmatched_to);
    return h(
      "div.row",
      corpus ? h("a", { href: `#/corpora/${corpus.id}` }, corpus.name) : h("span.muted", "Traffic is not saved"),
      iconButton("rename", `Change where ${alias.name} saves unmatched traffic`, () => chooseCorpus(alias, corpora)),
    );
  }

  const actions = (alias) => [
    alias.previous_model_id && button("Roll back", () => rollBack(alias), { icon: "undo", id: `back-${alias.name}` }),
    iconButton("trash", `Delete ${alias.name}`, () => erase(alias)),
  ];
  const columns = [
    ["Alias", ({ name }) => badge(name, "live")],
    ["Model", ({ model_id }) => h("a.strong", { href: `#/models/${model_id}` }, model_id)],
    ["Unmatched traffic", savedTo],
    ["Changed", (alias) => moment(alias.updated_at), "muted optional"],
    ["", actions, "actions"],
  ];
  const none = empty("No aliases yet", "Open a model and choose Promote to give it a name such as production.");
  return [
    pageHeader({
      title: "Aliases",
      details: ["Names that your clients call, so that you can switch the model behind them."],
    }),
    h("div.card.wrapping", aliases.length ? table(columns, aliases) : none),
  ];
}

function chooseCorpus(alias, corpora) {
  const options = [["", "Nowhere"], ...corpora.map(({ id, name }) => [id, `${name} (${id})`])];
  return formDialog({
    title: `Unmatched traffic of ${alias.name}`,
    body: field(
      "Save to",
      select("corpus", options, alias.save_unmatched_to),
      "Live texts that match no intent are added to this corpus, ready for its next job.",
    ),
    action: "Save",
    async submit({ corpus }) {
      // The alias stands for whatever it serves now. The model on the page could undo a switch made since.
      await api.put(`v1/aliases/${alias.name}`, { model_id: alias.name, save_unmatched_to: corpus || null });
      refresh();
    },
  });
}

function erase({ name }) {
  return confirmDeletion(name, "Requests that use this alias will fail. Its model stays.", () =>
    api.remove(`v1/aliases/${name}`).then(refresh),
  );
}
