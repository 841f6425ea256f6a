// Draws the map's points and names, and finds the point under the pointer.

const REACH = 14;
const [OPACITY, DIMMED] = [0.85, 0.1];
const [LABEL_HEIGHT, LABEL_PADDING, LABEL_LENGTH] = [20, 7, 32];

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
    const radius = Math.min(
      Math.max(80 / Math.sqrt(this.points.length), 1.6) * viewport.zoom ** 0.4,
      viewport.zoom > 1 ? 6 : 4.5,
    );
    for (const each of this.islands.toReversed()) this.#drawPoints(each, project, radius);
    this.#drawNames(project);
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
  #drawNames(project) {
    const { context, highlight, viewport } = this;
    const { color, backgroundColor, accentColor, fontFamily } = getComputedStyle(this.canvas);
    const taken = [];
    Object.assign(context, { font: `600 11.5px ${fontFamily}`, textAlign: "center", textBaseline: "middle" });
    for (const { name, known, points, top } of this.islands) {
      if (!name || (highlight && !points.some(highlight))) continue;
      const { x, y } = project(top);
      if (x < 0 || x > viewport.width) continue;
      const width = context.measureText(name).width + 2 * LABEL_PADDING;
      const box = { left: Math.min(Math.max(x - width / 2, 0), viewport.width - width), top: y - LABEL_HEIGHT, width };
      if (taken.some((other) => overlap(box, other))) continue;
      taken.push(box);
      Object.assign(context, { fillStyle: backgroundColor, globalAlpha: OPACITY });
      context.beginPath();
      context.roundRect(box.left, box.top, width, LABEL_HEIGHT, LABEL_HEIGHT / 2);
      context.fill();
      Object.assign(context, { fillStyle: known ? color : accentColor, globalAlpha: 1 });
      context.fillText(name, box.left + width / 2, box.top + LABEL_HEIGHT / 2);
    }
  }
}

function island({ name, known }, points, color) {
  const quantile = (axis, share) =>
    points.map((point) => point[axis]).sort((a, b) => a - b)[Math.floor(share * points.length)];
  const short = name?.length > LABEL_LENGTH ? `${name.slice(0, LABEL_LENGTH)}…` : name;
  return { name: short, known, points, color, top: { x: quantile("x", 0.5), y: quantile("y", 0.04) } };
}

function overlap(a, b) {
  return Math.abs(a.top - b.top) < LABEL_HEIGHT && a.left < b.left + b.width && b.left < a.left + a.width;
}
