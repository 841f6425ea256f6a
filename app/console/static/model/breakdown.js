// The intents by a field of metadata: each value's share, or a number's mean.

import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { number, percent } from "../core/format.js";
import { remember } from "../core/router.js";
import { field, select } from "../widgets/controls.js";
import { badge, card, table } from "../widgets/display.js";
import { empty, loadInto } from "../widgets/states.js";

const VALUES_SHOWN = 8;

export async function breakdownTab(workspace, { query }) {
  const { items: fields } = await api.get(`${workspace.path}/fields`);
  if (!fields.length) {
    const why = "Import a file with columns such as a channel, a product or a rating. They are kept with its rows.";
    return h("div.card", empty("No metadata", why));
  }
  const view = ({ name, is_number }) => (is_number ? meansView : sharesView)(workspace, name);
  const first = fields.find(({ name }) => name === query.by) ?? fields[0];
  const results = h("div.stack", await view(first));
  const options = fields.map(({ name }) => [name, name]);
  const chooser = select("by", options, first.name);
  chooser.onchange = () => {
    remember(results, { by: chooser.value });
    loadInto(results, () => view(fields[chooser.selectedIndex]));
  };
  return h("div.stack", h("div.period", field("By", chooser)), results);
}

async function sharesView(workspace, by) {
  const every = await api.all(`${workspace.path}/breakdown`, { ...workspace.filter, by });
  const cells = every.filter(({ value, n_requests }) => value !== null && n_requests > 0);
  if (!cells.length) return h("div.card", empty("No values", `No request here has a value for ${by}.`));
  const commonestFirst = cells.toSorted((a, b) => b.usual_share - a.usual_share);
  const usual = [...new Map(commonestFirst.map(({ value, usual_share }) => [value, usual_share]))];

  function shareView(cell) {
    if (!cell) return h("span.muted", "–");
    const title = `${number(cell.n_requests)} requests`;
    return h("span.heat", { title, style: { "--share": cell.share } }, percent(cell.share));
  }

  const unusual = (own) =>
    own.filter(({ is_unusual }) => is_unusual).map(({ value, share }) => badge(`${value} ${percent(share)}`, "new"));
  const columns = [
    ["Intent", ([id]) => workspace.link(id)],
    ["Requests", ([, own]) => number(own.reduce((sum, { n_requests }) => sum + n_requests, 0)), "number optional"],
    ...usual
      .slice(0, VALUES_SHOWN)
      .map(([value, share]) => [
        `${value} (${percent(share)})`,
        ([, own]) => shareView(own.find((cell) => cell.value === value)),
        "number",
      ]),
    ["Unusually common", ([, own]) => h("div.row", unusual(own))],
  ];
  const aside = usual.length > VALUES_SHOWN && `The commonest ${VALUES_SHOWN} of ${number(usual.length)} values`;
  return card({ title: `Share by ${by}`, aside }, table(columns, [...Map.groupBy(cells, (cell) => cell.intent_id)]));
}

async function meansView(workspace, of) {
  const { mean, items } = await workspace.get("means", { of });
  if (!items.length) return h("div.card", empty("No values", `No request here has a number for ${of}.`));
  const widest = Math.max(...items.map((item) => Math.abs(item.mean - mean))) || 1;
  const shift = (item) => h("span.optional", { style: { "--shift": (item.mean - mean) / widest } });
  const mark = (item) => item.is_unusual && badge(item.mean < mean ? "Unusually low" : "Unusually high", "new");
  const columns = [
    ["Intent", (item) => h("div.row", workspace.link(item.intent_id), mark(item))],
    ["Requests", (item) => number(item.count), "number optional"],
    ["Mean", (item) => h("span.shift", shift(item), h("span.change", item.mean.toFixed(2))), "number"],
  ];
  return card({ title: `Mean ${of}, lowest first`, aside: `${mean.toFixed(2)} over all` }, table(columns, items));
}
