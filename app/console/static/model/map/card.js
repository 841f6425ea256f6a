// The map of a model's texts, with its search box, zoom buttons and tooltip.

import { fill, h } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { iconButton, searchBox } from "../../widgets/controls.js";
import { card } from "../../widgets/display.js";
import { empty, lazy } from "../../widgets/states.js";
import { ZOOM_STEP, listen } from "./gestures.js";
import { Painter } from "./painter.js";
import { Viewport } from "./viewport.js";

const HELP = "Map of the utterances. Arrow keys pan, plus and minus zoom, and 0 shows all.";

/** `highlight` takes a test of the points to pick out, or null for whatever was searched for. */
export function mapCard(workspace) {
  let scene = null;
  let searched = null;
  const highlight = (test) => scene?.highlight(test ?? searched);
  const found = h("span", { role: "status" });

  function search(words) {
    searched = words ? ({ text }) => text.toLowerCase().includes(words.toLowerCase()) : null;
    showSearch();
  }

  function showSearch() {
    highlight(null);
    fill(found, scene && searched && `${count(scene.points.filter(searched).length, "text")} found`);
  }

  async function load() {
    const { items } = await workspace.get("map");
    if (!items.length) return empty("Nothing to map", workspace.isFiltered ? "No request passes the filter." : "This model's rows have been deleted.");
    scene = mapScene(workspace, items);
    showSearch();
    return scene.elements;
  }

  const element = card(
    { title: "Map", aside: [found, searchBox("Find on the map", search)] },
    lazy("div.map", load, "Laying out the map…"),
  );
  element.classList.add("map-card");
  return { element, highlight };
}

function mapScene(workspace, points) {
  const tooltip = h("div.map-tip", { role: "tooltip", hidden: true });
  const canvas = h("canvas", {
    tabindex: 0,
    role: "application",
    "aria-label": HELP,
    onpointerleave: () => (tooltip.hidden = true),
  });
  const viewport = new Viewport(points);
  const painter = new Painter(canvas, viewport, points, workspace);
  let frame = null;

  /** However many events come, the map is drawn once a frame. */
  function redraw() {
    tooltip.hidden = true;
    frame ??= requestAnimationFrame(() => {
      frame = null;
      painter.draw();
    });
  }

  function hover(x, y) {
    const found = painter.pointAt(x, y);
    tooltip.hidden = !found;
    if (!found) return;
    fill(tooltip, h("div", h("span.utterance", found.point.text), workspace.tag(found.point.intent_id)));
    Object.assign(tooltip.style, { left: `${found.x}px`, top: `${found.y}px` });
    tooltip.classList.toggle("leftward", x > viewport.width / 2);
    tooltip.classList.toggle("upward", y > viewport.height / 2);
  }

  function click(x, y) {
    const found = painter.pointAt(x, y);
    if (found) location.hash = workspace.hrefOf(found.point.intent_id);
  }

  const darkness = matchMedia("(prefers-color-scheme: dark)");
  darkness.onchange = redraw;
  new ResizeObserver(([{ contentRect }]) => {
    if (!canvas.isConnected) return (darkness.onchange = null);
    Object.assign(viewport, { width: contentRect.width, height: contentRect.height });
    redraw();
  }).observe(canvas);
  listen(canvas, viewport, { moved: redraw, hover, click });

  function control(icon, label, move) {
    return iconButton(icon, label, () => {
      move();
      redraw();
    });
  }

  const { n_texts, n_set_aside } = workspace.model;
  const ofTexts =
    points.length < n_texts
      ? `A sample of ${number(points.length)} of ${count(n_texts, "text")}`
      : count(n_texts, "distinct text");
  const shown = n_set_aside ? count(points.length, "request") : ofTexts;
  const footer = h(
    "footer.row.spread",
    h(
      "span.muted",
      shown,
      " · ",
      h("span.new-name", "new intents"),
      " are named in orange · grey points are unassigned",
    ),
    h(
      "div.row",
      control("minus", "Zoom out", () => viewport.zoomBy(1 / ZOOM_STEP)),
      control("plus", "Zoom in", () => viewport.zoomBy(ZOOM_STEP)),
      control("fit", "Show all", () => viewport.reset()),
    ),
  );
  return {
    points,
    elements: [h("div.stage", canvas, tooltip), footer],
    highlight(test) {
      painter.highlight = test;
      redraw();
    },
  };
}
