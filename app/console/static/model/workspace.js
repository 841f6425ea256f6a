// A model as it was when the page loaded, and the one way to edit it.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { NO_INTENT } from "../core/format.js";
import { refresh } from "../core/router.js";
import { button } from "../widgets/controls.js";
import { formDialog } from "../widgets/dialog.js";
import { toast } from "../widgets/toast.js";
import { filterOf } from "./filter.js";

const GOLDEN_ANGLE = 137.508;
const FIRST_HUE = 45;
const SHADES = [0.68, 0.56, 0.78, 0.62, 0.73];

export class Workspace {
  static async load(idOrAlias) {
    // The revision is read first, so that it is never newer than the intents on show.
    const model = await api.get(`v1/models/${idOrAlias}`);
    const [corpus, intents, aliases] = await Promise.all([
      api.get(`v1/corpora/${model.corpus_id}`),
      api.all(`v1/models/${model.id}/intents`, filterOf(model.id)),
      api.all("v1/aliases"),
    ]);
    return new Workspace(model, corpus, intents, aliases);
  }

  constructor(model, corpus, intents, aliases) {
    Object.assign(this, { model, corpus, aliases });
    this.path = `v1/models/${model.id}`;
    this.href = `#/models/${model.id}`;
    this.byConversation = model.unit === "conversation";
    this.newIntents = intents.filter(({ known }) => !known);
    this.knownIntents = intents.filter(({ known }) => known);
    this.intents = [...this.newIntents, ...this.knownIntents];
    this.byId = new Map(intents.map((intent) => [intent.id, intent]));
    this.filter = filterOf(model.id);
    this.isFiltered = Object.keys(this.filter).length > 0;
    this.groups = Map.groupBy(
      intents.filter(({ group }) => group),
      ({ group }) => group,
    );
    this.colors = colorsOf(intents);
  }

  /** Reads a route of the model, under its filter. */
  get(route, query) {
    return api.get(`${this.path}/${route}`, { ...this.filter, ...query });
  }

  nameOf(intentId) {
    if (intentId === null) return NO_INTENT;
    return this.byId.get(intentId)?.name ?? "Added since this page loaded";
  }

  /** In the model's unit. */
  sizeOf(intent) {
    return this.byConversation ? intent.n_conversations : intent.size;
  }

  hrefOf(intentId) {
    return `${this.href}/intents/${intentId ?? "unassigned"}`;
  }

  colorOf(intentId) {
    return this.colors.get(intentId) ?? "oklch(0.68 0.01 270)";
  }

  /** An intent's name beside its colour on the map. */
  tag(intentId) {
    return h("span.intent", { style: { "--color": this.colorOf(intentId) } }, h("span", this.nameOf(intentId)));
  }

  link(intentId) {
    return h("a.plain", { href: this.hrefOf(intentId) }, this.tag(intentId));
  }

  /** Applies a change and reloads the page, at `landing` if that is given and the user has not gone elsewhere. */
  async edit(change, landing) {
    const { hash } = location;
    try {
      const edit = await api.post(`${this.path}/edits`, change, {
        headers: { "If-Match": `"${this.model.revision}"` },
      });
      this.model.revision = edit.revision;
      const message = edit.warning ? `${edit.summary}. ${edit.warning}` : edit.summary;
      toast(message, edit.in_force && button("Undo", () => this.undo(edit)));
      if (landing && location.hash === hash) history.replaceState(null, "", landing);
    } catch (error) {
      if (error.status !== 412) throw error;
      return this.#explainConflict();
    }
    await refresh();
  }

  undo({ revision }) {
    return this.edit({ kind: "undo", revision });
  }

  async #explainConflict() {
    await refresh();
    const { items } = await api.get(`${this.path}/edits`);
    const unseen = items.filter(({ revision }) => revision > this.model.revision).reverse();
    formDialog({
      title: "Someone else has edited this model",
      body: [
        h("p", "Your change was not made, so that it could not overwrite theirs:"),
        h(
          "ul.lines",
          unseen.map(({ summary }) => h("li", summary)),
        ),
        h("p", "The page now shows their work. Make your change again if it still applies."),
      ],
    });
  }
}

/** A group's intents are shades of one hue. Hues go by id, so that renaming, accepting or moving recolours nothing. */
function colorsOf(intents) {
  const byId = intents.toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const families = [...Map.groupBy(byId, (intent) => intent.group ?? intent).values()];
  const color = (family, member) =>
    `oklch(${SHADES[member % SHADES.length]} 0.15 ${(FIRST_HUE + family * GOLDEN_ANGLE) % 360})`;
  return new Map(families.flatMap((members, family) => members.map(({ id }, member) => [id, color(family, member)])));
}
