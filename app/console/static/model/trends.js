// Each intent's volume over time, and its share in one period against the one before.

import { fill, h } from "../core/dom.js";
import { count, day, days, number, percent, points, sentence } from "../core/format.js";
import { remember } from "../core/router.js";
import { columnChart, sparkline } from "../widgets/charts.js";
import { field, form, select } from "../widgets/controls.js";
import { badge, card, table } from "../widgets/display.js";
import { empty, loadInto, notice } from "../widgets/states.js";

const INTERVALS = ["day", "week", "month"].map((interval) => [interval, sentence(interval)]);
const UNITS = ["conversation", "utterance"].map((unit) => [unit, sentence(`${unit}s`)]);

export async function trendsTab(workspace, { query }) {
  const load = (chosen) => workspace.get("trends", chosen);
  const trends = await load(query);
  if (!trends.period) {
    return h(
      "div.card",
      empty("No timestamps", "Trends need rows with a time. Import a file that has a time column, then start a job."),
    );
  }
  const results = h("div.stack", resultsView(workspace, trends));

  function compare(chosen) {
    return loadInto(results, async () => {
      const view = resultsView(workspace, await load(chosen));
      remember(results, chosen);
      return view;
    });
  }

  const date = (name) => h("input", { name, type: "date", required: true, value: trends.period[name] });
  const controls = form(
    "form.period",
    compare,
    field("From", date("start")),
    field("To", date("end")),
    field("Bars", select("interval", INTERVALS, query.interval)),
    workspace.model.n_conversations > 0 && field("Count", select("unit", UNITS, trends.unit)),
    h("button.button", "Compare"),
  );
  return h("div.stack", controls, results);
}

function resultsView(workspace, trends) {
  const { period, baseline, items } = trends;
  const noun = trends.unit === "conversation" ? "conversation" : "row";
  const chart = h("div");
  const plot = (item) => fill(chart, volumeCard(workspace, trends, item));
  const widest = Math.max(...items.map(({ change }) => Math.abs(change))) || 1;
  const name = (item) =>
    h(
      "div.row",
      workspace.link(item.intent_id),
      item.intent_id && !item.known && badge("New", "new"),
      item.is_rising && badge("Rising", "live"),
    );
  const volume = (item) =>
    h(
      "button.plot",
      {
        "aria-label": `Plot ${workspace.nameOf(item.intent_id)}`,
        style: { color: workspace.colorOf(item.intent_id) },
        onclick: () => plot(item).scrollIntoView({ block: "nearest" }),
      },
      sparkline(item.counts),
    );
  const columns = [
    ["Intent", name],
    ["Volume", volume, "optional"],
    [sentence(`${noun}s`), (item) => number(item.count), "number"],
  ];
  const blank = blankPeriod(trends);
  if (blank) {
    return [
      notice("info", `${blank} Choose other dates to see what is rising.`),
      plot(items[0]),
      card({ title: "Intents", aside: days(period) }, table(columns, items)),
    ];
  }
  columns.push(
    ["Share before", (item) => percent(item.baseline_share, 1), "number muted optional"],
    ["Share", (item) => percent(item.share, 1), "number optional"],
    [
      "Change",
      ({ change }) =>
        h("span.shift", h("span.optional", { style: { "--shift": change / widest } }), changeView(change)),
      "number",
    ],
  );
  const describe = (each) => `${days(each)} (${count(each.count, noun)})`;
  return [
    plot(items[0]),
    card({ title: "Risers first", aside: `${describe(period)} against ${describe(baseline)}` }, table(columns, items)),
  ];
}

function volumeCard(workspace, { buckets, items, period }, item) {
  const columns = buckets.map((bucket, index) => ({
    label: day(bucket),
    whole: items.reduce((sum, { counts }) => sum + counts[index], 0),
    part: item.counts[index],
    marked: (buckets[index + 1] ?? "9999") > period.start,
  }));
  const legend = h("div.row", workspace.tag(item.intent_id), h("span.intent.whole", "All intents"));
  const chart = columnChart(`The volume of ${workspace.nameOf(item.intent_id)} over time`, columns);
  return card(
    { title: "Volume", aside: legend },
    h("div.padded", { style: { "--color": workspace.colorOf(item.intent_id) } }, chart),
  );
}

/** Why the periods cannot be compared, if so. Against no rows, every share would pass for a rise. */
export function blankPeriod({ period, baseline }) {
  const blank = [period, baseline].find((each) => !each.count);
  return blank && `There are no rows in ${days(blank)}.`;
}

export function changeView(change) {
  return h(change > 0 ? "span.change.rise" : "span.change", points(change));
}
