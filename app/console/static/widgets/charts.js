// Small charts that stretch to their box.

import { h, svg } from "../core/dom.js";
import { number } from "../core/format.js";

export function sparkline(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(...values)];
  const x = (index) => (100 * index) / Math.max(values.length - 1, 1);
  const line = values.map((value, index) => `${x(index)},${100 - (100 * (value - low)) / (high - low || 1)}`).join(" ");
  return svg(
    "svg.sparkline",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
    svg("polygon", { points: `0,100 ${line} 100,100` }),
    svg("polyline", { points: line }),
  );
}

/** Each column is { label, whole, part, marked }: a bar for the whole, with its part drawn over it. */
export function columnChart(description, columns) {
  const top = Math.max(2, 2 * Math.ceil(Math.max(...columns.map(({ whole }) => whole)) / 2));
  const bar = ({ label, whole, part, marked }) =>
    h("div", {
      class: marked && "marked",
      title: `${label}: ${number(part)} of ${number(whole)}`,
      style: { "--whole": whole / top, "--part": part / top },
    });
  const ticks = new Set([0, 1 / 3, 2 / 3, 1].map((share) => Math.round(share * (columns.length - 1))));
  const tick = (index) => h("span", { style: { "--at": (index + 0.5) / columns.length } }, columns[index].label);
  return h(
    "div.column-chart",
    { role: "img", "aria-label": description },
    h(
      "div.y-axis",
      [top, top / 2, 0].map((value) => h("span", number(value))),
    ),
    h("div.columns", columns.map(bar)),
    h("div.x-axis", [...ticks].map(tick)),
  );
}
