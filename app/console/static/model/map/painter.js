// Draws the map's points and names, and finds the point under the pointer.

import { clamp } from "./viewport.js";

const REACH = 14;
const POINT_COVER = 0.06;
const AREA_PER_NAME = 11_000;
const RADIUS_RANGE = [1.6, 4.5];
const MAX_GROWTH = 2;
const [OPACITY, DIMMED] = [0.85, 0.1];
const [LABEL_HEIGHT, LABEL_PADDING, LABEL_LENGTH, HALO] = [16, 4, 32, 4];

export class Painter {
  /** A test of the points to pick out, or null. */
  highlight = null;

  constructor(canvas, viewport, points, workspace) {
    Object.assign(this, { canvas, viewport, points, context: canvas.getContext("2d") });
    const members = Map.groupBy(points, (point) => point.intent_id);
    // New intents come first, so their names win where two would overlap.
    this.islands = [...workspace.intents, { id: null }]
      .filter(({ id }) => members.has(id))
      .map((intent) => island(intent, members.get(intent.id), workspace.colorOf(intent.id)));
  }

  draw() {
    const { canvas, context, viewport } = this;
    const [width, height] = [viewport.width, viewport.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    const project = viewport.projection();
    const fitting = Math.sqrt((POINT_COVER * viewport.area) / this.points.length / Math.PI);
    const radius = clamp(fitting, ...RADIUS_RANGE) * Math.min(viewport.zoom ** 0.4, MAX_GROWTH);
    for (const each of this.islands.toReversed()) this.#drawPoints(each, project, radius);
    this.#drawNames(project, radius);
  }

  /** The nearest point within reach of (x, y), with its place on the canvas. */
  pointAt(x, y) {
    const project = this.viewport.projection();
    let [found, least] = [null, REACH ** 2];
    for (const point of this.highlight ? this.points.filter(this.highlight) : this.points) {
      const place = project(point);
      const distance = (place.x - x) ** 2 + (place.y - y) ** 2;
      if (distance < least) [found, least] = [{ point, ...place }, distance];
    }
    return found;
  }

  #drawPoints({ points, color }, project, radius) {
    const { context, highlight, viewport } = this;
    context.fillStyle = color;
    for (const point of points) {
      const { x, y } = project(point);
      if (x < -radius || y < -radius || x > viewport.width + radius || y > viewport.height + radius) continue;
      context.globalAlpha = !highlight || highlight(point) ? OPACITY : DIMMED;
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    }
  }

  /** The canvas's own style gives the theme: text in `color`, on `background-color`, new names in `accent-color`. */
  #drawNames(project, radius) {
    const { context, highlight, viewport } = this;
    const { color, backgroundColor, accentColor, fontFamily } = getComputedStyle(this.canvas);
    Object.assign(context, { font: `600 12px ${fontFamily}`, textBaseline: "middle", globalAlpha: 1 });
    Object.assign(context, { strokeStyle: backgroundColor, lineWidth: HALO, lineJoin: "round" });
    const taken = [];
    for (const { name, known, points, top, bottom } of this.islands) {
      if (taken.length > viewport.area / AREA_PER_NAME) break;
      if (!name || (highlight && !points.some(highlight))) continue;
      const [above, below] = [project(top), project(bottom)];
      if (above.x < 0 || above.x > viewport.width) continue;
      const width = context.measureText(name).width + 2 * LABEL_PADDING;
      const left = clamp(above.x - width / 2, 0, viewport.width - width);
      const box = [above.y - radius - LABEL_HEIGHT, below.y + radius]
        .map((y) => ({ left, top: y, width }))
        .find(
          (place) => place.top >= 0 && place.top < viewport.height && !taken.some((other) => overlap(place, other)),
        );
      if (!box) continue;
      taken.push(box);
      context.fillStyle = known ? color : accentColor;
      context.strokeText(name, left + LABEL_PADDING, box.top + LABEL_HEIGHT / 2);
      context.fillText(name, left + LABEL_PADDING, box.top + LABEL_HEIGHT / 2);
    }
  }
}

/** An intent's points, with the two places for its name. A few stray points do not move those. */
function island({ name, known }, points, color) {
  const [xs, ys] = ["x", "y"].map((axis) => Float32Array.from(points, (point) => point[axis]).sort());
  const at = (share) => ({ x: xs[Math.floor(xs.length / 2)], y: ys[Math.floor(share * ys.length)] });
  const short = name?.length > LABEL_LENGTH ? `${name.slice(0, LABEL_LENGTH)}…` : name;
  return { name: short, known, points, color, top: at(0.02), bottom: at(0.98) };
}

function overlap(a, b) {
  return Math.abs(a.top - b.top) < LABEL_HEIGHT && a.left < b.left + b.width && b.left < a.left + a.width;
}
