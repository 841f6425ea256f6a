// The filter on a model's rows. It holds for all of its tabs, until the page is reloaded.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { refresh } from "../core/router.js";
import { button, field, suggestions } from "../widgets/controls.js";
import { formDialog } from "../widgets/dialog.js";
import { notice } from "../widgets/states.js";

const SIGN = /^(?:!=|[<>]=?)/;
const filters = new Map();

/** As the API's query parameters. */
export const filterOf = (modelId) => filters.get(modelId) ?? {};

export async function chooseFilter(workspace) {
  const { items: fields } = await api.get(`${workspace.path}/fields`);
  const { filter } = workspace;

  function fieldInput({ name, is_number, commonest }, index) {
    const tests = (filter.where ?? []).filter((test) => test.startsWith(name));
    const value = tests.map((test) => test.slice(name.length)).find((rest) => /^[!<=>]/.test(rest));
    const input = h("input", { name: index, type: "text", list: `values-${index}`, value: value?.replace(/^=/, "") });
    const hint = is_number && "A number, or a bound such as <=2";
    return h("div", field(name, input, hint), suggestions(`values-${index}`, commonest));
  }

  async function submit({ since, until, conversation_id, ...values }) {
    const where = api.given(values).map(([index, value]) => fields[index].name + (SIGN.test(value) ? "" : "=") + value);
    const chosen = Object.fromEntries(api.given({ since, until, conversation_id, where: where.length ? where : null }));
    await api.get(`${workspace.path}/utterances`, { ...chosen, limit: 1 }); // A fault then shows in the dialog.
    filters.set(workspace.model.id, chosen);
    await refresh();
  }

  const input = (name, type) => h("input", { name, type, value: filter[name] });
  return formDialog({
    title: "Filter",
    body: [
      h("div.fields", field("From", input("since", "date")), field("To", input("until", "date"))),
      fields.map(fieldInput),
      workspace.model.n_conversations > 0 && field("Conversation", input("conversation_id", "text")),
    ],
    action: "Apply",
    submit,
  });
}

export function filterNotice({ model, filter: { where = [], since, until, conversation_id } }) {
  const parts = [...where, since && `from ${since}`, until && `to ${until}`, conversation_id && `in ${conversation_id}`];
  const clear = () => filters.delete(model.id) && refresh();
  const element = notice("info", `Only rows with: ${parts.filter(Boolean).join(" · ")}`, button("Clear filter", clear));
  element.classList.add("filtered");
  return element;
}
