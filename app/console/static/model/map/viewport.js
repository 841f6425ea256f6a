// Where the map's points lie on the canvas, in CSS pixels.

const MAX_ZOOM = 60;
const MARGIN = 32;

export class Viewport {
  width = 0;
  height = 0;

  constructor(points) {
    this.bounds = { x: range(points.map(({ x }) => x)), y: range(points.map(({ y }) => y)) };
    this.reset();
  }

  reset() {
    this.zoom = 1;
    this.centre = { x: this.bounds.x.middle, y: this.bounds.y.middle };
  }

  get area() {
    return this.width * this.height;
  }

  /** The map is stretched to the canvas: its distances say only what is near what. */
  get scale() {
    const fit = (pixels, { length }) => (this.zoom * (pixels - 2 * MARGIN)) / length;
    return { x: fit(this.width, this.bounds.x), y: fit(this.height, this.bounds.y) };
  }

  /** A function from the map's places to the canvas's. */
  projection() {
    const { scale, centre, width, height } = this;
    return ({ x, y }) => ({ x: width / 2 + (x - centre.x) * scale.x, y: height / 2 + (y - centre.y) * scale.y });
  }

  /** The centre stays over the map, so the map cannot be lost. */
  pan(dx, dy) {
    const { scale, centre } = this;
    this.centre = { x: clamp(centre.x - dx / scale.x, 0, 1), y: clamp(centre.y - dy / scale.y, 0, 1) };
  }

  /** What lies under (x, y) stays there. */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const zoom = clamp(this.zoom * factor, 1, MAX_ZOOM);
    const drift = 1 - zoom / this.zoom;
    this.zoom = zoom;
    this.pan(drift * (x - this.width / 2), drift * (y - this.height / 2));
  }
}

function range(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return { middle: (low + high) / 2, length: high - low || 1 };
}

export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
