// An import's report: how the file was read, and what was skipped or changed.

import { h } from "../core/dom.js";
import { count, number, sentence } from "../core/format.js";
import { facts } from "../widgets/display.js";
import { notice } from "../widgets/states.js";

export function reportView(report) {
  const reasons = Object.entries(report.skipped).map(
    ([reason, rows]) => `${reason.replaceAll("_", " ")} (${number(rows)})`,
  );
  const spellings = Object.entries(report.merged_labels);
  return [
    facts([
      ["Read as", [report.format, report.shape, report.encoding].filter(Boolean).join(" · ")],
      ["Sheet", report.sheet],
      ...Object.entries(report.columns).map(([purpose, column]) => [`${sentence(purpose)} column`, column]),
      ["Kept as metadata", report.metadata_columns.join(", ")],
      ["Columns not used", report.other_columns.join(", ")],
      ["Rows already in the corpus", report.n_duplicates && number(report.n_duplicates)],
    ]),
    report.notes.map((note) => notice("info", note)),
    listing(
      `Skipped: ${reasons.join(", ")}`,
      report.skipped_rows.map(({ place, reason }) => `${place}: ${reason.replaceAll("_", " ")}`),
    ),
    listing(
      `${count(report.n_conflicts, "text")} under more than one label`,
      report.conflicts.map(({ text, labels }) => `${text}: ${labels.join(", ")}`),
    ),
    listing(
      `${count(spellings.length, "label")} respelled`,
      spellings.map(([other, kept]) => `${other} → ${kept}`),
    ),
  ];
}

function listing(summary, lines) {
  return (
    lines.length > 0 &&
    h(
      "details",
      h("summary", summary),
      h(
        "ul.lines",
        lines.map((line) => h("li", line)),
      ),
    )
  );
}
