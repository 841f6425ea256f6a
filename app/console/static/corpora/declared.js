// The intents that a team declares by name, typed in or from a file.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/router.js";
import { button, field } from "../widgets/controls.js";
import { formDialog } from "../widgets/dialog.js";
import { badge, card } from "../widgets/display.js";

const SHOWN = 200;

export function declaredCard(corpus) {
  const badges = corpus.intents.slice(0, SHOWN).map(({ name }) => badge(name, "known"));
  const none = h("p.muted", "If you have a list of intents, the next job looks for them. It needs no labeled rows.");
  const aside = button(badges.length ? "Edit" : "Declare intents", () => declare(corpus), { id: "declare" });
  return card({ title: "Declared intents", aside }, h("div.row.padded", badges.length ? badges : none));
}

function declare({ id, intents }) {
  const line = ({ name, description }) => (description ? `${name}: ${description}` : name);
  const declared = new Map(intents.map((intent) => [line(intent), intent])); // A name from a file may hold a colon.

  async function submit({ lines, file }) {
    if (file.name) {
      const form = new FormData();
      form.set("file", file);
      await api.put(`v1/corpora/${id}/intents/file`, form);
    } else {
      const typed = lines.split(/\r?\n/).filter((each) => each.trim());
      await api.put(`v1/corpora/${id}/intents`, { intents: typed.map((each) => declared.get(each) ?? parsed(each)) });
    }
    await refresh();
  }

  const placeholder = "track_order\ncancel_order: Wants to call off an order";
  const lines = h("textarea", { name: "lines", rows: 12, placeholder }, [...declared.keys()].join("\n"));
  const file = h("input", { name: "file", type: "file", accept: ".txt,.csv,.tsv,.json,.yml,.yaml" });
  return formDialog({
    title: "Declare intents",
    body: [
      field("Intents", lines, "One on each line. A description, after a colon, helps where a name is unclear."),
      field("Or a file", file, "Names, a table of names and descriptions, or a Rasa domain. It replaces the list."),
    ],
    action: "Save",
    submit,
  });
}

function parsed(line) {
  const [name, ...rest] = line.split(/: |\t/);
  return { name, description: rest.join(": ") };
}
