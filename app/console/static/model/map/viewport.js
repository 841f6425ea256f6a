// Where the map's unit square lies on the canvas, in CSS pixels.

const MAX_ZOOM = 60;
const MARGIN = 28;

export class Viewport {
  width = 0;
  height = 0;

  constructor() {
    this.reset();
  }

  reset() {
    this.zoom = 1;
    this.centre = { x: 0.5, y: 0.5 };
  }

  /** The square is stretched to the canvas: the map's distances say only what is near what. */
  get scale() {
    return { x: this.zoom * (this.width - 2 * MARGIN), y: this.zoom * (this.height - 2 * MARGIN) };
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

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
