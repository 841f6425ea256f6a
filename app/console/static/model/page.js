// The frame around a model's tabs.

import { promote } from "../aliases/switching.js";
import * as api from "../core/api.js";
import { h } from "../core/dom.js";
import { count, moment, sentence } from "../core/format.js";
import { button } from "../widgets/controls.js";
import { badge, pageHeader, tabs } from "../widgets/display.js";
import { breakdownTab } from "./breakdown.js";
import { coverageTab } from "./coverage.js";
import { exportModel } from "./export.js";
import { chooseFilter, filterNotice } from "./filter.js";
import { historyTab } from "./history.js";
import { intentsTab } from "./intents/tab.js";
import { overviewTab } from "./overview.js";
import { reviewTab } from "./review.js";
import { trendsTab } from "./trends.js";
import { tryTab } from "./try.js";
import { Workspace } from "./workspace.js";

const TABS = new Map([
  ["overview", overviewTab],
  ["intents", intentsTab],
  ["coverage", coverageTab],
  ["breakdown", breakdownTab],
  ["trends", trendsTab],
  ["review", reviewTab],
  ["try", tryTab],
  ["history", historyTab],
]);

export async function modelPage({ modelId, tab = "overview", selected, query }) {
  if (!TABS.has(tab)) throw new Error("A model has no such tab.");
  const workspace = await Workspace.load(modelId);
  const views = [...TABS.keys()].map((name) => [sentence(name), `${workspace.href}/${name}`, name === tab]);
  return [
    header(workspace),
    tabs("tabs", "Model", views),
    workspace.isFiltered && filterNotice(workspace),
    await TABS.get(tab)(workspace, { selected, query }),
  ];
}

function header(workspace) {
  const { model, corpus, aliases } = workspace;
  const own = aliases.filter((alias) => alias.model_id === model.id);
  return pageHeader({
    title: `${count(model.n_intents, "intent")} in ${corpus.name}`,
    trail: [
      ["Corpora", "#/"],
      [corpus.name, `#/corpora/${corpus.id}`],
    ],
    details: [
      h("code", model.id),
      `${model.method} · ${model.encoder}`,
      moment(model.created_at),
      ...own.map(({ name }) => badge(name, "live")),
    ],
    actions: [
      button("Filter", () => chooseFilter(workspace), { id: "filter", icon: "filter" }),
      button("Report", () => api.download(`${workspace.path}/report`, workspace.filter), { id: "report", icon: "file" }),
      button("Export", () => exportModel(workspace), { id: "export", icon: "download" }),
      button("Promote", () => promote(model, aliases), { id: "promote", icon: "promote", look: "primary" }),
    ],
  });
}
