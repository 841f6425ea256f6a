// Line icons on a 16-unit grid.

import { svg } from "../core/dom.js";

const PATHS = {
  alert: "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.1",
  check: "m3 8.5 3.2 3.2L13 4.5",
  close: "m4 4 8 8M12 4l-8 8",
  dismiss: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M3.8 3.8l8.4 8.4",
  download: "M8 2v8M4.8 7 8 10.2 11.2 7M2.5 11v2.5h11V11",
  file: "M3.5 1.8h5.7l3.3 3.3v9.1h-9zM9 2v3.3h3.3M6 8.5h4M6 11h4",
  filter: "M2 3h12L9.5 8.5v4l-3 1.5V8.5z",
  folder: "M2 3.5h4.5l1.5 2h6v7.5H2z",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  info: "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 7.5V11M8 5.2v.1",
  lines: "M2.5 4h11M2.5 8h11M2.5 12h7",
  merge: "M2 3.5h2L8 8h6M2 12.5h2L8 8M11.5 5.5 14 8l-2.5 2.5",
  minus: "M3.5 8h9",
  move: "M2.5 8h11M9.5 4l4 4-4 4",
  plus: "M3.5 8h9M8 3.5v9",
  promote: "M8 14V6M4.8 9 8 5.8 11.2 9M3 2.5h10",
  rename: "m2.5 13.5.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4l2.5 2.5",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3l3.2 3.2",
  split: "M2 8h4.5L11 3.5h3M6.5 8l4.5 4.5h3",
  tag: "M2.5 2.5h5l6 6-5 5-6-6zM5.5 5.5v.1",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9",
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  upload: "M8 10.5v-8M4.8 5.5 8 2.3l3.2 3.2M2.5 11v2.5h11V11",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
