// Headers, cards, tables and the small marks inside them.

import { h } from "../core/dom.js";
import { number, percent } from "../core/format.js";

/** `trail` holds the [text, href] of the pages above this one. */
export function pageHeader({ title, trail, details, actions }) {
  return h(
    "header.page-header",
    h(
      "div",
      trail &&
        h(
          "nav.trail",
          { "aria-label": "Breadcrumbs" },
          trail.map(([text, href]) => h("a", { href }, text)),
        ),
      h("h1", { tabindex: -1 }, title),
      details &&
        h(
          "div.details",
          details.map((detail) => h("span", detail)),
        ),
    ),
    h("div.row", actions),
  );
}

export function card({ title, aside }, ...content) {
  return h(
    "section.card",
    { "aria-label": title },
    h("header", h("h2", title), aside && h("div.aside", aside)),
    content,
  );
}

/** Each column is [heading, cell(item), classes]. */
export function table(columns, items) {
  const row = (item) =>
    h(
      "tr",
      columns.map(([, cell, look]) => h("td", { class: look }, cell(item))),
    );
  const head = h(
    "tr",
    columns.map(([heading, , look]) => h("th", { class: look, scope: "col" }, heading)),
  );
  return h("div.table", h("table", h("thead", head), h("tbody", items.map(row))));
}

/** `pairs` are [term, value]; one without a value is left out. */
export function facts(pairs, look = "facts") {
  const known = pairs.filter(([, value]) => value);
  return h(
    `dl.${look}`,
    known.map(([term, value]) => h("div", h("dt", term), h("dd", value))),
  );
}

/** Headline numbers, by name. */
export function figures(counts) {
  return facts(
    Object.entries(counts).map(([term, value]) => [term, number(value)]),
    "figures",
  );
}

export function badge(text, tone = "plain") {
  return h(`span.badge.${tone}`, text);
}

export function meter(share) {
  return h("span.meter", h("span.track", { style: { "--share": share } }), h("span", percent(share)));
}

/** Links to a page's views. Each is [text, href, isCurrent]. */
export function tabs(look, label, views) {
  const link = ([text, href, current], index) =>
    h("a", { id: `${look}-${index}`, href, "aria-current": current && "page" }, text);
  return h(`nav.${look}`, { "aria-label": label }, views.map(link));
}
